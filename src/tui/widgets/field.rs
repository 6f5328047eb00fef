//! A line of input with completion. Its text starts out selected, so typing replaces it.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::lines::{Lines, clip, draw_input, flow};
use super::style::{ACCENT, DIM, SELECTED};

/// Applies a key, or pasted text, to a line of input.
pub fn type_into(input: &mut Input, event: &Event) {
    match event {
        Event::Paste(text) => {
            let pasted = text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }).take(4096);
            pasted.for_each(|c| _ = input.handle(InputRequest::InsertChar(c)));
        }
        _ => _ = input.handle_event(event),
    }
}

#[derive(Default)]
pub struct Field {
    input: Input,
    /// Nothing has been typed yet.
    fresh: bool,
    /// What the completions are narrowed by.
    typed: String,
    completions: Vec<String>,
}

impl Field {
    pub fn new(text: &str, completions: Vec<String>) -> Self {
        Self { input: text.into(), fresh: true, typed: String::new(), completions }
    }

    /// For long text that is more often mended than replaced.
    #[must_use]
    pub fn unselected(self) -> Self {
        Self { fresh: false, ..self }
    }

    pub fn can_complete(&self) -> bool {
        !self.completions.is_empty()
    }

    pub fn text(&self) -> &str {
        self.input.value().trim()
    }

    pub fn type_in(&mut self, event: &Event) {
        let types = event
            .as_key_event()
            .is_none_or(|key| matches!(key.code, KeyCode::Char(_)) && !key.modifiers.contains(KeyModifiers::CONTROL));
        let erases = event.as_key_event().is_some_and(|key| matches!(key.code, KeyCode::Backspace | KeyCode::Delete));
        if std::mem::take(&mut self.fresh) && (types || erases) {
            self.input.reset();
        }
        type_into(&mut self.input, event);
        self.typed = self.text().to_lowercase();
    }

    /// Those that start with what was typed, then those that hold it.
    fn matches(&self) -> Vec<&String> {
        let mut matches: Vec<_> =
            self.completions.iter().filter(|text| text.to_lowercase().contains(&self.typed)).collect();
        matches.sort_by_cached_key(|text| !text.to_lowercase().starts_with(&self.typed));
        matches
    }

    /// Takes the next completion.
    pub fn complete(&mut self) {
        let matches = self.matches();
        let next = matches.iter().position(|text| *text == self.text()).map_or(0, |at| at + 1);
        if let Some(text) = matches.get(next).or(matches.first()) {
            (self.input, self.fresh) = (text.as_str().into(), true);
        }
    }

    /// The completions, from about the present one on.
    pub fn completion_lines(&self, width: usize, height: usize) -> Lines {
        let matches = self.matches();
        let item = |text: &&String| {
            Line::from(Span::styled(clip(text, width), if *text == self.text() { ACCENT.bold() } else { DIM }))
        };
        let at = matches.iter().position(|text| *text == self.text()).unwrap_or(0);
        let lines_to_it = flow(matches.iter().take(at + 1).map(item), "  ", width).len();
        flow(matches.iter().take(at + 100).map(item), "  ", width)
            .into_iter()
            .skip(lines_to_it.saturating_sub(height))
            .take(height)
            .collect()
    }

    pub fn draw(&self, screen: &mut Frame, area: Rect, prompt: Span) {
        let indent = (prompt.width() as u16).min(area.width);
        draw_input(screen, area, prompt, &self.input);
        if self.fresh {
            let width = (Span::raw(self.input.value()).width() as u16).min(area.width - indent);
            screen.buffer_mut().set_style(Rect { x: area.x + indent, width, ..area }, SELECTED);
        }
    }
}
