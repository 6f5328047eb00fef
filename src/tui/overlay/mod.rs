//! What takes the keys for a moment: the filter line, a list to pick from, help.

mod help;
mod picker;

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

pub use picker::{Choice, Item, Picker};

use super::action::{Action, Scope};
use super::app::App;
use help::Help;

pub enum Overlay {
    Filter(FilterLine),
    Picker(Picker),
    Help(Help),
}

pub struct FilterLine {
    pub input: Input,
    /// What Esc goes back to.
    earlier: String,
    /// Why the text is not in force.
    pub error: Option<String>,
}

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

impl Overlay {
    pub fn filter(query: &str) -> Self {
        Self::Filter(FilterLine { input: query.into(), earlier: query.into(), error: None })
    }

    pub fn help(scopes: &'static [Scope]) -> Self {
        Self::Help(Help { scopes, scroll: 0 })
    }

    pub fn scroll(&mut self, action: Action, area: Rect) {
        match self {
            Self::Filter(_) => {}
            Self::Picker(picker) => picker.go(action, area),
            Self::Help(help) => _ = help.go(action, area),
        }
    }

    pub fn settle(&mut self, area: Rect) {
        if let Self::Picker(picker) = self {
            picker.settle(area);
        }
    }

    pub fn draw(&self, screen: &mut Frame) {
        match self {
            Self::Filter(_) => {}
            Self::Picker(picker) => picker.draw(screen),
            Self::Help(help) => help.draw(screen),
        }
    }
}

impl App {
    pub fn overlay_input(&mut self, event: &Event, action: Option<Action>) {
        let code = event.as_key_event().map(|key| key.code);
        // While typing, only the keys that are not letters move.
        let moving =
            action.filter(|_| matches!(code, Some(KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown)));
        let Some(mut overlay) = self.overlay.take() else { return };
        match (&mut overlay, code, moving) {
            (Overlay::Help(help), ..) => {
                if !action.is_some_and(|action| help.go(action, self.area)) {
                    return;
                }
            }
            (Overlay::Filter(line), Some(KeyCode::Esc), _) => return drop(self.data.set_query(&line.earlier)),
            (Overlay::Filter(line), Some(KeyCode::Enter), _) if line.error.is_none() => return,
            (Overlay::Filter(_), _, Some(action)) => self.act(action),
            (Overlay::Filter(line), ..) => {
                type_into(&mut line.input, event);
                line.error = self.data.set_query(line.input.value()).err();
            }
            (Overlay::Picker(_), Some(KeyCode::Esc), _) => return,
            (Overlay::Picker(picker), Some(KeyCode::Enter), _) => {
                return picker.chosen().into_iter().for_each(|it| self.choose(it));
            }
            (Overlay::Picker(picker), _, Some(action)) => picker.go(action, self.area),
            (Overlay::Picker(picker), ..) => picker.type_in(event),
        }
        self.overlay = Some(overlay);
    }

    /// A click picks what it lands on, and otherwise closes the overlay.
    pub fn overlay_click(&mut self, at: Position) {
        if let Some(Overlay::Picker(picker)) = self.overlay.take()
            && let Some(choice) = picker.choice_at(at, self.area)
        {
            self.choose(choice);
        }
    }
}
