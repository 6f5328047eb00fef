//! Writing a row's decision into its `expect`.

use anyhow::{Context, Result, bail};

use crate::files::edit::Rewrite;
use crate::files::edit::scenarios::Editor;
use crate::files::emit;
use crate::table::{Row, Sort};
use crate::tui::app::App;

impl App {
    pub(super) fn accept(&mut self) {
        match self.may_write().then(|| self.row()).flatten() {
            Some(row) if row.passed() == Some(true) => self.tell("This row already expects its decision"),
            Some(row) if row.scenario().is_none() => {
                self.warn("Not accepted: a log holds no expectations; press i, then Ctrl-S, to make this a scenario")
            }
            Some(row) => self.announce_write(&row.sheet().path.clone(), Self::write_accept),
            None => {}
        }
    }

    fn write_accept(&mut self) {
        let Some(row) = self.data.shown().and_then(|shown| shown.row(self.views.grid.cursor.at)) else { return };
        let (done, rewrite) = match accept(&row, &mut self.editor) {
            Ok(result) => result,
            Err(error) => return self.warn(format!("Not accepted: {error:#}")),
        };
        // A row that is split off comes last of its matrix.
        let split = row.scenario().filter(|_| self.data.sort == Sort::File && self.data.query.is_empty());
        let moved = split.map_or(0, |(scenario, at)| scenario.matrix.rows() - 1 - at);
        self.wrote(format!("the accept of {}", row.name()), rewrite);
        self.views.grid.cursor.at += moved;
        let draft = if self.data.is_dirty() { ", as the unsaved draft decides" } else { "" };
        self.tell(format!("{done}{draft}; u undoes"));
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
    let rewrite = editor.accept(&row.sheet().path, &scenario.name, &places, (&row.verdict(), row.code()))?;
    let was = row.expectation().map_or_default(|was| format!(", and no longer {was}"));
    let split = if scenario.matrix.rows() > 1 { "; split off from its matrix" } else { "" };
    Ok((format!("Now expects {expect}{was}{split}"), rewrite))
}
