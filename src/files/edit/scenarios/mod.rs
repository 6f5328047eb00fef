//! Edits to scenario files.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use hashbrown::{HashMap, HashSet};

use super::fold::Folded;
use super::{Rewrite, Step, Tree, brief, lock_folder, patch, read, save};
use crate::files::emit::{self, NewScenario};
use crate::files::read::outline::{Outline, TextHash};
use crate::files::read::scenario::{ScenarioKey, Suite, SuiteKey};
use crate::files::syntax::MAX_FILE_BYTES;
use crate::files::{Source, write};

/// Some of a file's scenarios as trees.
pub struct Scenarios {
    /// One for each document.
    lists: Vec<Vec<Tree>>,
    /// The names in the whole file.
    taken: HashSet<TextHash>,
}

fn name_of(scenario: &Tree) -> &str {
    scenario.field(ScenarioKey::Name).and_then(|name| name.value.text().ok()).unwrap_or_default()
}

impl Scenarios {
    /// The list that holds a scenario, and its place in it.
    fn find(&mut self, name: &str) -> Option<(&mut Vec<Tree>, usize)> {
        let place = |list: &Vec<Tree>| list.iter().position(|scenario| name_of(scenario) == name);
        self.lists.iter_mut().find_map(|list| place(list).map(|at| (list, at)))
    }

    /// The scenario, with a number after its name if that is taken.
    fn named_apart(&mut self, scenario: &Tree) -> Tree {
        let name = name_of(scenario);
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
        let free = names.find(|name| self.taken.insert(TextHash::of(name))).unwrap_or_default();
        scenario.with(&[Step::key(ScenarioKey::Name)], Some(Tree::of_text(&free)))
    }

    /// Takes out the old scenarios and puts in the `new`, each in the place of an old one of its name or else at the
    /// end. Gives the old ones, and the new with the names that they got.
    pub fn replace(&mut self, is_old: impl Fn(&Tree) -> bool, new: &[Tree]) -> (Vec<Tree>, Vec<Tree>) {
        let old: Vec<_> = self.lists.iter().flatten().filter(|scenario| is_old(scenario)).cloned().collect();
        old.iter().for_each(|scenario| _ = self.taken.remove(&TextHash::of(name_of(scenario))));
        let new: Vec<_> = new.iter().map(|scenario| self.named_apart(scenario)).collect();
        let mut unplaced: HashMap<_, _> = new.iter().map(|scenario| (name_of(scenario), scenario)).collect();
        for list in &mut self.lists {
            let heir = |own: Tree| if is_old(&own) { unplaced.remove(name_of(&own)).cloned() } else { Some(own) };
            *list = list.drain(..).filter_map(heir).collect();
        }
        let rest =
            new.iter().filter_map(move |scenario| unplaced.remove(name_of(scenario))).cloned().collect::<Vec<_>>();
        self.lists.last_mut().into_iter().for_each(|list| list.extend_from_slice(&rest));
        (old, new)
    }
}

/// Changes scenario files. One that is still as it was loaded, or as it was last written, need not be parsed whole.
#[derive(Default)]
pub struct Editor {
    pub loaded: Vec<Arc<Suite>>,
    written: Option<Outline>,
}

impl Editor {
    /// Reads a file as it is now, changes it and writes it. `change` may add scenarios, and touch those that have the
    /// `names`. A file that is missing starts as `blank`.
    pub fn change<'n, T>(
        &mut self,
        (path, blank): (&Path, Option<&str>),
        names: impl IntoIterator<Item = &'n str>,
        change: impl FnOnce(&mut Scenarios) -> Result<T>,
    ) -> Result<(T, Rewrite)> {
        let _lock = lock_folder(path);
        let blank = blank.filter(|_| path.symlink_metadata().is_err());
        let before = blank.map_or_else(|| read(path), |blank| Ok(Source::new(path, blank)))?;
        let mut known = self.written.iter().chain(self.loaded.iter().map(|suite| &suite.outline));
        let whole = match known.find(|outline| outline.is_of(&before)) {
            Some(outline) => outline,
            None => &Suite::parse(&before).map_err(brief)?.outline,
        };
        let (result, after) = changed(whole, &names.into_iter().map(TextHash::of).collect(), change)?;
        let text = after.source.text();
        ensure!(text.len() <= MAX_FILE_BYTES, "that would take {} past the limit of 64 MiB", path.display());
        match blank {
            None => save(&before, text)?,
            Some(_) => write::atomically(path, |out| out.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?,
        }
        let rewrite = Rewrite::between(&before, &after.source);
        self.written = Some(after);
        Ok((result, rewrite))
    }

    /// Adds a scenario at the end of a file, and gives the name that it got.
    pub fn add(&mut self, path: &Path, scenario: NewScenario) -> Result<String> {
        let add = |scenarios: &mut Scenarios| Ok(scenarios.replace(|_| false, &[emit::to_node(&scenario)]).1);
        let (added, _) = self.change((path, Some("title: What-ifs\nscenarios: []\n")), [], add)?;
        Ok(added.iter().map(name_of).collect())
    }

    /// Sets what one row expects. A matrix is split around the row, so that its other rows expect what they did.
    ///
    /// `row` holds the row's place on each axis, with the length that the axis is known to have.
    pub fn accept(&mut self, path: &Path, name: &str, row: &[(usize, usize)], expect: &str) -> Result<Rewrite> {
        let moved_on = || format!("{} has just changed on disk", path.display());
        let accept = |scenarios: &mut Scenarios| {
            let parts = scenarios.find(name).and_then(|(list, at)| split(&list[at], row, expect));
            let mut parts = parts.with_context(moved_on)?;
            parts.iter_mut().skip(1).for_each(|part| *part = scenarios.named_apart(part));
            scenarios.find(name).map(|(list, at)| drop(list.splice(at..=at, parts))).with_context(moved_on)
        };
        self.change((path, None), [name], accept).map(|((), rewrite)| rewrite)
    }
}

/// What a file would be after a change that touches only the scenarios with these names.
pub(super) fn changed<T>(
    whole: &Outline,
    names: &HashSet<TextHash>,
    change: impl FnOnce(&mut Scenarios) -> Result<T>,
) -> Result<(T, Outline)> {
    let folded = Folded::around(whole, names);
    let parsed = folded.source.parse().map_err(|mistakes| anyhow!("{}: {mistakes}", whole.source.path.display()))?;
    let documents: Vec<_> = parsed.documents.into_iter().map(|document| document.owned()).collect();
    let list_in = |document: &Tree| Vec::from_iter(document.entries().is_ok().then(|| Step::key(SuiteKey::Scenarios)));
    let list_of = |document: &Tree| document.at(&list_in(document)).map_or(Vec::new(), |list| list.items().to_vec());

    let taken = whole.items.iter().map(|item| item.name).collect();
    let mut scenarios = Scenarios { lists: documents.iter().map(list_of).collect(), taken };
    let result = change(&mut scenarios)?;
    let with_list = |(document, list): (&Tree, _)| document.with(&list_in(document), Some(Tree::of_list(list)));
    let wanted: Vec<_> = documents.iter().zip(scenarios.lists).map(with_list).collect();
    let edited = patch(&folded.source, &wanted, |text, parsed| Suite::of_parsed(text, Ok(parsed)))?;
    let edited = edited.map_err(|found| anyhow!(found.0.first().map(|it| it.reason()).unwrap_or_default()))?;
    Ok((result, folded.unfold(&edited.outline)?))
}

/// A scenario in parts, of which the last is one row with a new expectation. `None` if it has no such row.
fn split(scenario: &Tree, row: &[(usize, usize)], expect: &str) -> Option<Vec<Tree>> {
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
    parts.push(rest.with(&[Step::key(ScenarioKey::Expect)], Some(Tree::of_text(expect))));
    Some(parts)
}

#[cfg(test)]
mod tests;
