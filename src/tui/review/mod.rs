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
mod list;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use self::list::{Bookmark, List};
use super::action::{Action, Scope};
use super::app::{App, Lane, View};
use crate::files::Source;
use crate::files::read::scenario::Suite;
use crate::files::workspace::REVIEWED;
use crate::review::verdicts::{self, Ruling, Step};
use crate::review::{Review, Reviewer};
use crate::table::{Filter, Sheet, Table, query};

#[derive(Default)]
pub struct ReviewState {
    list: List,
    /// The table that the last job was for, and whether that job is still running.
    asked: Option<Arc<Table>>,
    is_working: bool,
    /// Whether `f` is being worked out.
    is_fixing: bool,
    /// The version of the rows that the review on screen is of.
    version: u64,
    /// How often the verdicts have been written.
    writes: u64,
    /// This session's verdicts and notes, each with the line that it was given on, and the word for it.
    history: Vec<(Step, Bookmark, &'static str)>,
    /// The line that the cursor moved on from and its verdict, until the next key.
    just_judged: Option<(Bookmark, Ruling)>,
    /// The filter to go back to after looking at a group's rows.
    pub query_before_rows: Option<String>,
}

impl ReviewState {
    pub fn is_busy(&self) -> bool {
        self.is_working || self.is_fixing
    }
}

/// The logs' rows or, where there is no log, the scenarios'. The verdicts at `own` are read afresh if the sheets
/// do not have the latest yet.
fn review(table: &Arc<Table>, sheets: &[Arc<Sheet>], filter: &Filter, own: Option<&Path>) -> Review {
    let is_verdicts = |sheet: &Sheet| sheet.path.ends_with(REVIEWED);
    let has_logs = sheets.iter().any(|sheet| sheet.is_log());
    let is_loaded = |now: &Source| sheets.iter().flat_map(|sheet| &sheet.suite).any(|suite| suite.outline.is_of(now));
    let fresh = own.and_then(|path| Suite::parse(&Source::read(path).ok().filter(|now| !is_loaded(now))?).ok());
    let outdated = own.filter(|path| fresh.is_some() || !path.exists());
    let others = sheets.iter().filter(|sheet| is_verdicts(sheet) && Some(&*sheet.path) != outdated);
    let judgements = others.filter_map(|sheet| sheet.suite.as_deref()).chain(&fresh).flat_map(verdicts::read);
    let reviewer = Reviewer::new(&table.lens.policy.policy, filter, judgements.collect());
    let is_traffic = |sheet: &Sheet| if has_logs { sheet.is_log() } else { !is_verdicts(sheet) };
    let numbers: HashMap<_, _> = sheets.iter().map(|sheet| &sheet.path).zip(0..).collect();
    reviewer.add(table, |sheet| numbers.get(&sheet.path).copied().filter(|_| is_traffic(sheet)));
    reviewer.finish()
}

pub struct ReviewView;

impl View for ReviewView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::Review, Scope::Moving, Scope::Draft, Scope::Everywhere]
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        if app.views.review.list.selected().is_none() {
            return vec![Action::Back];
        }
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
            Action::Fix => app.preview_fix(just_judged),
            Action::GroupRows => app.show_group_rows(),
            Action::Fold | Action::Unfold => state.list.fold(action == Action::Unfold),
            Action::NextGroup | Action::PreviousGroup => {
                match state.list.next_open(state.list.cursor.at, action == Action::NextGroup) {
                    Some(at) => state.list.cursor.at = at,
                    None => app.tell("Every refusal has a verdict"),
                }
            }
            Action::Back => app.go_back(),
            _ => _ = state.list.cursor.go(action, state.list.len(), page),
        }
    }

    fn click(&self, app: &mut App, at: Position) {
        let (list, state) = (draw::areas(app).list, &mut app.views.review);
        if list.contains(at) {
            (state.list.cursor.at, state.just_judged) = (state.list.cursor.top + usize::from(at.y - list.y), None);
            if let Some((section, None)) = state.list.selected() {
                state.list.fold(!state.list.is_open(section));
            }
        }
    }

    fn is_behind(&self, app: &App) -> bool {
        let state = &app.views.review;
        let is_stale = state.list.review.is_none() || app.data.is_superseded(state.version);
        state.is_fixing || (app.data.shown().is_some() && is_stale)
    }

    fn settle(&self, app: &mut App) {
        let asked = app.views.review.asked.as_ref();
        if let Some(shown) = app
            .data
            .shown()
            .filter(|shown| !app.data.is_working() && asked.is_none_or(|asked| !Arc::ptr_eq(asked, &shown.table)))
        {
            let (table, sheets, own) = (shown.table.clone(), shown.sheets.clone(), app.workspace.file(REVIEWED));
            let (filter, version) = (shown.query.parse().unwrap_or_default(), shown.version);
            let state = &mut app.views.review;
            (state.asked, state.is_working) = (Some(table.clone()), true);
            let writes = state.writes;
            app.in_background(Lane::Review, move || {
                let review = review(&table, &sheets, &filter, Some(&own));
                move |app: &mut App| {
                    let state = &mut app.views.review;
                    state.is_working = state.asked.as_ref().is_some_and(|asked| !Arc::ptr_eq(asked, &table));
                    // One that was begun before a verdict might take it off the screen again.
                    if writes != state.writes {
                        return state.asked = None;
                    }
                    state.list.show(review);
                    state.version = version;
                }
            });
        }
        let height = draw::areas(app).list.height.into();
        let list = &mut app.views.review.list;
        list.cursor.settle(list.len(), height);
    }

    fn draw(&self, app: &App, screen: &mut Frame, area: Rect) {
        draw::draw(app, screen, area);
    }
}

impl App {
    /// Opens the grid on just the selected group's or code's rows. Esc comes back.
    fn show_group_rows(&mut self) {
        let Some((section, group)) = self.views.review.list.selected() else { return };
        let group = group.or_else(|| section.only_group().filter(|_| section.change.is_some()));
        let rows = match (&group, section.stage) {
            (None, _) if section.change.is_some() => {
                self.views.review.list.fold(true);
                return self.tell("Pick one of its groups to see the rows");
            }
            (Some(group), _) if group.change.is_some() || group.query.is_some() => {
                format!("{} group:{}", group.traffic(), group.present_id())
            }
            (Some(group), _) => format!("group:{}", group.id()),
            (None, Some(_)) => format!("enforced={}", query::quoted(&section.code)),
            (None, None) => "group:allowed".into(),
        };
        let has_logs = self.data.shown().is_some_and(|shown| shown.sheets.iter().any(|sheet| sheet.is_log()));
        let before = self.data.query.clone();
        match self.data.set_query(&format!("{before} {rows} {}", if has_logs { "is:logged" } else { "" })) {
            Ok(()) => {
                group.inspect(|group| group.introduce_to(self.data.filter()));
                self.switch_to(Action::Grid);
                self.views.review.query_before_rows = Some(before);
            }
            Err(error) => self.warn(error),
        }
    }
}
