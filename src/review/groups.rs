//! The groups of one section, in order: the largest first, and ties in the order of the log.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::aside::Aside;
use super::callers::Callers;
use super::sieve::Sieve;
use super::{Group, Handle};
use crate::engine::Name;

pub struct Groups {
    /// Each with its place among all. Every group that has a verdict is here.
    whole: Vec<(usize, Box<Group>)>,
    /// These fill the places between.
    aside: Aside,
}

impl Groups {
    pub(super) fn new(mut whole: Vec<Box<Group>>, aside: Aside, callers: &Arc<Vec<Name>>) -> Self {
        whole.par_sort_by_cached_key(|group| group.rank());
        let place = |(at, mut group): (usize, Box<Group>)| {
            group.callers.finish(callers);
            (at + aside.ahead_of(group.rank()), group)
        };
        Self { whole: whole.into_par_iter().enumerate().map(place).collect(), aside }
    }

    pub fn len(&self) -> usize {
        self.whole.len() + self.aside.chains.len()
    }

    /// The whole group at a place or, failing that, the place among those set aside.
    fn find(&self, at: usize) -> Result<&Group, usize> {
        let found = self.whole.binary_search_by_key(&at, |(place, _)| *place);
        found.map(|found| &*self.whole[found].1).map_err(|ahead| at - ahead)
    }

    pub fn get(&self, at: usize) -> Option<Cow<'_, Group>> {
        self.find(at).map_or_else(|at| self.aside.get(at), |group| Some(Cow::Borrowed(group)))
    }

    /// The number of requests in a group, which need not be built for it.
    pub fn count(&self, at: usize) -> usize {
        self.find(at).map_or_else(|at| self.aside.chains.count(at), |group| group.count)
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Group>> {
        (0..self.len()).filter_map(|at| self.get(at))
    }

    /// The place of a group.
    pub fn position(&self, Handle { key, rank, .. }: Handle) -> Option<usize> {
        let by_rank = self.whole.partition_point(|(_, group)| group.rank() < rank) + self.aside.ahead_of(rank);
        if self.find(by_rank).map_or_else(|at| self.aside.key(at), |group| Some(group.key)) == Some(key) {
            return Some(by_rank);
        }
        let among_whole = self.whole.iter().find(|(_, group)| group.key == key).map(|(place, _)| *place);
        among_whole.or_else(|| {
            let at = self.aside.position(key)?;
            Some(self.whole.iter().fold(at, |at, (place, _)| at + usize::from(*place <= at)))
        })
    }

    /// A group to change, which is whole from now on.
    pub(super) fn get_mut(&mut self, handle: Handle) -> Option<&mut Group> {
        let at = self.position(handle)?;
        let ahead = self.whole.partition_point(|(place, _)| *place < at);
        if let Err(aside) = self.find(at) {
            self.whole.insert(ahead, (at, Box::new(self.aside.take(aside)?)));
        }
        Some(&mut self.whole[ahead].1)
    }

    fn whole(&self) -> impl Iterator<Item = &Group> {
        self.whole.iter().map(|(_, group)| &**group)
    }

    /// Those that have a verdict or a note.
    pub fn annotated(&self) -> impl Iterator<Item = &Group> {
        self.whole().filter(|group| !group.judgements.is_empty())
    }

    pub(super) fn requests(&self) -> usize {
        self.whole().map(|group| group.count).sum::<usize>() + self.aside.chains.total()
    }

    /// How many different callers they have together, told apart by 64 bits of hash.
    pub(super) fn callers(all: &[&Self]) -> usize {
        let named = Callers::distinct(all.iter().flat_map(|groups| groups.whole()).map(|group| &group.callers));
        let named: Vec<_> = named.into_iter().map(Name::hashed).collect();
        let runs: Vec<_> = all.iter().flat_map(|groups| groups.aside.piles.callers()).chain([&*named]).collect();
        let count = runs.iter().map(|run| run.len()).sum();
        let sieve = Sieve::new(count, &runs, |run| run.iter().copied());
        let doubtful = runs.par_iter().flat_map_iter(|run| run.iter().copied().filter(|hash| sieve.may_repeat(*hash)));
        let doubtful: Vec<_> = doubtful.collect();
        count - doubtful.len() + HashSet::<_>::from_iter(doubtful).len()
    }
}
