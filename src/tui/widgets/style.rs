//! Colours and marks. Only the terminal's own palette is used, and no meaning rests on colour alone.

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding};

use crate::engine::{Outcome, Status, Word};
use crate::table::Change;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const WARN: Style = Style::new().fg(Color::Yellow);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const SELECTED: Style = Style::new().reversed();

/// Refusals are bold, and what DryRun lets through is not.
pub fn of_status(status: Status) -> Style {
    match status {
        Status::Allowed => GOOD,
        Status::WouldRequireApproval | Status::WouldBlock => Style::new().fg(Color::Magenta),
        Status::RequiresApproval => WARN.bold(),
        Status::Blocked | Status::Invalid => BAD.bold(),
    }
}

pub fn status_words(status: Status) -> String {
    status.text().replace('_', " ")
}

pub fn status(status: Status) -> Span<'static> {
    Span::styled(status_words(status).to_uppercase(), of_status(status))
}

pub fn outcome(outcome: Outcome) -> Span<'static> {
    match outcome {
        Outcome::Pass => Span::styled("●", GOOD),
        Outcome::Fail => Span::styled("✗", BAD.bold()),
        Outcome::Off => Span::styled("·", DIM),
    }
}

pub fn passed(passed: Option<bool>) -> Span<'static> {
    match passed {
        Some(true) => Span::styled("✓", GOOD),
        Some(false) => Span::styled("✗", BAD.bold()),
        None => Span::raw(" "),
    }
}

/// A change's mark, and what it means.
pub fn change(change: Change) -> (Span<'static>, &'static str) {
    let style = match change {
        Change::Admitted => WARN.bold(),
        Change::Refused => ACCENT.bold(),
        Change::Otherwise => BOLD,
    };
    (Span::styled(change.words().0, style), change.words().1)
}

pub fn pane<'a>(title: impl Into<Line<'a>>, focused: bool) -> Block<'a> {
    let mut title: Line = title.into();
    title.spans.insert(0, " ".into());
    title.spans.push(" ".into());
    let block = Block::bordered().border_type(BorderType::Rounded).padding(Padding::horizontal(1));
    block.border_style(if focused { ACCENT } else { DIM }).title(title).title_style(Style::reset())
}
