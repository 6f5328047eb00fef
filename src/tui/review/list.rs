//! A review as lines: each section, and under it its groups unless it is folded.

use std::borrow::Cow;

use hashbrown::HashSet;

use crate::review::verdicts::Ruling;
use crate::review::{Group, Handle, Review, Section};
use crate::table::Runs;
use crate::tui::widgets::cursor::Cursor;

/// A code with more groups than this starts out folded.
const FEW: usize = 4;

/// A line: its section, and its group unless it is the section's own.
pub type Entry<'a> = (&'a Section, Option<Cow<'a, Group>>);

/// The verdict on a line.
pub fn ruling((section, group): &Entry) -> Option<Ruling> {
    group.as_ref().map_or(section.ruling, |group| group.ruling())
}

/// Finds a line again once the rows have been grouped anew.
pub struct Bookmark {
    title: String,
    /// The heading of a section with one group stands for that group.
    group: Option<Handle>,
    is_heading: bool,
}

#[derive(Default)]
pub struct List {
    pub review: Option<Review>,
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
    fn section_lines(&self) -> std::ops::Range<usize> {
        self.lines.find(self.cursor.at).map_or(0..0, |(_, lines)| lines)
    }

    pub fn get(&self, at: usize) -> Option<Entry<'_>> {
        let (number, lines) = self.lines.find(at)?;
        let section = self.sections().nth(number)?;
        // A section's first line is its heading.
        Some((section, (at - lines.start).checked_sub(1).and_then(|at| section.groups.get(at))))
    }

    pub fn selected(&self) -> Option<Entry<'_>> {
        self.get(self.cursor.at)
    }

    pub fn is_open(&self, section: &Section) -> bool {
        (section.groups.len() <= FEW) != self.toggled.contains(&section.title())
    }

    fn lay_out(&mut self) {
        let lines = |section: &Section| 1 + if self.is_open(section) { section.groups.len() } else { 0 };
        self.lines = self.sections().map(lines).collect();
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        let (section, group) = self.selected()?;
        let is_heading = group.is_none();
        Some(Bookmark {
            title: section.title(),
            group: group.or_else(|| section.only_group()).map(|it| it.handle()),
            is_heading,
        })
    }

    /// Goes to a line or, failing that, to its section. Returns whether the line is still about what it was.
    pub fn go_to(&mut self, Bookmark { title, group, is_heading }: &Bookmark) -> bool {
        let Some((section, lines)) = self.sections().zip(self.lines.iter()).find(|(it, _)| it.title() == *title) else {
            return false;
        };
        let place = group.and_then(|group| section.groups.position(group));
        let line = place.filter(|_| !is_heading && self.is_open(section)).map(|at| at + 1);
        let is_same = group.is_none() || line.is_some() || place.is_some() && section.groups.len() == 1;
        self.cursor.at = lines.start + line.unwrap_or(0);
        is_same
    }

    /// Shows a new review, and keeps the cursor on what it was on. A review that is resumed opens where work is left.
    pub fn show(&mut self, review: Review) {
        let (was, is_resumed) = (self.bookmark(), review.progress.groups.0 > 0);
        // Freeing thousands of groups is not for the thread that draws.
        let earlier = self.review.replace(review);
        rayon::spawn(move || drop(earlier));
        self.lay_out();
        match was {
            Some(was) => {
                // If its section is gone, the line with its number would be any at all.
                self.cursor.at = 0;
                self.go_to(&was);
            }
            None => self.cursor.at = self.next_open(0, true).filter(|_| is_resumed).unwrap_or(self.cursor.at),
        }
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
        let split = at + usize::from(forward);
        let open = self.sections().zip(self.lines.iter()).filter(|(section, _)| {
            !section.status.admitted() && section.change.is_none() && section.judged < section.groups.len()
        });
        // An unfolded section is judged group by group.
        let open: Vec<_> = open.map(|(_, lines)| lines.start + usize::from(lines.len() > 1)..lines.end).collect();
        let ahead = open.iter().flat_map(|lines| lines.start.max(split)..lines.end);
        let mut round = ahead.chain(open.iter().flat_map(|lines| lines.start..lines.end.min(split)));
        let wants = |at: &usize| self.get(*at).is_some_and(|(_, group)| group.is_none_or(|it| it.ruling().is_none()));
        if forward { round.find(wants) } else { round.rfind(wants) }
    }
}
