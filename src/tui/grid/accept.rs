//! Writing a row's decision into its `expect`, and taking that back.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::files::edit::scenarios::{self, Rewrite};
use crate::files::{PolicyFile, emit};
use crate::table::{Row, Sort};
use crate::tui::app::App;

pub struct Accepted {
    rewrite: Rewrite,
    name: String,
    /// Tells whether the draft has been edited since.
    policy: Arc<PolicyFile>,
}

impl App {
    pub(super) fn accept(&mut self) {
        let Some(row) = self.may_write().then(|| self.row()).flatten() else { return };
        if row.passed() == Some(true) {
            return self.tell("This row already expects its decision");
        }
        let (done, accepted) = match accept(&row) {
            Ok(result) => result,
            Err(error) => return self.warn(format!("Not accepted: {error:#}")),
        };
        // A row that is split off comes last of its matrix.
        let split = row.scenario().filter(|_| self.data.sort == Sort::File && self.data.query.is_empty());
        self.views.grid.cursor.at += split.map_or(0, |(scenario, at)| scenario.matrix.rows() - 1 - at);
        self.views.accepted.push(accepted);
        let more = if self.data.is_dirty() { ", as the draft decides; Ctrl-S saves the draft" } else { "; u undoes" };
        self.tell(done + more);
    }

    /// Takes back the last accept, unless the draft has a later edit. Returns whether there was one to try.
    pub fn undo_accept(&mut self, may_undo_draft: bool) -> bool {
        let is_latest = |it: &mut Accepted| self.data.policy().is_some_and(|now| Arc::ptr_eq(now, &it.policy));
        let Some(Accepted { rewrite, name, .. }) = self.views.accepted.pop_if(|it| !may_undo_draft || is_latest(it))
        else {
            return false;
        };
        match rewrite.undo() {
            Ok(()) => self.tell(format!("Undone: the accept of {name}")),
            Err(error) => self.warn(format!("The accept was not undone: {error:#}")),
        }
        self.catch_up();
        true
    }
}

fn accept(row: &Row) -> Result<(String, Accepted)> {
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
    let rewrite = scenarios::accept(&row.sheet().path, &scenario.name, &places, &expect)?;
    let was = row.expectation().map(|was| format!(", and no longer {was}")).unwrap_or_default();
    let split = if scenario.matrix.rows() > 1 { "; split off from its matrix" } else { "" };
    let accepted = Accepted { rewrite, name: row.name().into(), policy: row.lens().policy.clone() };
    Ok((format!("Now expects {expect}{was}{split}"), accepted))
}
