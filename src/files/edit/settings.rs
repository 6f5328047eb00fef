//! Where a policy's settings stand in its tree, and edits to them that change as little as they can.

use super::{Step, Tree};
use crate::engine::{EnvironmentGateKey, Name, Policy, PolicyKey, Setting, same_word};

/// `None` for a profile that a request brought.
pub fn path_of(setting: Setting, policy: &Policy) -> Option<Vec<Step>> {
    let named = |name: Option<&Name>| name.map(|name| Step::Named(name.as_str().into()));
    let environment_gate = Step::key(PolicyKey::EnvironmentAdmission);
    Some(match setting {
        Setting::Trust(key) => vec![Step::key(PolicyKey::TrustAdmission), Step::key(key)],
        Setting::Agent(at, key) => vec![Step::key(PolicyKey::Agents), named(policy.agents.key(at))?, Step::key(key)],
        Setting::EnvironmentGate(key) => vec![environment_gate, Step::key(key)],
        Setting::Boundary(at, side) => {
            let effect = named(policy.environment.as_ref()?.boundaries.key(at))?;
            vec![environment_gate, Step::key(EnvironmentGateKey::Boundaries), effect, Step::key(side)]
        }
        Setting::Environments => vec![Step::key(PolicyKey::Environments)],
        Setting::Environment(at, key) => {
            vec![Step::key(PolicyKey::Environments), named(policy.environments.key(at))?, Step::key(key)]
        }
        Setting::Rule(at) => vec![Step::key(PolicyKey::Rules), Step::Index(at as usize)],
        Setting::InPlace => return None,
    })
}

/// The names in a list, or the one that stands for a list.
pub fn names(list: Option<&Tree>) -> impl Iterator<Item = &str> {
    list.into_iter().flat_map(Tree::items).filter_map(|item| item.text().ok())
}

impl Tree {
    /// The tree with a name in, or not in, the list at `path`. A name that `saved` has goes back to its old place.
    #[must_use]
    pub fn with_name(&self, path: &[Step], name: &str, listed: bool, saved: &Self) -> Self {
        let is_it = |item: &Self| item.text().is_ok_and(|text| text == name);
        let mut items: Vec<_> =
            self.at(path).into_iter().flat_map(Self::items).filter(|item| listed || !is_it(item)).cloned().collect();
        if listed && !items.iter().any(is_it) {
            let old = saved.at(path).map_or_default(Self::items);
            let (before, item) =
                old.iter().position(is_it).map_or((&items[..], None), |at| (&old[..at], Some(old[at].clone())));
            let earlier: hashbrown::HashSet<_> =
                before.iter().filter_map(|item| item.text().ok().map(String::from)).collect();
            let at = items
                .iter()
                .rposition(|item| item.text().is_ok_and(|text| earlier.contains(text)))
                .map_or(0, |at| at + 1);
            items.insert(at, item.unwrap_or_else(|| Self::of_text(name)));
        }
        // Back at one name, a list that was written without brackets loses them again.
        let unchanged = saved
            .at(path)
            .filter(|old| old.items().len() == items.len() && old.items().iter().zip(&items).all(|(a, b)| a.same(b)));
        self.with(path, Some(unchanged.cloned().unwrap_or_else(|| Self::of_list(items))))
    }

    /// The tree with the list of levels at `path` reaching as far as `levels[edge]`, or empty for `None`.
    /// `levels` run from the loosest edge to the strictest.
    #[must_use]
    pub fn with_edge(&self, path: &[Step], levels: &[&str], edge: Option<usize>, saved: &Self) -> Self {
        let rank = |name: &str| levels.iter().position(|level| same_word(level, name));
        let start = self.with(path, saved.at(path).cloned());
        let Some(edge) = edge else {
            return if names(saved.at(path)).next().is_none() {
                start
            } else {
                self.with(path, Some(Self::of_list([])))
            };
        };
        let written: Vec<_> = names(saved.at(path)).collect();
        // A list that spells out every level it allows goes on doing so.
        let reach =
            written.iter().filter_map(|name| rank(name)).min().filter(|_| written.len() > 1).unwrap_or(0).max(edge + 1);
        let missing = (edge..reach).filter(|level| !written.iter().any(|name| rank(name) == Some(*level)));
        let added = missing.fold(start, |tree, level| tree.with_name(path, levels[level], true, saved));
        written
            .iter()
            .filter(|name| rank(name) < Some(edge))
            .fold(added, |tree, name| tree.with_name(path, name, false, saved))
    }
}
