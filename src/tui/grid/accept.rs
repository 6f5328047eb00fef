//! Writing a row's decision into its `expect`, and taking that back.

use anyhow::{Context, Result, bail};

use crate::files::edit::Rewrite;
use crate::files::edit::draft::Draft;
use crate::files::edit::scenarios::Editor;
use crate::files::emit;
use crate::table::{Row, Sort};
use crate::tui::action::Action;
use crate::tui::app::{App, Views};

/// Those that can be undone, and those that can be redone. The next of each is last.
#[derive(Default)]
pub struct Accepts {
    done: Vec<Accepted>,
    undone: Vec<Accepted>,
}

struct Accepted {
    rewrite: Rewrite,
    name: String,
    /// Where it was on the other side of the rewrite.
    cursor: usize,
    /// Those of the draft that came before it.
    edits: usize,
}

impl App {
    pub(super) fn accept(&mut self) {
        match self.may_write().then(|| self.row()).flatten() {
            Some(row) if row.passed() == Some(true) => self.tell("This row already expects its decision"),
            Some(row) if row.scenario().is_none() => {
                self.warn("Not accepted: a log holds no expectations; press i, then Ctrl-S, to make this a scenario")
            }
            Some(row) => self.write(&row.sheet().path.clone(), Self::write_accept),
            None => {}
        }
    }

    fn write_accept(&mut self) {
        let Some(row) = self.data.shown().and_then(|shown| shown.row(self.views.grid.cursor.at)) else { return };
        let (done, rewrite) = match accept(&row, &mut self.editor) {
            Ok(result) => result,
            Err(error) => return self.warn(format!("Not accepted: {error:#}")),
        };
        let (name, cursor, edits) = (row.name().into(), self.views.grid.cursor.at, self.draft_edits());
        // A row that is split off comes last of its matrix.
        let split = row.scenario().filter(|_| self.data.sort == Sort::File && self.data.query.is_empty());
        self.views.grid.cursor.at += split.map_or(0, |(scenario, at)| scenario.matrix.rows() - 1 - at);
        self.views.accepts.done.push(Accepted { rewrite, name, cursor, edits });
        self.views.accepts.undone.clear();
        let draft = if self.data.is_dirty() { ", as the unsaved draft decides" } else { "" };
        self.tell(format!("{done}{draft}; u undoes"));
    }

    fn draft_edits(&self) -> usize {
        self.data.draft().map_or(0, Draft::edits)
    }

    /// Undoes or redoes an accept, unless an edit to the draft comes first. Returns whether there was one to try.
    pub fn travel_accepts(&mut self, action: Action) -> bool {
        let (edits, Accepts { done, undone }, is_undo) =
            (self.draft_edits(), &mut self.views.accepts, action == Action::Undo);
        let next = if is_undo { done.pop_if(|it| it.edits >= edits) } else { undone.pop_if(|it| it.edits == edits) };
        let Some(next) = next else { return false };
        let (told, done) = if is_undo { ("Undone", "undone") } else { ("Redone", "redone") };
        let path = next.rewrite.path().to_owned();
        self.write(&path, move |app| {
            match next.rewrite.undo() {
                Ok(rewrite) => {
                    app.tell(format!("{told}: the accept of {}", next.name));
                    let Views { accepts, grid, .. } = &mut app.views;
                    let cursor = std::mem::replace(&mut grid.cursor.at, next.cursor);
                    let list = if is_undo { &mut accepts.undone } else { &mut accepts.done };
                    list.push(Accepted { rewrite, cursor, ..next });
                }
                Err(error) => app.warn(format!("The accept was not {done}: {error:#}")),
            }
            app.catch_up();
        });
        true
    }
}

fn accept(row: &Row, editor: &mut Editor) -> Result<(String, Rewrite)> {
    let (scenario, at) = row.scenario().context("it is no scenario")?;
    if row.policy().judge(row.facts(), row.own_mode()).status != row.verdict().status {
        bail!("this decision is only a preview; press ! to leave it");
    }
    let places = scenario.matrix.axes.iter().zip(scenario.matrix.choices(at));
    let places: Vec<_> =
        places.map(|(axis, chosen)| (axis.choices.element_offset(chosen).unwrap_or(0), axis.choices.len())).collect();
    let expect = emit::expectation(row.verdict().status, row.code());
    let rewrite = editor.accept(&row.sheet().path, &scenario.name, &places, (row.verdict(), row.code()))?;
    let was = row.expectation().map_or_default(|was| format!(", and no longer {was}"));
    let split = if scenario.matrix.rows() > 1 { "; split off from its matrix" } else { "" };
    Ok((format!("Now expects {expect}{was}{split}"), rewrite))
}
