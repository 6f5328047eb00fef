//! Writing a row's decision into its `expect`, and taking that back.

use anyhow::{Result, bail};

use crate::files::edit::Rewrite;
use crate::files::edit::draft::Draft;
use crate::files::edit::scenarios::Editor;
use crate::files::emit;
use crate::table::{Row, Sort};
use crate::tui::app::App;

pub struct Accepted {
    rewrite: Rewrite,
    name: String,
    cursor: usize,
    /// Those of the draft that came before it.
    edits: usize,
}

impl App {
    pub(super) fn accept(&mut self) {
        let Some(row) = self.may_write().then(|| self.data.shown()?.row(self.views.grid.cursor.at)).flatten() else {
            return;
        };
        if row.passed() == Some(true) {
            return self.tell("This row already expects its decision");
        }
        let (done, rewrite) = match accept(&row, &mut self.editor) {
            Ok(result) => result,
            Err(error) => return self.warn(format!("Not accepted: {error:#}")),
        };
        let (name, cursor, edits) = (row.name().into(), self.views.grid.cursor.at, self.draft_edits());
        // A row that is split off comes last of its matrix.
        let split = row.scenario().filter(|_| self.data.sort == Sort::File && self.data.query.is_empty());
        self.views.grid.cursor.at += split.map_or(0, |(scenario, at)| scenario.matrix.rows() - 1 - at);
        self.views.accepted.push(Accepted { rewrite, name, cursor, edits });
        let draft = if self.data.is_dirty() { ", as the unsaved draft decides" } else { "" };
        self.tell(format!("{done}{draft}; u undoes"));
    }

    fn draft_edits(&self) -> usize {
        self.data.draft().map_or(0, Draft::edits)
    }

    /// Takes back the last accept, unless the draft has a later edit. Returns whether there was one to try.
    pub fn undo_accept(&mut self) -> bool {
        let edits = self.draft_edits();
        let Some(last) = self.views.accepted.pop_if(|last| last.edits >= edits) else { return false };
        match last.rewrite.undo() {
            Ok(()) => {
                self.views.grid.cursor.at = last.cursor;
                self.tell(format!("Undone: the accept of {}", last.name));
            }
            Err(error) => self.warn(format!("The accept was not undone: {error:#}")),
        }
        self.catch_up();
        true
    }
}

fn accept(row: &Row, editor: &mut Editor) -> Result<(String, Rewrite)> {
    let Some((scenario, at)) = row.scenario() else {
        bail!("a log holds no expectations; press i, then Ctrl-S, to make this a scenario")
    };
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
