//! What takes the keys for a moment: the filter line, a list to pick from, a question, help.

mod dialog;
mod help;
mod picker;
mod prompt;

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use tui_input::Input;

pub use dialog::Dialog;
pub use picker::{Item, Picker};
pub use prompt::{Prompt, Typed};

use super::action::{Action, Scope};
use super::app::App;
use super::widgets::field::type_into;
use help::Help;

/// What a choice does.
pub type Deed = std::rc::Rc<dyn Fn(&mut App)>;

pub fn deed(run: impl Fn(&mut App) + 'static) -> Deed {
    std::rc::Rc::new(run)
}

pub enum Overlay {
    Dialog(Dialog),
    Prompt(Prompt),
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

impl Overlay {
    pub fn filter(query: &str) -> Self {
        Self::Filter(FilterLine { input: query.into(), earlier: query.into(), error: None })
    }

    pub fn help(scopes: &'static [Scope]) -> Self {
        Self::Help(Help { scopes, scroll: 0 })
    }

    pub fn scroll(&mut self, action: Action, area: Rect) {
        match self {
            Self::Filter(_) | Self::Prompt(_) => {}
            Self::Dialog(dialog) => dialog.go(action, area),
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
            Self::Dialog(dialog) => dialog.draw(screen),
            Self::Prompt(prompt) => prompt.draw(screen),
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
        let Some(overlay) = self.overlay.take() else { return };
        self.overlay = Some(match (overlay, code) {
            (Overlay::Prompt(prompt), _) => return prompt.handle(self, event),
            (Overlay::Dialog(_) | Overlay::Picker(_), Some(KeyCode::Esc)) => return,
            (Overlay::Dialog(mut dialog), _) => {
                if let Some(deed) = event.as_key_event().and_then(|key| dialog.answer(key)) {
                    return deed(self);
                }
                action.into_iter().for_each(|action| dialog.go(action, self.area));
                Overlay::Dialog(dialog)
            }
            (Overlay::Help(mut help), _) => match action.is_some_and(|action| help.go(action, self.area)) {
                true => Overlay::Help(help),
                false => return,
            },
            (Overlay::Filter(line), Some(KeyCode::Esc)) => return drop(self.data.set_query(&line.earlier)),
            (Overlay::Filter(line), Some(KeyCode::Enter)) if line.error.is_none() => return,
            (Overlay::Filter(mut line), _) => {
                if let Some(action) = moving {
                    self.act(action);
                } else {
                    type_into(&mut line.input, event);
                    line.error = self.data.set_query(line.input.value()).err();
                }
                Overlay::Filter(line)
            }
            (Overlay::Picker(picker), Some(KeyCode::Enter)) => {
                return picker.chosen().into_iter().for_each(|it| it(self));
            }
            (Overlay::Picker(mut picker), _) => {
                match moving {
                    Some(action) => picker.go(action, self.area),
                    None => picker.type_in(event),
                }
                Overlay::Picker(picker)
            }
        });
    }

    /// A click picks what it lands on, and otherwise closes any overlay that does not wait for an answer.
    pub fn overlay_click(&mut self, at: Position) {
        if let Some(Overlay::Picker(picker)) =
            self.overlay.take_if(|open| !matches!(open, Overlay::Prompt(_) | Overlay::Dialog(_)))
            && let Some(choice) = picker.choice_at(at, self.area)
        {
            choice(self);
        }
    }
}
