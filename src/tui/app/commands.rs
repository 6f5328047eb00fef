//! What the actions do that belong to no one view.

use std::path::PathBuf;

use super::{App, Effect};
use crate::engine::Word;
use crate::files::emit::{self, NewScenario};
use crate::files::watch::Wake;
use crate::files::workspace::{self, Kind, Workspace};
use crate::files::{PolicyFile, log};
use crate::table::{Row, Sort};
use crate::tui::action::Action;
use crate::tui::overlay::{Dialog, Item, Overlay, Picker, deed};
use crate::tui::present::Present;
use crate::tui::tune::LEAVING;

impl App {
    pub fn act(&mut self, action: Action) {
        match action {
            // A second Ctrl-C does not ask again.
            Action::Quit if matches!(&self.overlay, Some(Overlay::Dialog(dialog)) if dialog.title == LEAVING) => {
                self.effects.push(Effect::Quit)
            }
            Action::Quit
                if self.last_key == Some('q') && self.views.present.as_ref().is_some_and(Present::has_score) =>
            {
                let dialog = Dialog::saying("Quit during the quiz?", "The score is lost.".into());
                self.overlay =
                    Some(Overlay::Dialog(dialog.on(&["y", "Enter"], "quit", deed(|app| app.act(Action::Quit)))));
            }
            Action::Quit => self.leave_draft(deed(|app| app.effects.push(Effect::Quit))),
            // In a quiz, a stray digit must not show the grid and with it every answer.
            Action::Grid | Action::Tune | Action::Review | Action::Map | Action::Findings
                if self.views.present.as_ref().is_some_and(Present::is_quiz) => {}
            Action::Grid | Action::Tune | Action::Review | Action::Map | Action::Findings => self.switch_to(action),
            Action::Present if self.views.present.is_none() => self.start_presenting(),
            Action::Save => self.save_draft(None),
            Action::Undo | Action::Redo => self.travel(action),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Reload => self.effects.push(Effect::Load(Wake::Reload)),
            Action::Help => self.overlay = Some(Overlay::help(self.scopes())),
            Action::Filter => self.overlay = Some(Overlay::filter(&self.data.query)),
            Action::Commands => self.overlay = Some(Overlay::Picker(self.command_picker())),
            Action::Workspace => self.after_telling("Looking for workspaces…".into(), |app| {
                app.overlay = Some(Overlay::Picker(app.workspace_picker()));
            }),
            Action::Sort => self.data.set_sort(Sort::ALL[(self.data.sort.index() + 1) % Sort::ALL.len()]),
            Action::Baseline => {
                self.data.reset_baseline();
                self.tell("Changes are now marked against the present policy");
            }
            Action::Enforce => {
                self.data.set_enforce(!self.data.enforce);
                if self.data.enforce && self.data.policy().is_some_and(|file| !file.policy.has_dry_run()) {
                    self.tell("Nothing in this policy is in DryRun, so enforcing changes nothing");
                }
            }
            Action::Edit => {
                self.edit(self.broken_place().or_else(|| self.row().map(|row| (row.sheet().path.clone(), row.line()))))
            }
            Action::EditPolicy => self.edit(self.deciding_place()),
            Action::Copy => self.copy(),
            _ => self.view().act(self, action),
        }
    }

    fn broken_place(&self) -> Option<(PathBuf, u64)> {
        let problem = self.data.snapshot.as_ref()?.problems.iter().find(|problem| problem.path.is_file())?;
        Some((problem.path.clone(), problem.position.map_or(1, |(line, _)| line)))
    }

    fn deciding_place(&self) -> Option<(PathBuf, u64)> {
        let line = self.row().and_then(|row| row.lens().policy.line(row.verdict().setting?));
        Some((self.workspace.policy().ok()?, line.unwrap_or(1)))
    }

    /// Whether files may be changed. If not, says why.
    pub fn may_write(&mut self) -> bool {
        let why_not = match (&self.views.present, &self.launch.examples) {
            (Some(_), _) => "Presenting writes no file",
            (_, Some(_)) => "The built-in examples are read-only; quit and run `gatelab init` to start your own",
            _ if self.is_behind() => "The rows are still being worked out",
            _ => return true,
        };
        self.warn(why_not);
        false
    }

    pub fn edit(&mut self, place: Option<(PathBuf, u64)>) {
        match place {
            _ if !self.may_write() => {}
            Some((path, _)) if log::is_gzipped(&path) => self.warn("A compressed log cannot be edited"),
            Some((path, line)) => self.effects.push(Effect::Edit(path, line)),
            None => self.warn("There is nothing to edit"),
        }
    }

    fn copy(&mut self) {
        match self
            .row()
            .filter(|row| row.problem().is_none())
            .map(|row| emit::item_lines(&emit::to_node(&as_scenario(&row))).join("\n") + "\n")
        {
            Some(text) => {
                self.effects.push(Effect::Copy(text));
                self.tell("Copied as a scenario, if your terminal allows it (OSC 52)");
            }
            None => self.warn("There is no request to copy"),
        }
    }

    fn command_picker(&self) -> Picker {
        let bindings = self.scopes().iter().flat_map(|scope| scope.bindings()).filter(|b| b.action != Action::Commands);
        let mut bindings: Vec<_> = bindings.collect();
        bindings.sort_by_key(|binding| binding.action <= Action::Back);
        let items = bindings
            .into_iter()
            .map(|binding| Item {
                label: binding.action.text().into(),
                detail: binding.action.about().into(),
                tag: binding.keys.join(" "),
                deed: deed(move |app| app.act(binding.action)),
            })
            .collect();
        Picker::new("Commands", items)
    }

    fn workspace_picker(&self) -> Picker {
        let chosen = self.launch.workspaces.first().and_then(|first| first.chosen_policy.as_deref());
        let found = workspace::discover(&self.launch.paths, chosen).unwrap_or_else(|_| self.launch.workspaces.clone());
        let with_alternatives = found.into_iter().flat_map(|workspace| {
            let alternatives = workspace.list().files.into_iter().filter(|(_, kind)| *kind == Kind::AlternativePolicy);
            let alternatives: Vec<_> =
                alternatives.map(|(path, _)| Workspace { chosen_policy: Some(path), ..workspace.clone() }).collect();
            [workspace].into_iter().chain(alternatives)
        });
        let item = |workspace: Workspace| {
            let path = workspace.chosen_policy.as_ref().unwrap_or(&workspace.root);
            let name = match self
                .data
                .snapshot
                .as_ref()
                .filter(|_| workspace == self.workspace)
                .and_then(|it| it.policy.as_ref())
            {
                Some(open) => open.policy.name.clone(),
                None => workspace.policy().ok().and_then(|path| PolicyFile::read(&path).ok()?.policy.name),
            };
            let label = match self.launch.examples.as_ref().and_then(|examples| path.strip_prefix(examples).ok()) {
                Some(inside) => format!("examples/{}", inside.display()),
                None => path.display().to_string(),
            };
            let tag = if workspace == self.workspace { "open" } else { "" }.into();
            let (is_open, open) = (workspace == self.workspace, deed(move |app| app.open(workspace.clone())));
            let switch = deed(move |app| {
                if !is_open {
                    app.leave_draft(open.clone())
                }
            });
            Item { label, detail: name.unwrap_or_default(), tag, deed: switch }
        };
        Picker::new("Workspaces", with_alternatives.map(item).collect())
    }
}

/// A scenario that expects what the row gets.
fn as_scenario(row: &Row) -> NewScenario {
    let expect = emit::expectation(row.verdict().status, row.code());
    NewScenario { name: row.name().into(), mode: row.as_if(), request: row.request(), expect }
}
