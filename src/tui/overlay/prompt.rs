//! One value to type, at the foot of the screen so that its effect on the rows stays in view.

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};

use super::Overlay;
use crate::tui::app::App;
use crate::tui::widgets::field::Field;
use crate::tui::widgets::lines::{clip, wrap};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM};

#[derive(Clone, Copy, PartialEq)]
pub enum Typed<'a> {
    SoFar(&'a str),
    Entered(&'a str),
    Cancelled,
}

/// Told of each change. An error keeps the prompt open.
type Listener = Box<dyn Fn(&mut App, Typed) -> Result<(), String>>;

pub struct Prompt {
    title: String,
    hint: String,
    field: Field,
    error: Option<String>,
    listener: Listener,
    /// The one that Enter writes.
    file: Option<PathBuf>,
}

impl Prompt {
    pub fn new(
        title: &str,
        hint: &str,
        field: Field,
        listener: impl Fn(&mut App, Typed) -> Result<(), String> + 'static,
    ) -> Self {
        Self { title: title.into(), hint: hint.into(), field, error: None, listener: Box::new(listener), file: None }
    }

    #[must_use]
    pub fn writing(self, file: PathBuf) -> Self {
        Self { file: Some(file), ..self }
    }

    pub fn handle(mut self, app: &mut App, event: &Event) {
        let code = event.as_key_event().map(|key| key.code);
        match code {
            Some(KeyCode::Enter) if let Some(file) = self.file.clone() => {
                return app.announce_write(&file, move |app| self.report(app, code));
            }
            Some(KeyCode::Esc | KeyCode::Enter) => {}
            Some(KeyCode::Tab | KeyCode::Down) => self.field.complete(),
            _ => self.field.type_in(event),
        }
        self.report(app, code);
    }

    /// Tells the listener, and opens again unless that is the end of it.
    fn report(mut self, app: &mut App, code: Option<KeyCode>) {
        let typed = match code {
            Some(KeyCode::Esc) => Typed::Cancelled,
            Some(KeyCode::Enter) => Typed::Entered(self.field.text()),
            _ => Typed::SoFar(self.field.text()),
        };
        self.error = (self.listener)(app, typed).err();
        if matches!(typed, Typed::SoFar(_)) || (self.error.is_some() && typed != Typed::Cancelled) {
            app.overlay = Some(Overlay::Prompt(self));
        }
    }

    pub fn draw(&self, screen: &mut Frame) {
        let width = usize::from(screen.area().width.saturating_sub(4));
        let lines = match &self.error {
            Some(error) => wrap(error, BAD, width),
            None => [self.field.completion_lines(width, 1), wrap(&self.hint, DIM, width)].concat(),
        };
        let height = Constraint::Length(lines.len().clamp(2, 6) as u16 + 3);
        let [_, area] = screen.area().layout(&Layout::vertical([Constraint::Fill(1), height]));
        let complete = if self.field.can_complete() { " · Tab complete" } else { "" };
        let keys = Line::styled(format!(" Enter done{complete} · Esc cancel "), DIM).right_aligned();
        let pane = style::pane(Span::styled(clip(&self.title, area.width.saturating_sub(4).into()), BOLD), true)
            .title_bottom(keys);
        let [input, below] = pane.inner(area).layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        screen.render_widget(Clear, area);
        screen.render_widget(pane, area);
        self.field.draw(screen, input, Span::styled("› ", ACCENT));
        screen.render_widget(Paragraph::new(lines), below);
    }
}
