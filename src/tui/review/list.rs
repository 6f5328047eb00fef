//! A review as lines: each section, and under it its groups unless it is folded.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::review::{Group, Review, Section};
use crate::table::Runs;
use crate::tui::widgets::cursor::Cursor;

/// A code with more groups than this starts out folded.
const FEW: usize = 4;

#[derive(Default)]
pub struct List {
    pub review: Option<Arc<Review>>,
    pub cursor: Cursor,
    /// The titles of the sections that were folded or unfolded by hand.
    toggled: HashSet<String>,
    /// Those of each section.
    lines: Runs,
}

impl List {
    fn sections(&self) -> impl Iterator<Item = &Section> {
        self.review.iter().flat_map(|review| review.sections.iter().chain(&review.changes))
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The lines of the section that the cursor is in.
    pub fn section_lines(&self) -> std::ops::Range<usize> {
        self.lines.find(self.cursor.at).map_or(0..0, |(_, lines)| lines)
    }

    pub fn get(&self, at: usize) -> Option<(&Section, Option<&Group>)> {
        let ((number, lines), review) = (self.lines.find(at)?, self.review.as_ref()?);
        let section = review.sections.iter().chain(&review.changes).nth(number)?;
        Some((section, (at - lines.start).checked_sub(1).and_then(|group| section.groups.get(group)).map(Box::as_ref)))
    }

    pub fn selected(&self) -> Option<(&Section, Option<&Group>)> {
        self.get(self.cursor.at)
    }

    pub fn is_open(&self, section: &Section) -> bool {
        (section.groups.len() <= FEW) != self.toggled.contains(&section.title())
    }

    fn lay_out(&mut self) {
        let lines = |section: &Section| 1 + if self.is_open(section) { section.groups.len() } else { 0 };
        self.lines = self.sections().map(lines).collect();
    }

    /// Shows a new review, and keeps the cursor on what it was on. A review that is resumed opens where work is left.
    pub fn show(&mut self, review: Arc<Review>) {
        let was = self.selected().map(|(section, group)| (section.title(), group.map(|group| group.signature.clone())));
        let is_resumed = review.progress.groups.0 > 0;
        // Freeing a million groups is not for the thread that draws.
        let earlier = self.review.replace(review);
        rayon::spawn(move || drop(earlier));
        self.lay_out();
        let found = match was {
            Some((title, signature)) => self.find(&title, signature.as_deref()),
            None => self.next_open(0, true).filter(|_| is_resumed),
        };
        self.cursor.at = found.unwrap_or(self.cursor.at);
    }

    fn find(&self, title: &str, signature: Option<&[u8]>) -> Option<usize> {
        let (section, lines) = self.sections().zip(self.lines.iter()).find(|(section, _)| section.title() == title)?;
        let place = |signature: &[u8]| section.groups.iter().position(|group| *group.signature == *signature);
        Some(lines.start + signature.filter(|_| self.is_open(section)).and_then(place).map_or(0, |at| at + 1))
    }

    pub fn fold(&mut self, open: bool) {
        let Some((section, _)) = self.selected().filter(|(section, _)| self.is_open(section) != open) else { return };
        let title = section.title();
        self.cursor.at = self.section_lines().start;
        if !self.toggled.remove(&title) {
            self.toggled.insert(title);
        }
        self.lay_out();
    }

    /// The next line after `at` that still wants a verdict, going round.
    pub fn next_open(&self, at: usize, forward: bool) -> Option<usize> {
        let wants = |at: &usize| match self.get(*at) {
            Some((section, _)) if section.status.admitted() || section.change.is_some() => false,
            Some((_, Some(group))) => group.ruling().is_none(),
            Some((section, None)) => !self.is_open(section) && section.judged < section.groups.len(),
            None => false,
        };
        let split = (at + usize::from(forward)).min(self.len());
        let mut round = (split..self.len()).chain(0..split);
        if forward { round.find(wants) } else { round.rfind(wants) }
    }
}
