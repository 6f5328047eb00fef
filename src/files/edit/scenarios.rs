//! Edits to scenario files.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hashbrown::HashSet;
use sha2::digest::Output;
use sha2::{Digest, Sha256};

use super::{Step, Tree, brief, patch, read, save};
use crate::files::emit::{self, NewScenario};
use crate::files::read::scenario::{ScenarioKey, Suite, SuiteKey};
use crate::files::workspace::folder_of;
use crate::files::{Source, write};

/// A file's scenarios as trees: one list for each document.
pub struct Scenarios(pub Vec<Vec<Tree>>);

/// The way back from a change to a file. Each accept keeps one, so it holds only the text that was replaced.
pub struct Rewrite {
    path: PathBuf,
    /// Of the text that the change left.
    digest: Output<Sha256>,
    written: Range<usize>,
    replaced: String,
}

impl Rewrite {
    fn between([before, after]: &[Source; 2]) -> Self {
        let (old, new) = (before.text(), after.text());
        let start = shared_bytes(old.chars(), new.chars());
        let end = shared_bytes(old[start..].chars().rev(), new[start..].chars().rev());
        let (written, replaced) = (start..new.len() - end, old[start..old.len() - end].into());
        Self { path: after.path.clone(), digest: Sha256::digest(new), written, replaced }
    }

    /// Puts the earlier text back, unless the file has changed again.
    pub fn undo(&self) -> Result<()> {
        let _lock = lock_folder(&self.path);
        let now = read(&self.path)?;
        ensure!(Sha256::digest(now.text()) == self.digest, "the file has been edited since");
        let mut earlier = now.text().to_owned();
        earlier.replace_range(self.written.clone(), &self.replaced);
        save(&now, &earlier)
    }
}

fn shared_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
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

/// Also gives the text before and after.
fn rewrite<T>(path: &Path, blank: &str, change: impl FnOnce(&mut Scenarios) -> Result<T>) -> Result<(T, [Source; 2])> {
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
    let after = patch(&source, &wanted.collect::<Vec<_>>(), |after, _| after.clone())?;
    Suite::parse(&after).map_err(brief)?;
    if exists {
        save(&source, after.text())?;
    } else {
        write::atomically(path, |out| out.write_all(after.text().as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok((result, [source, after]))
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
    .map(|((), texts)| Rewrite::between(&texts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewrite_keeps_only_what_differs_and_leads_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.yaml");
        for (before, after, replaced) in [("aéz", "aèz", "é"), ("aa", "aaa", ""), ("aaa", "aa", "a"), ("a", "a", "")]
        {
            std::fs::write(&path, after).unwrap();
            let rewrite = Rewrite::between(&[before, after].map(|text| Source::new(&path, text)));
            rewrite.undo().unwrap();
            assert_eq!((&*rewrite.replaced, &*std::fs::read_to_string(&path).unwrap()), (replaced, before));
        }
    }
}
