//! Review: what enforcing would do to the logs, group by group.
//!
//! ```text
//!  Enforcing would refuse 10.6% of 677 requests, from 4 callers
//!  identity  23 ████        intent  42 ████████
//!    ▾ blocked / IntentNotAllowed          42   6.2%   1  ▇  ▇  ▇  ▇
//!  ✗    intent reindex                     42   6.2%   1  ▇  ▇  ▇  ▇
//! ```

mod draw;
mod fix;
mod judge;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use hashbrown::HashSet;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::action::{Action, Scope};
use super::app::{App, Event, Lane, View};
use super::widgets::cursor::Cursor;
use crate::files::workspace::REVIEWED;
use crate::review::verdicts::{self, Ruling, Step};
use crate::review::{Group, Review, Reviewer, Section};
use crate::table::{Filter, Row, Sheet, Table};

/// A code with more groups than this starts out folded.
const FEW: usize = 4;

#[derive(Default)]
pub struct ReviewState {
    review: Option<Arc<Review>>,
    /// The table that the last job was for, and whether that job is still running.
    asked: Option<Arc<Table>>,
    pub is_working: bool,
    /// The titles of the sections that were folded or unfolded by hand.
    toggled: HashSet<String>,
    lines: Vec<Line>,
    cursor: Cursor,
    /// This session's verdicts, each with the line that it was given on.
    history: Vec<(Step, usize)>,
    /// The line that the cursor moved on from, until the next key.
    just_judged: Option<usize>,
    /// The filter to go back to after looking at a group's rows.
    pub query_before_rows: Option<String>,
}

/// A section, or one of its groups. Changes are numbered after the other sections.
#[derive(Clone, Copy)]
struct Line(usize, Option<usize>);

fn sections(review: &Review) -> impl Iterator<Item = &Section> {
    review.sections.iter().chain(&review.changes)
}

impl ReviewState {
    fn get(&self, at: usize) -> Option<(&Section, Option<&Group>)> {
        let Line(section, group) = *self.lines.get(at)?;
        let section = sections(self.review.as_ref()?).nth(section)?;
        Some((section, group.and_then(|group| section.groups.get(group))))
    }

    fn selected(&self) -> Option<(&Section, Option<&Group>)> {
        self.get(self.cursor.at)
    }

    fn is_open(&self, section: &Section) -> bool {
        (section.groups.len() <= FEW) != self.toggled.contains(&section.title())
    }

    /// Lists the lines again, and keeps the cursor on what it was on.
    fn show(&mut self, review: Arc<Review>) {
        let was = self.selected().map(|(section, group)| (section.title(), group.map(|group| group.signature.clone())));
        let (mut lines, mut found) = (Vec::new(), None);
        for (at, section) in sections(&review).enumerate() {
            let was = was.as_ref().filter(|(title, _)| *title == section.title()).map(|(_, signature)| signature);
            found = found.or(was.map(|_| lines.len()));
            lines.push(Line(at, None));
            for (index, group) in
                section.groups.iter().enumerate().take(if self.is_open(section) { usize::MAX } else { 0 })
            {
                found = was.filter(|was| was.as_ref() == Some(&group.signature)).map(|_| lines.len()).or(found);
                lines.push(Line(at, Some(index)));
            }
        }
        self.cursor.at = found.unwrap_or(self.cursor.at);
        // Freeing a million groups is not for the thread that draws.
        let earlier = self.review.replace(review);
        rayon::spawn(move || drop(earlier));
        self.lines = lines;
    }

    fn fold(&mut self, open: bool) {
        if let Some(title) =
            self.selected().filter(|(section, _)| self.is_open(section) != open).map(|(section, _)| section.title())
        {
            if !self.toggled.remove(&title) {
                self.toggled.insert(title);
            }
            self.review.clone().into_iter().for_each(|review| self.show(review));
        }
    }

    /// The next line after `at` that still wants a verdict, going round.
    fn next_open(&self, at: usize, forward: bool) -> Option<usize> {
        let wants = |group: &Group| !group.status.admitted() && group.change.is_none() && group.ruling().is_none();
        let length = self.lines.len();
        (1..=length).map(|step| if forward { at + step } else { at + length - step } % length).find(|at| {
            match self.get(*at) {
                Some((_, Some(group))) => wants(group),
                Some((section, None)) => !self.is_open(section) && section.groups.iter().any(wants),
                None => false,
            }
        })
    }
}

/// The logs' rows or, where there is no log, the scenarios'.
fn review(table: &Table, sheets: &[Arc<Sheet>], filter: &Filter) -> Review {
    let is_verdicts = |sheet: &Sheet| sheet.path.ends_with(REVIEWED);
    let has_logs = sheets.iter().any(|sheet| sheet.suite.is_none());
    let judgements = sheets
        .iter()
        .filter(|sheet| is_verdicts(sheet))
        .filter_map(|sheet| sheet.suite.as_deref())
        .flat_map(verdicts::read);
    let (policy, judgements) = (&table.lens.policy.policy, judgements.collect());
    let reviewer = Reviewer::new(policy, judgements);
    table.map_blocks(|rows| {
        let mut rows = rows.peekable();
        let sheet = rows
            .peek()
            .map(Row::sheet)
            .filter(|sheet| if has_logs { sheet.suite.is_none() } else { !is_verdicts(sheet) });
        if let Some(file) = sheet.and_then(|sheet| sheets.iter().position(|known| known.path == sheet.path)) {
            reviewer.add(file, rows.filter(|row| filter.matches(row) || row.problem().is_some()));
        }
    });
    reviewer.finish(policy)
}

pub struct ReviewView;

impl View for ReviewView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::Review, Scope::Moving, Scope::Draft, Scope::Everywhere]
    }

    fn hints(&self, _: &App) -> Vec<Action> {
        vec![
            Action::IsRight,
            Action::IsWrong,
            Action::Note,
            Action::Fix,
            Action::GroupRows,
            Action::TakeBack,
            Action::NextGroup,
            Action::Unfold,
        ]
    }

    fn enter(&self, app: &mut App) {
        if let Some(query) = app.views.review.query_before_rows.take() {
            let _ = app.data.set_query(&query);
        }
    }

    fn act(&self, app: &mut App, action: Action) {
        let page = draw::areas(app).list.height.into();
        let state = &mut app.views.review;
        let just_judged = state.just_judged.take();
        match action {
            Action::IsRight => app.judge(Ruling::Right),
            Action::IsWrong => app.judge(Ruling::Wrong),
            Action::Note => app.ask_note(just_judged),
            Action::TakeBack => app.take_back(),
            Action::Fix => app.preview_fix(),
            Action::GroupRows => app.show_group_rows(),
            Action::Fold | Action::Unfold => state.fold(action == Action::Unfold),
            Action::NextGroup | Action::PreviousGroup => {
                match state.next_open(state.cursor.at, action == Action::NextGroup) {
                    Some(at) => state.cursor.at = at,
                    None => app.tell("Every refusal has a verdict"),
                }
            }
            Action::Back => _ = app.data.set_query(""),
            _ => _ = state.cursor.go(action, state.lines.len(), page),
        }
    }

    fn click(&self, app: &mut App, at: Position) {
        let (list, state) = (draw::areas(app).list, &mut app.views.review);
        if list.contains(at) {
            (state.cursor.at, state.just_judged) = (state.cursor.top + usize::from(at.y - list.y), None);
            if let Some((section, None)) = state.selected() {
                state.fold(!state.is_open(section));
            }
        }
    }

    fn settle(&self, app: &mut App) {
        let asked = app.views.review.asked.as_ref();
        if let Some(shown) = app
            .data
            .shown()
            .filter(|shown| !app.data.is_working() && asked.is_none_or(|asked| !Arc::ptr_eq(asked, &shown.table)))
        {
            let (table, sheets, filter, epoch) =
                (shown.table.clone(), shown.sheets.clone(), shown.query.parse().unwrap_or_default(), app.data.epoch());
            (app.views.review.asked, app.views.review.is_working) = (Some(table.clone()), true);
            app.work(
                Lane::Review,
                Box::new(move || {
                    let review = Arc::new(review(&table, &sheets, &filter));
                    Event::Done(
                        epoch,
                        Box::new(move |app| {
                            let state = &mut app.views.review;
                            state.is_working = state.asked.as_ref().is_some_and(|asked| !Arc::ptr_eq(asked, &table));
                            state.show(review);
                        }),
                    )
                }),
            );
        }
        let height = draw::areas(app).list.height.into();
        let state = &mut app.views.review;
        state.cursor.settle(state.lines.len(), height);
    }

    fn draw(&self, app: &App, screen: &mut Frame, area: Rect) {
        draw::draw(app, screen, area);
    }
}

impl App {
    /// Opens the grid on just the selected group's or code's rows. Esc comes back.
    fn show_group_rows(&mut self) {
        let Some((section, group)) = self.views.review.selected() else { return };
        let rows = match (group, section.stage) {
            (Some(group), _) if group.change.is_some() || group.query.is_some() => {
                format!("{} group:{}", group.traffic(), group.present_id())
            }
            (Some(group), _) => format!("group:{}", group.id()),
            (None, Some(_)) => format!("enforced=\"{}\"", section.code),
            (None, None) => "group:allowed".into(),
        };
        let has_logs = self.data.shown().is_some_and(|shown| shown.sheets.iter().any(|sheet| sheet.suite.is_none()));
        let before = self.data.query.clone();
        match self.data.set_query(&format!("{before} {rows} {}", if has_logs { "is:logged" } else { "" })) {
            Ok(()) => {
                self.switch_to(Action::Grid);
                self.views.review.query_before_rows = Some(before);
            }
            Err(error) => self.warn(error),
        }
    }
}
