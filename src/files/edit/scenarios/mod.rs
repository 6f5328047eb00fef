//! Edits to scenario files.

mod changes;
mod fold;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

pub use changes::Changes;
use changes::{changed, name_of};

use super::rewrite::Fate;
use super::{Rewrite, Step, Tree, brief, create, lock_folder, read, save};
use crate::engine::{Status, Verdict, Word};
use crate::files::Source;
use crate::files::emit::{self, NewScenario};
use crate::files::read::expectation::ExpectKey;
use crate::files::read::outline::{Outline, TextHash};
use crate::files::read::scenario::{ScenarioKey, Suite};

/// Changes scenario files. One that it has seen in its present state need not be parsed whole.
#[derive(Default)]
pub struct Editor {
    pub loaded: Vec<Arc<Outline>>,
    /// The file that was last changed, after the change and before it.
    recent: Vec<Arc<Outline>>,
}

impl Editor {
    /// Reads a file as it is now, changes it and writes it. `change` is given the scenarios that have the `names`. A
    /// file that is missing starts as `blank`.
    pub fn change<'n, T>(
        &mut self,
        path: &Path,
        blank: Option<&str>,
        names: impl IntoIterator<Item = &'n str>,
        change: impl FnOnce(&mut Changes) -> Result<T>,
    ) -> Result<(T, Rewrite)> {
        let _lock = lock_folder(path);
        let blank = blank.filter(|_| path.symlink_metadata().is_err());
        let source = blank.map_or_else(|| read(path), |blank| Ok(Source::new(path, blank)))?;
        let before = match self.recent.iter().chain(&self.loaded).find(|outline| outline.is_of(&source)) {
            Some(known) => Arc::clone(known),
            None => Suite::parse(&source).map_err(brief)?.outline,
        };
        let (result, after) = changed(&before, &names.into_iter().map(TextHash::of).collect(), change)?;
        let rewrite = if blank.is_some() {
            create(&after.source, None)?;
            Rewrite::between(&Source::new(path, ""), &after.source, Fate::Made)
        } else {
            save(&source, after.source.text())?;
            Rewrite::between(&source, &after.source, Fate::Edited)
        };
        self.recent = vec![Arc::new(after), before];
        Ok((result, rewrite))
    }

    /// Adds a scenario at the end of a file, and gives the name that it got.
    pub fn add(&mut self, path: &Path, scenario: NewScenario) -> Result<(String, Rewrite)> {
        let add = |file: &mut Changes| Ok(file.put(None, &[emit::to_node(&scenario)]).iter().map(name_of).collect());
        self.change(path, Some("title: What-ifs\nscenarios: []\n"), [], add)
    }

    /// Sets what one row expects. A matrix is split around the row, so that its other rows expect what they did.
    ///
    /// `row` holds the row's place on each axis, with the length that the axis is known to have.
    pub fn accept(
        &mut self,
        path: &Path,
        name: &str,
        row: &[(usize, usize)],
        (verdict, code): (&Verdict, &str),
    ) -> Result<Rewrite> {
        let accept = |file: &mut Changes| {
            let parts = file.get(name).and_then(|scenario| split(scenario, row, expecting(scenario, verdict, code)));
            file.put(Some(name), &parts.with_context(|| format!("{} has just changed on disk", path.display()))?);
            Ok(())
        };
        self.change(path, None, [name], accept).map(|((), rewrite)| rewrite)
    }
}

/// The `expect` that a decision meets. One that is a map stays a map, so that its comments stay.
fn expecting(scenario: &Tree, verdict: &Verdict, code: &str) -> Tree {
    let Some(old) = scenario.at(&[Step::key(ScenarioKey::Expect)]).filter(|old| old.entries().is_ok()) else {
        return Tree::of_text(&emit::expectation(verdict.status, code));
    };
    let values = [
        (ExpectKey::Status, true, Some(Tree::of_text(verdict.status.text()))),
        (ExpectKey::Code, verdict.status != Status::Allowed, Some(Tree::of_text(code))),
        (ExpectKey::Admitted, false, Some(Tree::bare(verdict.status.admitted()))),
        (ExpectKey::Stage, false, Some(emit::to_node(&verdict.stage()))),
        (ExpectKey::Boundary, false, verdict.boundary().map(|side| Tree::of_text(side.text()))),
    ];
    let wanted = values.into_iter().filter(|(key, is_needed, _)| *is_needed || old.field(*key).is_some());
    wanted.fold(old.clone(), |expect, (key, _, value)| expect.with(&[Step::key(key)], value))
}

/// A scenario in parts, of which the last is one row with a new expectation. `None` if it has no such row.
fn split(scenario: &Tree, row: &[(usize, usize)], expect: Tree) -> Option<Vec<Tree>> {
    let axes = scenario.field(ScenarioKey::Matrix).and_then(|matrix| matrix.value.entries().ok()).unwrap_or_default();
    if !axes.iter().map(|axis| axis.value.items().len()).eq(row.iter().map(|(_, length)| *length)) {
        return None;
    }
    // Each part has the row's values on the axes before one, and every other value on that axis.
    let (mut parts, mut rest) = (Vec::new(), scenario.clone());
    for (axis, &(chosen, _)) in axes.iter().zip(row).filter(|(_, (_, length))| *length > 1) {
        let place = [Step::key(ScenarioKey::Matrix), Step::Named(axis.key.to_string())];
        parts.push(rest.with(&place, Some(axis.value.with(&[Step::Index(chosen)], None))));
        rest = rest.with(&place, Some(Tree::of_list([axis.value.items()[chosen].clone()])));
    }
    parts.push(rest.with(&[Step::key(ScenarioKey::Expect)], Some(expect)));
    Some(parts)
}
