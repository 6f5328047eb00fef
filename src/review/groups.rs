//! The groups found so far, by their signatures.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::{HashMap, HashTable};
use rayon::prelude::*;

use super::{Group, Section};
use crate::engine::{Name, Status};

#[derive(Default)]
pub struct Groups {
    all: Vec<Box<Group>>,
    keys: Vec<Box<[u8]>>,
    /// The hash of each key, and its place.
    places: HashTable<(u64, usize)>,
    hasher: RandomState,
}

impl Groups {
    #[inline]
    fn find(&self, key: &[u8]) -> Option<usize> {
        // `memcmp` is slowest on the empty key that most requests have.
        let is_key = |known: &[u8]| known.len() == key.len() && (key.is_empty() || known == key);
        self.places.find(self.hasher.hash_one(key), |(_, at)| is_key(&self.keys[*at])).map(|(_, at)| *at)
    }

    fn add(&mut self, key: Box<[u8]>, group: Box<Group>) -> &mut Group {
        let hash = self.hasher.hash_one(&key);
        self.places.insert_unique(hash, (hash, self.all.len()), |(hash, _)| *hash);
        self.keys.push(key);
        self.all.push_mut(group)
    }

    pub fn get_mut(&mut self, key: &[u8]) -> Option<&mut Group> {
        self.find(key).map(|at| &mut *self.all[at])
    }

    #[inline]
    pub fn get_or_add(&mut self, key: &[u8], new: impl FnOnce() -> Group) -> &mut Group {
        match self.find(key) {
            Some(at) => &mut self.all[at],
            None => self.add(key.into(), Box::new(new())),
        }
    }

    /// `callers` are the numbers that those of `other` have here.
    pub fn merge(&mut self, other: Self, callers: &[u32]) {
        let (known, mut twins) = (self.all.len(), Vec::from_iter(self.all.iter().map(|_| None)));
        for (key, group) in other.keys.into_iter().zip(other.all) {
            match self.find(&key) {
                Some(at) => twins[at] = Some(group),
                None => _ = self.add(key, group),
            }
        }
        let (own, new) = self.all.split_at_mut(known);
        own.par_iter_mut()
            .zip(twins)
            .for_each(|(group, twin)| twin.into_iter().for_each(|twin| group.merge(*twin, callers)));
        new.par_iter_mut().for_each(|group| {
            let theirs = std::mem::take(&mut group.callers);
            group.callers.merge(theirs, callers);
        });
    }

    /// Gathers the groups under their codes: refusals first, the largest first, and ties in the order of the log.
    pub fn into_sections(mut self, callers: &Arc<Vec<Name>>) -> Vec<Section> {
        self.all.par_iter_mut().for_each(|group| group.callers.finish(callers));
        let mut by_code = HashMap::<_, Vec<_>>::new();
        for group in self.all {
            let code = (group.status != Status::Allowed).then(|| group.code.clone());
            by_code.entry((code, group.change.clone())).or_default().push(group);
        }
        let mut sections: Vec<_> =
            Vec::from_iter(by_code.into_values()).into_par_iter().filter_map(Section::of).collect();
        sections.sort_by_key(|Section { change, status, count, groups, .. }| {
            (change.as_ref().map(|(change, _)| *change), status.admitted(), Reverse(*count), groups[0].rank())
        });
        sections
    }
}
