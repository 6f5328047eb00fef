//! Tune: the policy as a form, beside the live grid.
//!
//! ```text
//! ╭ policy.yaml ──────────────── rows ╮      Scenario            Decision
//! │ ▾ trustAdmission               12 │  peers.yaml ───────────────────────
//! │     policyMode      ‹ Enforce ›   │  ✗ ▲ Unverified peer     ALLOWED
//! │ *   allowedTrustLevels    off     │  ✓   Secret data         BLOCKED
//! ╰───────────────────────────────────╯
//! ```

mod draw;
mod edits;
mod form;
mod save;
mod sections;
#[cfg(test)]
mod tests;

use hashbrown::{HashMap, HashSet};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

pub use save::{LEAVING, diff_lines};

use self::form::{Form, Kind, Setting};
use super::action::{Action, Scope};
use super::app::{App, Shown, View};
use super::frame;
use super::grid::GridView;
use super::overlay::{Item, Overlay, Picker, deed};
use super::widgets::cursor::Cursor;
use crate::engine::{Policy, PolicyKey};
use crate::files::edit::Step;
use crate::files::edit::settings::path_of;
use crate::files::workspace::is_app_settings;

/// Listing the settings of more profiles and rules would take longer than a frame.
const MOST_SEARCHED: usize = 200;

pub struct Tune {
    lines: Vec<Setting>,
    /// The revision of the data, and the open groups, that the lines show.
    built_from: Option<([u64; 2], HashSet<String>)>,
    /// The rows that each setting or group decides, by id.
    decided: HashMap<String, usize>,
    open: HashSet<String>,
    cursor: Cursor,
    /// The line to go to once the form is rebuilt.
    sought: Option<String>,
    grid_has_focus: bool,
}

impl Default for Tune {
    fn default() -> Self {
        let open = [PolicyKey::TrustAdmission, PolicyKey::EnvironmentAdmission, PolicyKey::Rules]
            .map(|key| form::id(&[Step::key(key)]));
        Self {
            lines: Vec::new(),
            built_from: None,
            decided: HashMap::new(),
            open: open.into(),
            cursor: Cursor::default(),
            sought: None,
            grid_has_focus: false,
        }
    }
}

impl Tune {
    fn line(&self) -> Option<&Setting> {
        self.lines.get(self.cursor.at)
    }

    /// Unfolds the way to a setting, and puts the cursor on it.
    pub fn reveal(&mut self, path: &[Step]) {
        self.open.extend((1..=path.len()).map(|length| form::id(&path[..length])));
        (self.sought, self.grid_has_focus) = (Some(form::id(path)), false);
    }
}

fn build(app: &App, is_open: &dyn Fn(&str) -> bool) -> Option<Vec<Setting>> {
    let (draft, shown) = (app.data.draft()?, app.data.shown()?);
    let form = Form { policy: &draft.file().policy, shown, is_open, lines: Vec::new() };
    Some(form.build(draft.tree(), draft.saved_tree(), is_app_settings(&draft.file().source.path)))
}

fn decided(shown: &Shown) -> HashMap<String, usize> {
    let (mut decided, mut id) = (HashMap::new(), String::new());
    for (setting, rows) in shown.table.decided() {
        id.clear();
        for step in path_of(*setting, &shown.table.lens.policy.policy).unwrap_or_default() {
            form::descend(&mut id, &step);
            *decided.entry_ref(&id).or_default() += rows;
        }
    }
    decided
}

pub struct TuneView;

impl View for TuneView {
    fn scopes(&self, app: &App) -> &'static [Scope] {
        if app.views.tune.grid_has_focus {
            GridView.scopes(app)
        } else {
            &[Scope::Tune, Scope::Draft, Scope::Rows, Scope::Moving, Scope::Everywhere]
        }
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        use Action::{Change, Delete, Find, Less, More, NextProblem, Pane, Redo, Undo};
        let undo = app.data.is_dirty().then_some(Undo);
        let redo = app.views.history.can_redo().then_some(Redo);
        let own = match app.views.tune.line().map(|line| &line.kind) {
            _ if app.views.tune.grid_has_focus => return [vec![Pane], GridView.hints(app)].concat(),
            Some(Kind::Choice { .. } | Kind::Edge { .. }) => vec![Less, More],
            Some(Kind::Number) => vec![Less, More, Change],
            _ => vec![Change],
        };
        own.into_iter().chain(undo).chain(redo).chain([Pane, Find, Delete, NextProblem]).collect()
    }

    fn enter(&self, app: &mut App) {
        app.views.tune.grid_has_focus = false;
        if let Some(path) = app.row().and_then(|row| path_of(row.verdict().setting?, row.policy())) {
            app.views.tune.reveal(&path);
        }
        app.views.tune.decided = app.data.shown().map_or_default(decided);
    }

    fn act(&self, app: &mut App, action: Action) {
        let page = draw::list_area(frame::areas(app).body).height.into();
        let tune = &mut app.views.tune;
        match action {
            Action::Pane => tune.grid_has_focus ^= true,
            _ if tune.grid_has_focus => GridView.act(app, action),
            _ if tune.cursor.go(action, tune.lines.len(), page) => {}
            Action::Find => app.overlay = Some(Overlay::Picker(finder(app))),
            Action::Less | Action::More | Action::Change | Action::Delete => {
                if let Some(line) = tune.line().cloned() {
                    app.edit_setting(&line, action);
                }
            }
            _ => GridView.act(app, action),
        }
    }

    fn click(&self, app: &mut App, at: Position) {
        let body = frame::areas(app).body;
        let (list, tune) = (draw::list_area(body), &mut app.views.tune);
        tune.grid_has_focus = self.grid_area(body).contains(at);
        if tune.grid_has_focus {
            GridView.click(app, at);
        } else if list.contains(at) {
            let line = tune.cursor.top + usize::from(at.y - list.y);
            let is_second_click = std::mem::replace(&mut tune.cursor.at, line) == line;
            if is_second_click
                || tune.line().is_some_and(|line| matches!(line.kind, Kind::Group { .. } | Kind::Entry { .. }))
            {
                self.act(app, Action::Change);
            }
        }
    }

    fn wheel(&self, app: &mut App, action: Action, at: Position) {
        if self.grid_area(frame::areas(app).body).contains(at) {
            return GridView.wheel(app, action, at);
        }
        let tune = &mut app.views.tune;
        tune.cursor.go(action, tune.lines.len(), 1);
    }

    /// An edit's effect must not be out of sight.
    fn rows_changed(&self, app: &mut App) {
        app.views.tune.decided = app.data.shown().map_or_default(decided);
        if !app.views.tune.grid_has_focus && app.row().is_some_and(|row| row.change().is_none()) {
            let changed = app
                .data
                .shown()
                .and_then(|Shown { table, selection, .. }| selection.iter().position(|id| table.has_changed(id)));
            app.views.grid.cursor.at = changed.unwrap_or(app.views.grid.cursor.at);
        }
    }

    /// The form's keys act on the draft, which is always up to date.
    fn is_behind(&self, app: &App) -> bool {
        app.views.tune.grid_has_focus && GridView.is_behind(app)
    }

    fn settle(&self, app: &mut App) {
        app.data.start_draft(&app.launch.options.assume);
        let sought = app.views.tune.sought.take().or_else(|| app.views.tune.line().map(|line| line.id.clone()));
        let inputs = Some((app.data.revision(), app.views.tune.open.clone()));
        if app.views.tune.built_from != inputs {
            app.views.tune.lines = build(app, &|id| app.views.tune.open.contains(id)).unwrap_or_default();
            app.views.tune.built_from = inputs;
        }
        let height = draw::list_area(frame::areas(app).body).height.into();
        let tune = &mut app.views.tune;
        let lines = &tune.lines;
        tune.cursor.at = lines.iter().position(|line| Some(&line.id) == sought.as_ref()).unwrap_or(tune.cursor.at);
        // What a group holds should show when it is opened at the foot of the form.
        let inside = lines
            .get(tune.cursor.at)
            .map_or(0, |group| lines[tune.cursor.at + 1..].iter().take_while(|line| line.depth > group.depth).count());
        tune.cursor.top = tune.cursor.top.max((tune.cursor.at + inside.min(4) + 1).saturating_sub(height));
        tune.cursor.settle(lines.len(), height);
        GridView.settle(app);
    }

    fn draw(&self, app: &App, screen: &mut Frame, area: Rect) {
        draw::form(app, screen, area);
        GridView.draw(app, screen, area);
    }

    fn grid_area(&self, body: Rect) -> Rect {
        draw::areas(body)[2]
    }
}

/// Every section's settings, those of its profiles and rules unless they are many, and whatever else is unfolded.
fn finder(app: &App) -> Picker {
    let count =
        |policy: &Policy| policy.agents.iter().count() + policy.environments.iter().count() + policy.rules.len();
    let has_few = app.data.policy().is_some_and(|file| count(&file.policy) <= MOST_SEARCHED);
    let tables = [PolicyKey::Agents, PolicyKey::Environments, PolicyKey::Rules].map(|key| form::id(&[Step::key(key)]));
    let is_open = |id: &str| match id.lines().count() {
        1 => true,
        2 if has_few && tables.iter().any(|table| id.starts_with(table)) => true,
        _ => app.views.tune.open.contains(id),
    };
    let lines = build(app, &is_open).unwrap_or_default();
    let rules = app.data.policy().map_or_default(|file| &file.policy.rules[..]);
    let name = |step: &Step| match step {
        Step::Index(at) if let Some(rule) = rules.get(*at) => rule.id.to_string(),
        _ => step.to_string(),
    };
    let item = |line: Setting| {
        let own_step = usize::from(!matches!(line.kind, Kind::Entry { .. } | Kind::Add(..)));
        let parents = line.path[..line.path.len() - own_step].to_vec();
        let detail = parents.iter().map(name).collect::<Vec<_>>().join(" › ");
        let go = deed(move |app| {
            app.views.tune.reveal(&line.path);
            app.views.tune.sought = Some(line.id.clone());
        });
        Item { label: line.label, detail, tag: String::new(), deed: go }
    };
    Picker::new("Find a setting", lines.into_iter().map(item).collect())
}
