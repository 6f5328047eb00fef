//! A position in a list, and the part of the list that is on screen.

use crate::tui::action::Action;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    pub at: usize,
    pub top: usize,
}

/// Where a moving key takes a position from 0 to `last`. `None` for any other key.
pub fn moved(at: usize, action: Action, last: usize, page: usize) -> Option<usize> {
    let (page, half) = (page.max(1), (page / 2).max(1));
    let to = match action {
        Action::Down => at + 1,
        Action::Up => at.saturating_sub(1),
        Action::PageDown => at + page,
        Action::PageUp => at.saturating_sub(page),
        Action::HalfDown => at + half,
        Action::HalfUp => at.saturating_sub(half),
        Action::First => 0,
        Action::Last => last,
        _ => return None,
    };
    Some(to.min(last))
}

impl Cursor {
    /// Follows a moving key. Returns whether it was one.
    pub fn go(&mut self, action: Action, length: usize, page: usize) -> bool {
        moved(self.at, action, length.saturating_sub(1), page).map(|to| self.at = to).is_some()
    }

    /// Scrolls as little as it takes to show the cursor, and leaves no gap under the end of the list.
    pub fn settle(&mut self, length: usize, height: usize) {
        self.settle_by(length, |bottom| (bottom + 1).saturating_sub(height.max(1)));
    }

    /// The same for entries of uneven height. `top_for` gives the first entry on screen when another is the last.
    pub fn settle_by(&mut self, length: usize, top_for: impl Fn(usize) -> usize) {
        let Some(last) = length.checked_sub(1) else { return *self = Self::default() };
        self.at = self.at.min(last);
        self.top = self.top.min(top_for(last)).max(top_for(self.at)).min(self.at);
    }
}
