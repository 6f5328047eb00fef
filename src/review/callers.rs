//! Who sent a group's requests. Callers are counted by number, which takes a third of the room of a name.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::engine::Name;
use crate::text::grouped;

/// The most callers that are named for a group.
pub const BUSIEST: usize = 12;

/// Gives each caller a number.
#[derive(Default)]
pub struct Roster(HashMap<Name, u32>);

impl Roster {
    #[inline]
    pub fn number(&mut self, caller: &Name) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(caller).copied().unwrap_or_else(|| *self.0.entry(caller.clone()).or_insert(next))
    }

    /// The callers, by their numbers.
    pub fn into_names(self) -> Vec<Name> {
        let mut names = vec![Name::new(""); self.0.len()];
        self.0.into_iter().for_each(|(name, number)| names[number as usize] = name);
        names
    }
}

#[derive(Clone, Default)]
pub struct Callers {
    counts: HashMap<u32, usize>,
    /// By their numbers, once counting is finished.
    names: Option<Arc<Vec<Name>>>,
    /// Worked out in advance where there are many.
    busiest: Box<[u32]>,
}

impl Callers {
    #[inline]
    pub(super) fn add(&mut self, caller: u32, count: usize) {
        *self.counts.entry(caller).or_default() += count;
    }

    /// Takes in the counts of `other`, whose callers have the `numbers` here.
    pub(super) fn merge(&mut self, other: Self, numbers: &[u32]) {
        self.counts.reserve(other.counts.len());
        other.counts.into_iter().for_each(|(caller, count)| self.add(numbers[caller as usize], count));
    }

    pub(super) fn finish(&mut self, names: &Arc<Vec<Name>>) {
        self.names = Some(Arc::clone(names));
        if self.len() > 20 * BUSIEST {
            self.busiest = self.ranked(BUSIEST).into_iter().map(|(.., caller)| caller).collect();
        }
    }

    /// The callers that they have together, once counting is finished.
    pub(super) fn distinct<'a>(all: impl Iterator<Item = &'a Self>) -> HashSet<&'a Name> {
        let (mut numbers, mut names) = (HashSet::new(), None);
        for callers in all {
            callers.counts.keys().for_each(|caller| _ = numbers.insert(*caller));
            names = callers.names.as_deref();
        }
        numbers.into_iter().filter_map(|number| names?.get(number as usize)).collect()
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    fn ranked(&self, most: usize) -> Vec<(&Name, usize, u32)> {
        let named =
            |caller: &u32| Some((self.names.as_ref()?.get(*caller as usize)?, *self.counts.get(caller)?, *caller));
        if let Some(known) = self.busiest.get(..most) {
            return known.iter().filter_map(named).collect();
        }
        let mut all: Vec<_> = self.counts.keys().filter_map(named).collect();
        let order =
            |a: &(&Name, usize, _), b: &(&Name, usize, _)| b.1.cmp(&a.1).then_with(|| a.0.as_str().cmp(b.0.as_str()));
        if most < all.len() {
            all.select_nth_unstable_by(most, order);
            all.truncate(most);
        }
        all.sort_unstable_by(order);
        all
    }

    /// Up to `most` callers with their counts, the busiest first.
    pub fn busiest(&self, most: usize) -> Vec<(&Name, usize)> {
        self.ranked(most).into_iter().map(|(name, count, _)| (name, count)).collect()
    }

    /// `a, b, 5 more`
    pub fn some(&self, most: usize) -> String {
        let named = self.busiest(if self.len() > most { most - 1 } else { most });
        let more = (self.len() > most).then(|| format!("{} more", grouped(self.len() - named.len())));
        named.iter().map(|(caller, _)| caller.to_string()).chain(more).collect::<Vec<_>>().join(", ")
    }
}
