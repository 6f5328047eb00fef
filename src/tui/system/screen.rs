//! Taking the terminal over, and giving it back on every way out.

use std::io::{self, BufWriter, IsTerminal, Stdout, stdout};
use std::mem::ManuallyDrop;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::style::Color;

use crate::tui::app::App;
use crate::tui::frame;

pub struct Screen {
    /// Its own drop prints an error, and so panics, once the terminal has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    colour: bool,
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture, EnableBracketedPaste)
}

fn give_back() {
    let _ = execute!(stdout(), DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A panic on another thread would otherwise leave the workbench half alive.
            std::process::exit(101);
        }));
        let terminal =
            ManuallyDrop::new(Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 << 10, stdout())))?);
        let screen = Self { terminal, colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) };
        take_over().map(|()| screen)
    }

    pub fn area(&self) -> io::Result<Rect> {
        self.terminal.size().map(Rect::from)
    }

    pub fn is_gone(&self) -> bool {
        !stdout().is_terminal()
    }

    pub fn draw(&mut self, app: &App) -> io::Result<()> {
        let drawn = self.terminal.draw(|screen| {
            frame::draw(app, screen);
            for cell in screen.buffer_mut().content.iter_mut().filter(|_| !self.colour) {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        });
        drawn.map(drop)
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Lends the terminal to another program, or to the shell.
    pub fn step_aside<T>(&mut self, meanwhile: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = meanwhile();
        take_over()?;
        // The screen is blank now, so the next frame must not be compared with the last.
        self.terminal.swap_buffers();
        Ok(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}
