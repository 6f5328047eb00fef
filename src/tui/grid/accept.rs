//! Writing a row's decision into its `expect`.

use anyhow::{Result, bail};

use crate::files::edit::scenarios;
use crate::files::emit;
use crate::table::{Row, Sort};
use crate::tui::app::App;

impl App {
    pub(super) fn accept(&mut self) {
        let Some(row) = self.may_write().then(|| self.row()).flatten() else { return };
        let result = accept(&row);
        // A row that is split off comes last of its matrix.
        let is_in_order = self.data.sort == Sort::File && self.data.query.is_empty();
        let split = row.scenario().filter(|_| is_in_order && result.is_ok() && row.passed() != Some(true));
        self.views.grid.cursor.at += split.map_or(0, |(scenario, at)| scenario.matrix.rows() - 1 - at);
        match result {
            Ok(done) if self.data.is_dirty() => {
                self.tell(format!("{done}, as the draft decides; Ctrl-S saves the draft"))
            }
            Ok(done) => self.tell(done),
            Err(error) => self.warn(format!("Not accepted: {error:#}")),
        }
    }
}

fn accept(row: &Row) -> Result<String> {
    let Some((scenario, at)) = row.scenario() else {
        bail!("a log holds no expectations; press i, then Ctrl-S, to make this a scenario")
    };
    if row.passed() == Some(true) {
        return Ok("This row already expects its decision".into());
    }
    if row.policy().judge(row.facts(), row.own_mode()).status != row.verdict().status {
        bail!("this decision is only a preview; press ! to leave it");
    }
    let places = scenario.matrix.axes.iter().zip(scenario.matrix.choices(at));
    let places: Vec<_> =
        places.map(|(axis, chosen)| (axis.choices.element_offset(chosen).unwrap_or(0), axis.choices.len())).collect();
    let expect = emit::expectation(row.verdict().status, row.code());
    scenarios::accept(&row.sheet().path, &scenario.name, &places, &expect)?;
    let was = row.expectation().map(|was| format!(", and no longer {was}")).unwrap_or_default();
    let split = if scenario.matrix.rows() > 1 { "; split off from its matrix" } else { "" };
    Ok(format!("Now expects {expect}{was}{split}"))
}
