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
use super::{Group, Timeline};
use crate::table::signature::Signature;

/// A group with more rows is kept whole, so that building a screenful takes no time.
const MOST_ROWS: u32 = 32;
/// In place of a row's next: it is the last of its chain, or its group is whole after all.
const LAST: u32 = u32::MAX;
const TAKEN: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
struct Chain {
    first: u32,
    last: u32,
    count: u32,
}

/// The groups of one section that were set aside.
#[derive(Default)]
pub struct Aside {
    sorter: Arc<Sorter>,
    piles: Arc<Piles>,
    /// For each row, the next of its group.
    next: Vec<u32>,
    /// In the order of their ranks.
    chains: Vec<Chain>,
    pub timeline: Timeline,
}

impl Aside {
    /// The rows of large groups, and of those that must be `whole`, go to `take` instead.
    pub fn new(
        piles: &Arc<Piles>,
        sorter: &Arc<Sorter>,
        whole: &HashSet<Key>,
        take: impl Fn(&Member, usize) + Sync,
    ) -> Self {
        let (next, mut chains) = link(piles, whole);
        chains.sort_by_key(|chain| Reverse(chain.count));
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
        Self { sorter: Arc::clone(sorter), piles: Arc::clone(piles), next, chains, timeline }
    }

    pub fn len(&self) -> usize {
        self.chains.len()
    }

    /// The number of requests in a group.
    pub fn count(&self, at: usize) -> usize {
        self.chains.get(at).map_or(0, |chain| chain.count as usize)
    }

    /// How many groups come before one of this rank.
    pub fn ahead_of(&self, (count, place): Rank) -> usize {
        let is_earlier =
            |chain: &Chain| self.piles.locate(chain.first).is_some_and(|(pile, at)| pile.place(at) < place);
        self.chains.partition_point(|chain| match Reverse(chain.count as usize).cmp(&count) {
            order if order.is_eq() => is_earlier(chain),
            order => order.is_lt(),
        })
    }

    pub fn key(&self, at: usize) -> Option<Key> {
        self.chains.get(at).map(|chain| self.piles.key(chain.first))
    }

    pub fn position(&self, key: Key) -> Option<usize> {
        let first = self.piles.keys().position(|other| *other == key)?;
        self.chains.iter().position(|chain| chain.first as usize == first)
    }

    /// Builds a group for the caller to keep.
    pub fn take(&mut self, at: usize) -> Option<Group> {
        self.build(at).inspect(|_| _ = self.chains.remove(at))
    }

    pub fn build(&self, at: usize) -> Option<Group> {
        let (mut group, mut roster, mut signature) = (None, Roster::default(), Signature::default());
        let next = |row: &u32| Some(self.next[*row as usize]).filter(|next| *next != LAST);
        for (pile, at) in successors(Some(self.chains.get(at)?.first), next).filter_map(|row| self.piles.locate(row)) {
            pile.show(at, &self.sorter, &mut signature, |member, file| {
                group.get_or_insert_with(|| Group::new(member, file)).add(member, file, &mut roster);
            });
        }
        group.as_mut()?.callers.finish(&Arc::new(roster.into_names()));
        group
    }
}

/// Chains the rows of each group, in the order that the groups first appear. Gives each row's next, and the chains.
fn link(piles: &Piles, whole: &HashSet<Key>) -> (Vec<u32>, Vec<Chain>) {
    let (mut next, mut chains) = (vec![LAST; piles.len()], Vec::<Chain>::with_capacity(piles.len()));
    let mut known = HashTable::<u32>::with_capacity(piles.len());
    for (row, key) in (0..).zip(piles.keys()) {
        if whole.contains(key) {
            next[row as usize] = TAKEN;
            continue;
        }
        let key_of = |chain: &u32| piles.key(chains[*chain as usize].first);
        match known.entry(key.short(), |chain| key_of(chain) == *key, |chain| key_of(chain).short()) {
            Entry::Occupied(known) => {
                let chain = &mut chains[*known.get() as usize];
                next[chain.last as usize] = row;
                (chain.last, chain.count) = (row, chain.count + 1);
            }
            Entry::Vacant(new) => {
                new.insert(chains.len() as u32);
                chains.push(Chain { first: row, last: row, count: 1 });
            }
        }
    }
    for large in chains.extract_if(.., |chain| chain.count > MOST_ROWS) {
        (0..large.count).fold(large.first, |row, _| std::mem::replace(&mut next[row as usize], TAKEN));
    }
    (next, chains)
}
