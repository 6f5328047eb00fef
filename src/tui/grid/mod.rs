//! The grid: every row's decision, over an inspector that follows the cursor.

mod accept;
mod inspector;
mod rows;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};

use super::action::{Action, Scope};
use super::app::{App, Shown, View};
use super::frame;
use super::widgets::cursor::{Cursor, moved};
use crate::table::Row;

#[derive(Clone, Copy, Default)]
pub struct Grid {
    pub cursor: Cursor,
    inspector: Inspector,
    inspector_scroll: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Inspector {
    #[default]
    Following,
    Focused,
    Enlarged,
}

/// Where the rows and the inspector go.
fn areas(app: &App) -> [Rect; 2] {
    let body = app.view().grid_area(frame::areas(app).body);
    let inspector = match body.height {
        _ if app.row().is_none() => 0,
        height if app.views.grid.inspector == Inspector::Enlarged => height,
        _ if body.width < 60 => 0,
        0..12 => 0,
        height => (height * 2 / 5).min(20),
    };
    body.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(inspector)]))
}

pub struct GridView;

impl View for GridView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::Rows, Scope::Draft, Scope::Moving, Scope::Everywhere]
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        use Action::{Accept, Back, Edit, EditPolicy, Enforce, Filter, Inspect, NextProblem, Sort, WhatIf, Workspace};
        let back = (app.views.grid.inspector != Inspector::Following || !app.data.query.is_empty()).then_some(Back);
        let accept = app.row().is_some_and(|row| row.passed() == Some(false)).then_some(Accept);
        if app.row().is_none() {
            return back.into_iter().chain([Workspace]).collect();
        }
        back.into_iter()
            .chain(accept)
            .chain([Filter])
            .chain((app.views.grid.inspector != Inspector::Enlarged).then_some(Inspect))
            .chain([Edit, WhatIf, NextProblem, Action::Present, EditPolicy, Enforce, Workspace, Sort])
            .collect()
    }

    fn act(&self, app: &mut App, action: Action) {
        app.grid_act(action);
    }

    fn click(&self, app: &mut App, at: Position) {
        app.grid_click(at);
    }

    fn wheel(&self, app: &mut App, action: Action, at: Position) {
        app.grid_wheel(action, at);
    }

    fn settle(&self, app: &mut App) {
        app.views.grid = app.views.grid.settled(app);
    }

    fn draw(&self, app: &App, screen: &mut Frame, _: Rect) {
        let [list, below] = areas(app);
        rows::draw(app, screen, list);
        if let Some(row) = app.row() {
            inspector::draw(app, &row, screen, below);
        }
    }
}

impl Grid {
    /// Keeps the cursor on its row, at the same height on screen, when the rows are remade.
    pub fn follow(&mut self, earlier: &Shown, now: Option<&Shown>) {
        let (Some(row), Some(now)) = (earlier.row(self.cursor.at), now) else { return };
        if earlier.sort != now.sort {
            return self.cursor = Cursor::default();
        }
        let is_it = |at: &usize| now.row(*at).is_some_and(|other| is_same(&row, &other));
        let found = match now.is_of(&earlier.sheets) {
            true => now.selection.position(row.id),
            false => std::iter::once(self.cursor.at).chain(0..now.len()).find(is_it),
        };
        self.cursor = match found {
            Some(at) => Cursor { at, top: at.saturating_sub(self.cursor.at - self.cursor.top.min(self.cursor.at)) },
            None if earlier.query == now.query => self.cursor,
            None => Cursor::default(),
        };
    }

    #[must_use]
    fn settled(mut self, app: &App) -> Self {
        let Some(shown) = app.data.shown() else { return self };
        let list = areas(app)[0];
        self.cursor.at = self.cursor.at.min(shown.len().saturating_sub(1));
        if self.inspector != Inspector::Enlarged {
            self.cursor.settle_by(shown.len(), |bottom| rows::top_for(shown, bottom, list));
        }
        self
    }
}

/// A scenario is known by its name, since edits move it. A log's line is known by its number.
fn is_same(a: &Row, b: &Row) -> bool {
    let same_place = match (a.scenario(), b.scenario()) {
        (Some((a, a_row)), Some((b, b_row))) => a_row == b_row && a.name == b.name,
        _ => a.line() == b.line(),
    };
    same_place && a.sheet().path == b.sheet().path
}

impl App {
    fn grid_act(&mut self, action: Action) {
        let toggled = |state| if self.views.grid.inspector == state { Inspector::Following } else { state };
        match action {
            Action::Accept => self.accept(),
            Action::WhatIf => self.what_if_row(),
            Action::Inspect => self.set_inspector(toggled(Inspector::Enlarged)),
            Action::Pane => self.set_inspector(toggled(Inspector::Focused)),
            Action::Back
                if self.views.grid.inspector == Inspector::Following
                    && self.views.review.query_before_rows.is_some() =>
            {
                self.switch_to(Action::Review)
            }
            Action::Back if self.views.grid.inspector == Inspector::Following => self.go_back(),
            Action::Back => self.set_inspector(Inspector::Following),
            Action::NextProblem | Action::PreviousProblem => self.go_to_problem(action == Action::NextProblem),
            // An enlarged inspector with nothing to scroll steps through the rows instead.
            _ if self.views.grid.inspector != Inspector::Following && self.scroll_inspector(action) => {}
            _ => self.move_cursor(action),
        }
    }

    fn set_inspector(&mut self, state: Inspector) {
        (self.views.grid.inspector, self.views.grid.inspector_scroll) = (state, 0);
    }

    fn move_cursor(&mut self, action: Action) {
        let page = usize::from(areas(self)[0].height.saturating_sub(2));
        self.views.grid.cursor.go(action, self.data.shown().map_or(0, Shown::len), page);
        self.views.grid.inspector_scroll = 0;
    }

    /// Returns whether the inspector has more than it shows.
    fn scroll_inspector(&mut self, action: Action) -> bool {
        let area = areas(self)[1];
        let hidden = self.row().filter(|_| !area.is_empty()).map_or(0, |row| inspector::hidden_lines(self, &row, area));
        let scroll = self.views.grid.inspector_scroll;
        self.views.grid.inspector_scroll =
            moved(scroll, action, hidden, area.height.saturating_sub(2).into()).unwrap_or(scroll);
        hidden > 0
    }

    fn go_to_problem(&mut self, forward: bool) {
        let Some(shown) = self.data.shown() else { return };
        let here = self.views.grid.cursor.at;
        let problems =
            shown.selection.iter().enumerate().filter(|(_, id)| shown.table.needs_a_look(*id)).map(|(at, _)| at);
        // How far each is in that direction, going round.
        let distance = |at: &usize| if forward { at.wrapping_sub(here + 1) } else { here.wrapping_sub(at + 1) };
        match problems.min_by_key(distance) {
            Some(at) => (self.views.grid.cursor.at, self.views.grid.inspector_scroll) = (at, 0),
            None => self.tell("No row has failed or changed"),
        }
    }

    fn grid_wheel(&mut self, action: Action, at: Position) {
        if areas(self)[1].contains(at) { _ = self.scroll_inspector(action) } else { self.move_cursor(action) }
    }

    fn grid_click(&mut self, at: Position) {
        let [list, below] = areas(self);
        if below.contains(at) {
            self.grid_act(Action::Inspect);
        } else if let Some(row) =
            self.data.shown().and_then(|shown| rows::row_at(shown, self.views.grid.cursor.top, list, at))
        {
            self.views.grid.cursor.at = row;
            self.set_inspector(Inspector::Following);
        }
    }
}
