//! Exchanging verdicts in a file that others edit too.

use super::{Ruling, TRAFFIC};
use crate::engine::{Subject, Word};
use crate::files::edit::scenarios::Changes;
use crate::files::edit::settings::names;
use crate::files::edit::{Step, Tree};
use crate::files::read::scenario::ScenarioKey;

/// A verdict as it was last seen in the file. Once another reviewer has changed it, it is theirs.
#[derive(PartialEq)]
pub struct Written {
    pub name: String,
    pub said: Option<Ruling>,
    pub note: Option<String>,
}

impl Written {
    fn of(scenario: &Tree) -> Self {
        let field = |key| scenario.field(key).map(|entry| &entry.value);
        let text = |key| Some(field(key)?.text().ok()?.to_owned());
        let said = names(field(ScenarioKey::Tags)).find_map(Ruling::parse);
        Self { name: text(ScenarioKey::Name).unwrap_or_default(), said, note: text(ScenarioKey::Note) }
    }
}

/// A new verdict laid over an old one, so that the name, tags and keys that a reviewer gave it stay.
pub fn revised(old: &Tree, new: &Tree) -> Tree {
    let field = |scenario: &Tree, key| scenario.field(key).map(|entry| entry.value.clone());
    let tags_of = |scenario| field(scenario, ScenarioKey::Tags).map_or_default(|tags| tags.items().to_vec());
    let is_ours = |tag: &Tree| tag.text().is_ok_and(|tag| Ruling::parse(tag).is_some() || tag.starts_with(TRAFFIC));
    let mut ours = tags_of(new).into_iter();
    let kept =
        Vec::from_iter(tags_of(old).into_iter().filter_map(|tag| if is_ours(&tag) { ours.next() } else { Some(tag) }));
    // A label starts with a fact, and may go out of date. Any other name is the reviewer's own.
    let is_label = Written::of(old).name.split(' ').next().and_then(Subject::parse).is_some();
    let keys = [ScenarioKey::Mode, ScenarioKey::Request, ScenarioKey::Expect, ScenarioKey::Note];
    let values = keys.into_iter().chain(is_label.then_some(ScenarioKey::Name)).map(|key| (key, field(new, key)));
    let values = values.chain([(ScenarioKey::Tags, Some(Tree::of_list(kept.into_iter().chain(ours))))]);
    values.fold(old.clone(), |verdict, (key, value)| verdict.with(&[Step::key(key)], value))
}

/// The verdicts of one group to take out of the file, and those to put in their place.
pub struct Swap {
    pub old: Vec<Written>,
    pub new: Vec<Tree>,
}

impl Swap {
    /// Gives the way back. `heir` makes the scenario that follows the first old one, from that and the first new.
    pub fn make(&self, file: &mut Changes, heir: fn(&Tree, &Tree) -> Tree) -> Self {
        let find = |old: &Written| file.get(&old.name).filter(|found| Written::of(found) == *old).cloned();
        let (names, removed): (Vec<_>, Vec<_>) =
            self.old.iter().filter_map(|old| Some((&*old.name, find(old)?))).unzip();
        names.iter().skip(1).for_each(|name| _ = file.put(Some(name), &[]));
        let mut new = self.new.clone();
        new.iter_mut().zip(removed.first()).for_each(|(new, old)| *new = heir(old, new));
        Self { old: file.put(names.first().copied(), &new).iter().map(Written::of).collect(), new: removed }
    }

    pub fn names(all: &[Self]) -> impl Iterator<Item = &str> {
        all.iter().flat_map(|swap| &swap.old).map(|old| &*old.name)
    }
}
