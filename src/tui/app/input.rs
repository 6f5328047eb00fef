//! Routing keys and the mouse to whatever has the focus.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::App;
use crate::tui::action::{Action, is_typing};
use crate::tui::frame;

const WHEEL_STEP: usize = 3;

impl App {
    pub(super) fn input(&mut self, input: &Event) {
        if let Event::Resize(width, height) = *input {
            return self.area = Rect::new(0, 0, width, height);
        }
        let code = input.as_key_event().map(|key| key.code);
        if self.notice.take().is_some_and(|notice| notice.takes_enter) && code == Some(KeyCode::Enter) {
            return;
        }
        self.last_key = code.and_then(|code| code.as_char());
        let action = input.as_key_event().and_then(|key| Action::of(key, self.scopes()));
        let with_control = input.as_key_event().is_some_and(|key| key.modifiers.contains(KeyModifiers::CONTROL));
        match (input, action) {
            (_, Some(action @ (Action::Quit | Action::Suspend))) if with_control => self.act(action),
            (Event::Mouse(mouse), _) => self.mouse(*mouse),
            _ if self.overlay.is_some() => self.overlay_input(input, action),
            _ if self.views.what_if.is_some() && input.as_key_event().is_none_or(is_typing) => self.type_what_if(input),
            (_, Some(action)) => self.act(action),
            (_, None) => {}
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = match mouse.kind {
            MouseEventKind::ScrollUp => Action::Up,
            MouseEventKind::ScrollDown => Action::Down,
            MouseEventKind::Down(MouseButton::Left) if self.overlay.is_some() => return self.overlay_click(at),
            MouseEventKind::Down(MouseButton::Left) => {
                return match frame::action_at(self, at) {
                    Some(action) => self.act(action),
                    None => self.view().click(self, at),
                };
            }
            _ => return,
        };
        for _ in 0..WHEEL_STEP {
            match &mut self.overlay {
                Some(overlay) => overlay.scroll(wheel, self.area),
                None => self.view().wheel(self, wheel, at),
            }
        }
    }
}
