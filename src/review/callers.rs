//! Who sent a group's requests. Callers are counted by number, which takes a third of the room of a name.

use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use crate::engine::Name;
use crate::text::grouped;

/// The most callers that are named for a group.
pub const BUSIEST: usize = 12;
pub const MOST_WAITING: usize = 2048;

/// Gives each caller a number. They are told apart by their hashes, so the table is small and no text is compared.
#[derive(Default)]
pub struct Roster {
    numbers: HashMap<u64, u32>,
    /// By their numbers.
    pub names: Vec<Name>,
}

impl Roster {
    #[inline(always)]
    pub fn number(&mut self, caller: &Name) -> u32 {
        self.numbers.get(&caller.hashed()).copied().unwrap_or_else(|| self.enrol(caller))
    }

    #[cold]
    fn enrol(&mut self, caller: &Name) -> u32 {
        let number = self.names.len() as u32;
        self.numbers.insert(caller.hashed(), number);
        self.names.push(caller.clone());
        number
    }
}

#[derive(Clone, Default)]
pub struct Callers {
    counts: HashMap<u32, usize>,
    /// One for each request that is not counted yet. With thousands of groups, no table of counts stays in the cache,
    /// and most groups are never looked at.
    waiting: Vec<u32>,
    /// By their numbers, once all are added.
    names: Option<Arc<Vec<Name>>>,
    /// How many there are, and the busiest.
    summary: OnceLock<(usize, Vec<(u32, usize)>)>,
}

impl Callers {
    #[inline]
    pub(super) fn add(&mut self, caller: u32) {
        self.waiting.push(caller);
        if self.waiting.len() == MOST_WAITING {
            self.waiting.drain(..).for_each(|caller| *self.counts.entry(caller).or_default() += 1);
        }
    }

    /// Takes in those of `other`, whose callers have the `numbers` here.
    pub(super) fn merge(&mut self, other: Self, numbers: &[u32]) {
        self.counts.reserve(other.counts.len());
        for (caller, count) in other.counts {
            *self.counts.entry(numbers[caller as usize]).or_default() += count;
        }
        other.waiting.into_iter().for_each(|caller| self.add(numbers[caller as usize]));
    }

    /// Sums them up now if that would hold up a frame.
    pub(super) fn finish(&mut self, names: &Arc<Vec<Name>>) {
        self.names = Some(Arc::clone(names));
        if !self.counts.is_empty() {
            self.summary();
        }
    }

    /// The callers that they have together, once they are finished with one roster.
    pub(super) fn distinct<'a>(all: impl Iterator<Item = &'a Self>) -> Vec<&'a Name> {
        let (mut seen, mut found) = (Vec::new(), Vec::new());
        for (callers, names) in all.filter_map(|callers| Some((callers, callers.names.as_ref()?))) {
            seen.resize(names.len(), false);
            let numbers = callers.counts.keys().chain(&callers.waiting).map(|caller| *caller as usize);
            found.extend(numbers.filter(|it| !std::mem::replace(&mut seen[*it], true)).map(|it| &names[it]));
        }
        found
    }

    fn name(&self, caller: u32) -> Option<&Name> {
        self.names.as_ref()?.get(caller as usize)
    }

    /// How many there are, and up to `most` with their counts, the busiest first.
    fn ranked(&self, most: usize) -> (usize, Vec<(u32, usize)>) {
        let mut counts = self.counts.clone();
        self.waiting.iter().for_each(|caller| *counts.entry(*caller).or_default() += 1);
        let mut all = Vec::from_iter(counts);
        let (len, text) = (all.len(), |caller| self.name(caller).map(Name::as_str));
        let order = |a: &(u32, usize), b: &(u32, usize)| b.1.cmp(&a.1).then_with(|| text(a.0).cmp(&text(b.0)));
        if most < len {
            all.select_nth_unstable_by(most, order);
            all = all[..most].to_vec();
        }
        all.sort_unstable_by(order);
        (len, all)
    }

    fn summary(&self) -> &(usize, Vec<(u32, usize)>) {
        self.summary.get_or_init(|| self.ranked(BUSIEST))
    }

    pub fn len(&self) -> usize {
        self.summary().0
    }

    /// Up to `most` callers with their counts, the busiest first.
    pub fn busiest(&self, most: usize) -> Vec<(&Name, usize)> {
        let more = (most > BUSIEST).then(|| self.ranked(most));
        let ranked = more.as_ref().unwrap_or_else(|| self.summary()).1.iter().take(most);
        ranked.filter_map(|(caller, count)| Some((self.name(*caller)?, *count))).collect()
    }

    /// `a, b, 5 more`
    pub fn some(&self, most: usize) -> String {
        let named = self.busiest(if self.len() > most { most - 1 } else { most });
        let more = (self.len() > most).then(|| format!("{} more", grouped(self.len() - named.len())));
        named.iter().map(|(caller, _)| caller.to_string()).chain(more).collect::<Vec<_>>().join(", ")
    }
}
