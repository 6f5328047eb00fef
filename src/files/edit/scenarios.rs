//! Edits to scenario files.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hashbrown::HashSet;

use super::{Step, Tree, brief, patch, read, save};
use crate::files::emit::{self, NewScenario};
use crate::files::read::scenario::{ScenarioKey, Suite, SuiteKey};
use crate::files::workspace::folder_of;
use crate::files::{Source, write};

/// A file's scenarios as trees: one list for each document.
pub struct Scenarios(pub Vec<Vec<Tree>>);

/// A file's text before and after a change.
pub struct Rewrite {
    before: Source,
    after: Source,
}

impl Rewrite {
    /// Puts the earlier text back, unless the file has changed again.
    pub fn undo(&self) -> Result<()> {
        let _lock = lock_folder(&self.after.path);
        ensure!(read(&self.after.path)?.text() == self.after.text(), "the file has been edited since");
        save(&self.after, self.before.text())
    }
}

pub fn name_of(scenario: &Tree) -> Option<&str> {
    scenario.field(ScenarioKey::Name)?.value.text().ok()
}

/// `name`, with a number after it if it is taken.
fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

impl Scenarios {
    /// The list that holds a scenario, and its place in it.
    pub fn find(&mut self, name: &str) -> Option<(&mut Vec<Tree>, usize)> {
        self.0
            .iter_mut()
            .find_map(|list| list.iter().position(|scenario| name_of(scenario) == Some(name)).map(|at| (list, at)))
    }

    fn names(&self) -> HashSet<String> {
        self.0.iter().flatten().filter_map(name_of).map(String::from).collect()
    }

    /// Adds scenarios at the end, and gives them back with the names that they got.
    pub fn add(&mut self, new: impl IntoIterator<Item = Tree>) -> Vec<Tree> {
        let mut taken = self.names();
        let named = |scenario: Tree| {
            let name = free_name(name_of(&scenario).unwrap_or_default(), &mut taken);
            scenario.with(&[Step::key(ScenarioKey::Name)], Some(Tree::of_text(&name)))
        };
        let new: Vec<_> = new.into_iter().map(named).collect();
        self.0.last_mut().into_iter().for_each(|list| list.extend_from_slice(&new));
        new
    }

    pub fn remove(&mut self, is_it: impl Fn(&Tree) -> bool) -> Vec<Tree> {
        self.0.iter_mut().flat_map(|list| list.extract_if(.., |scenario| is_it(scenario))).collect()
    }
}

/// Reads a file as it is now, changes its scenarios and writes it. A file that is missing starts as `blank`.
pub fn change<T>(path: &Path, blank: &str, change: impl FnOnce(&mut Scenarios) -> Result<T>) -> Result<T> {
    rewrite(path, blank, change).map(|(result, _)| result)
}

/// Keeps two workbenches from overwriting each other's change. Not every system can lock a folder, but `save` still
/// refuses to write over a change that it has not seen.
fn lock_folder(file: &Path) -> Option<File> {
    File::open(folder_of(file)).inspect(|folder| _ = folder.lock()).ok()
}

fn rewrite<T>(path: &Path, blank: &str, change: impl FnOnce(&mut Scenarios) -> Result<T>) -> Result<(T, Rewrite)> {
    let _lock = lock_folder(path);
    let exists = path.symlink_metadata().is_ok();
    let source = if exists { read(path)? } else { Source::new(path, blank) };
    let documents = source.documents().map_err(|mistakes| anyhow::anyhow!("{}: {mistakes}", path.display()))?;
    let documents: Vec<_> = documents.iter().map(|document| document.owned()).collect();
    let list_in = |document: &Tree| Vec::from_iter(document.entries().is_ok().then(|| Step::key(SuiteKey::Scenarios)));
    let lists = documents
        .iter()
        .map(|document| document.at(&list_in(document)).map_or(Vec::new(), |list| list.items().to_vec()));

    let mut scenarios = Scenarios(lists.collect());
    ensure!(!scenarios.0.is_empty(), "{} is empty; delete it, or write `scenarios: []` in it", path.display());
    let result = change(&mut scenarios)?;
    let wanted = documents
        .iter()
        .zip(scenarios.0)
        .map(|(document, list)| document.with(&list_in(document), Some(Tree::of_list(list))));
    let after = Source::new(path, patch(&source, &wanted.collect::<Vec<_>>())?);
    Suite::parse(&after).map_err(brief)?;
    if exists {
        save(&source, after.text())?;
    } else {
        write::atomically(path, |out| out.write_all(after.text().as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok((result, Rewrite { before: source, after }))
}

/// Adds a scenario at the end of a file, and gives the name that it got.
pub fn add(path: &Path, scenario: NewScenario) -> Result<String> {
    change(path, "title: What-ifs\nscenarios: []\n", |scenarios| {
        Ok(scenarios.add([emit::to_node(&scenario)]).iter().filter_map(name_of).collect())
    })
}

/// Sets what one row expects. A matrix is split around the row, so that its other rows expect what they did.
///
/// `row` holds the row's place on each axis, with the length that the axis is known to have.
pub fn accept(path: &Path, name: &str, row: &[(usize, usize)], expect: &str) -> Result<Rewrite> {
    let moved_on = || format!("{} has just changed on disk", path.display());
    rewrite(path, "", |scenarios| {
        let (list, at) = scenarios.find(name).with_context(moved_on)?;
        let mut rest = list[at].clone();
        let axes =
            rest.field(ScenarioKey::Matrix).and_then(|matrix| matrix.value.entries().ok()).unwrap_or_default().to_vec();
        ensure!(axes.iter().map(|axis| axis.value.items().len()).eq(row.iter().map(|(_, length)| *length)), moved_on());

        // Each part has the row's values on the axes before one, and every other value on that axis.
        let mut parts = Vec::new();
        for (axis, &(chosen, _)) in axes.iter().zip(row).filter(|(_, (_, length))| *length > 1) {
            let place = [Step::key(ScenarioKey::Matrix), Step::Named(axis.key.to_string())];
            parts.push(rest.with(&place, Some(axis.value.with(&[Step::Index(chosen)], None))));
            rest = rest.with(&place, Some(Tree::of_list([axis.value.items()[chosen].clone()])));
        }
        parts.push(rest.with(&[Step::key(ScenarioKey::Expect)], Some(Tree::of_text(expect))));

        list[at] = parts.remove(0);
        for (offset, part) in (1..).zip(parts) {
            let part = part
                .with(&[Step::key(ScenarioKey::Name)], Some(Tree::of_text(&free_name(name, &mut scenarios.names()))));
            let (list, at) = scenarios.find(name).with_context(moved_on)?;
            list.insert(at + offset, part);
        }
        Ok(())
    })
    .map(|((), rewrite)| rewrite)
}
