//! Reading keys, one at a time.

use std::sync::mpsc::{Sender, channel};
use std::thread;

use crossterm::event::{self, Event as Raw, KeyEventKind, MouseEventKind};

use crate::tui::app::Event;

/// The reader pauses after each key until told to go on, so it cannot steal keys from an editor that the key opens.
pub struct Input(Sender<()>);

impl Input {
    pub fn start(events: Sender<Event>) -> Self {
        let (go_on, paused) = channel();
        thread::spawn(move || {
            while let Ok(input) = event::read() {
                if matters(&input) && (events.send(Event::Input(input)).is_err() || paused.recv().is_err()) {
                    return;
                }
            }
            let _ = events.send(Event::Terminate);
        });
        Self(go_on)
    }

    pub fn go_on(&self) {
        let _ = self.0.send(());
    }
}

fn matters(input: &Raw) -> bool {
    match input {
        Raw::Key(key) => key.kind != KeyEventKind::Release,
        Raw::Mouse(mouse) => {
            matches!(mouse.kind, MouseEventKind::Down(_) | MouseEventKind::ScrollUp | MouseEventKind::ScrollDown)
        }
        Raw::Resize(..) | Raw::Paste(_) => true,
        Raw::FocusGained | Raw::FocusLost => false,
    }
}
