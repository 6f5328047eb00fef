//! Changing some scenarios of a file, by name.

use anyhow::{Result, anyhow, ensure};
use hashbrown::{HashMap, HashSet};

use super::fold::Folded;
use crate::files::edit::{Comments, Step, Tree, patch};
use crate::files::read::outline::{Outline, TextHash};
use crate::files::read::scenario::{MAX_ROWS, ScenarioKey, Suite, SuiteKey};
use crate::files::syntax::MAX_FILE_BYTES;

/// What is to become of a file's scenarios.
pub struct Changes {
    /// For each scenario that may be touched, those that will stand in its place.
    places: HashMap<TextHash, Vec<Tree>>,
    /// These go at the end.
    added: Vec<Tree>,
    /// The names in the whole file, before and after.
    taken: HashSet<TextHash>,
}

pub fn name_of(scenario: &Tree) -> &str {
    scenario.field(ScenarioKey::Name).and_then(|name| name.value.text().ok()).unwrap_or_default()
}

impl Changes {
    /// One of the scenarios that were asked for, if the file has it.
    pub fn get(&self, name: &str) -> Option<&Tree> {
        self.places.get(&TextHash::of(name))?.first()
    }

    /// Puts scenarios in the place of an `old` one or, with none, at the end. Gives them as they will be written: with
    /// a number after a name that is taken. The first keeps the number that the old one had.
    pub fn put(&mut self, old: Option<&str>, new: &[Tree]) -> &[Tree] {
        let place = old.and_then(|old| self.places.get_mut(&TextHash::of(old)));
        let mut vacant = old.filter(|_| place.is_some());
        let named = |scenario: &Tree| {
            let name = name_of(scenario);
            let is_its_own = |old: &&str| {
                *old == name
                    || old.rsplit_once(' ').is_some_and(|(stem, end)| stem == name && end.parse::<u32>().is_ok())
            };
            let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
            let own = vacant.take().filter(is_its_own).map(String::from);
            match own.or_else(|| names.find(|name| self.taken.insert(TextHash::of(name)))) {
                Some(free) if free != name => {
                    scenario.with(&[Step::key(ScenarioKey::Name)], Some(Tree::of_text(&free)))
                }
                _ => scenario.clone(),
            }
        };
        let named: Vec<_> = new.iter().map(named).collect();
        let list = place.map_or(&mut self.added, |place| {
            place.clear();
            place
        });
        list.extend(named);
        &list[list.len() - new.len()..]
    }
}

/// What a file would be after a change that may touch the scenarios with these names.
pub fn changed<T>(
    whole: &Outline,
    names: &HashSet<TextHash>,
    change: impl FnOnce(&mut Changes) -> Result<T>,
) -> Result<(T, Outline)> {
    let (folded, path) = (Folded::around(whole, names), whole.source.path.display());
    let parsed = folded.source.parse().map_err(|mistakes| anyhow!("{path}: {mistakes}"))?;
    let documents: Vec<_> = parsed.documents.into_iter().map(|document| document.owned()).collect();
    let list_in = |document: &Tree| Vec::from_iter(document.entries().is_ok().then(|| Step::key(SuiteKey::Scenarios)));
    let list_of = |document: &Tree| document.at(&list_in(document)).map_or_default(|list| list.items().to_vec());
    let hash = |scenario: &Tree| TextHash::of(name_of(scenario));

    let places = documents.iter().flat_map(list_of).map(|scenario| (hash(&scenario), vec![scenario]));
    let places = places.filter(|(name, _)| names.contains(name)).collect();
    let mut changes = Changes { places, added: Vec::new(), taken: whole.items.iter().map(|item| item.name).collect() };
    let result = change(&mut changes)?;
    let wanted = documents.iter().zip(1..).map(|(document, number)| {
        let heirs = |own: Tree| changes.places.remove(&hash(&own)).unwrap_or_else(|| vec![own]);
        let added = changes.added.iter().filter(|_| number == documents.len()).cloned();
        document
            .with(&list_in(document), Some(Tree::of_list(list_of(document).into_iter().flat_map(heirs).chain(added))))
    });

    let (edited, _) = patch(&folded.source, &Vec::from_iter(wanted), Comments::Stay, |text, parsed| {
        Suite::of_parsed(text, Ok(parsed))
    })?;
    // Its place would be in the folded text.
    let edited = edited.map_err(|found| anyhow!(found.0.first().map_or_default(|it| it.reason())))?;
    let after = folded.unfold(&edited.outline)?;
    let rows: usize = after.items.iter().map(|item| item.weight).sum();
    ensure!(rows <= MAX_ROWS && after.source.text().len() <= MAX_FILE_BYTES, "{path} is as large as a file may be");
    Ok((result, after))
}
