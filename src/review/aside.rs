//! Groups too many to keep whole, as in a log where every name differs. Each is only a chain of its few rows, and is
//! built when it is asked for.

use std::cmp::Reverse;
use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;
use hashbrown::hash_table::{Entry, HashTable};
use rayon::prelude::*;

use super::callers::Roster;
use super::group::Rank;
use super::member::{Key, Member, Sorter};
use super::pile::{Pile, Piles};
use super::sieve::Sieve;
use super::{Group, Timeline};
use crate::table::signature::Signature;

/// A group with more rows is kept whole, so that building a screenful takes no time.
const MOST_ROWS: u32 = 32;
/// In place of a row's next: it is the last of its chain, or the only one, or its group is whole after all.
const LAST: u32 = u32::MAX;
const ALONE: u32 = u32::MAX - 1;
const TAKEN: u32 = u32::MAX - 2;

/// The groups of one section that were set aside.
#[derive(Default)]
pub struct Aside {
    sorter: Arc<Sorter>,
    pub piles: Piles,
    /// For each row, the next of its group.
    next: Vec<u32>,
    /// The first row of each group, in the order of their ranks.
    firsts: Vec<u32>,
    pub requests: usize,
    /// Of all that were set aside at first.
    pub timeline: Timeline,
}

impl Aside {
    /// The rows of large groups, and of those that must be `whole`, go to `take` instead.
    pub fn new(piles: Piles, sorter: &Arc<Sorter>, whole: &HashSet<Key>, take: impl Fn(&Member, usize) + Sync) -> Self {
        let (next, firsts) = link(&piles, whole);
        let hand_over = |(pile, numbers): (&Pile, Range<usize>)| {
            let (mut timeline, mut signature) = (Timeline::default(), Signature::default());
            for (at, next) in next[numbers].iter().enumerate() {
                match *next {
                    TAKEN => pile.show(at, sorter, &mut signature, &take),
                    _ => pile.row(at).second().into_iter().for_each(|second| timeline.add(second)),
                }
            }
            timeline
        };
        let mut timeline = Timeline::default();
        let parts: Vec<_> = Vec::from_iter(piles.iter()).into_par_iter().map(hand_over).collect();
        parts.iter().for_each(|part| timeline.merge(part));
        let requests = next.iter().filter(|next| **next != TAKEN).count();
        Self { sorter: Arc::clone(sorter), piles, next, firsts, requests, timeline }
    }

    pub fn len(&self) -> usize {
        self.firsts.len()
    }

    fn rows(&self, first: Option<&u32>) -> impl Iterator<Item = u32> {
        successors(first.copied(), |row| Some(self.next[*row as usize]).filter(|next| *next < TAKEN))
    }

    /// The number of requests in a group.
    pub fn count(&self, at: usize) -> usize {
        self.rows(self.firsts.get(at)).count()
    }

    /// How many groups come before one of this rank.
    pub fn ahead_of(&self, (count, place): Rank) -> usize {
        self.firsts.partition_point(|first| match Reverse(self.rows(Some(first)).count()).cmp(&count) {
            order if order.is_eq() => self.piles.locate(*first).is_some_and(|(pile, at)| pile.place(at) < place),
            order => order.is_lt(),
        })
    }

    pub fn key(&self, at: usize) -> Option<Key> {
        self.firsts.get(at).map(|first| self.piles.key(*first))
    }

    pub fn position(&self, key: Key) -> Option<usize> {
        let row = self.piles.keys().position(|other| *other == key)?;
        self.firsts.iter().position(|first| *first as usize == row)
    }

    /// Builds a group for the caller to keep.
    pub fn take(&mut self, at: usize) -> Option<Group> {
        let group = self.build(at)?;
        self.firsts.remove(at);
        self.requests -= group.count;
        Some(group)
    }

    pub fn build(&self, at: usize) -> Option<Group> {
        let (mut group, mut roster, mut signature) = (None, Roster::default(), Signature::default());
        for (pile, at) in self.rows(self.firsts.get(at)).filter_map(|row| self.piles.locate(row)) {
            pile.show(at, &self.sorter, &mut signature, |member, file| {
                group.get_or_insert_with(|| Group::new(member, file)).add(member, file, &mut roster);
            });
        }
        group.as_mut()?.callers.finish(&Arc::new(roster.into_names()));
        group
    }
}

/// Chains the rows of each group. Gives each row's next, and the groups' first rows in the order of their ranks.
fn link(piles: &Piles, whole: &HashSet<Key>) -> (Vec<u32>, Vec<u32>) {
    struct Chain {
        key: Key,
        first: u32,
        last: u32,
        count: u32,
    }
    let sieve = Sieve::new(piles.len(), || piles.keys().chain(whole).map(|key| key.rest()));
    let (mut next, mut chains) = (vec![ALONE; piles.len()], HashTable::<Chain>::new());
    for (row, &key) in (0..).zip(piles.keys()).filter(|(_, key)| sieve.is_repeated(key.rest())) {
        if whole.contains(&key) {
            next[row as usize] = TAKEN;
            continue;
        }
        match chains.entry(key.short(), |chain| chain.key == key, |chain| chain.key.short()) {
            Entry::Occupied(known) => {
                let chain = known.into_mut();
                (next[chain.last as usize], next[row as usize]) = (row, LAST);
                (chain.last, chain.count) = (row, chain.count + 1);
            }
            Entry::Vacant(new) => _ = new.insert(Chain { key, first: row, last: row, count: 1 }),
        }
    }
    for large in chains.extract_if(|chain| chain.count > MOST_ROWS) {
        (0..large.count).fold(large.first, |row, _| std::mem::replace(&mut next[row as usize], TAKEN));
    }
    let mut ranks: Vec<_> =
        chains.into_iter().filter(|it| it.count > 1).map(|it| (Reverse(it.count), it.first)).collect();
    ranks.sort_unstable();
    let alone = || (0..).zip(&next).filter(|(_, next)| **next == ALONE).map(|(row, _)| row);
    let mut firsts = Vec::with_capacity(ranks.len() + alone().count());
    firsts.extend(ranks.into_iter().map(|(_, first)| first).chain(alone()));
    (next, firsts)
}
