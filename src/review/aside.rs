//! Groups too many to keep whole, as in a log where every name differs. Each is only a chain of its few rows, and is
//! built when it is asked for.

use std::cmp::Reverse;
use std::iter::successors;
use std::sync::Arc;

use hashbrown::HashSet;
use hashbrown::hash_table::{Entry, HashTable};
use rayon::prelude::*;

use super::callers::Roster;
use super::group::Rank;
use super::member::{Key, Member, Sorter};
use super::{Group, Timeline};
use crate::engine::{Fact, Name};
use crate::table::signature::Signature;
use crate::table::{Row, RowId, Runs, Table};

/// A group with more rows is kept whole, so that building a screenful takes no time.
const MOST_ROWS: u32 = 32;
/// In place of a row's next: it is the last of its chain, or its group is whole after all.
const LAST: u32 = u32::MAX;
const TAKEN: u32 = u32::MAX - 1;

/// Rows of one block and one section, in order.
pub struct Pile {
    table: Arc<Table>,
    file: usize,
    rows: Vec<(RowId, Key)>,
}

impl Pile {
    pub fn new(table: &Arc<Table>, file: usize) -> Self {
        Self { table: Arc::clone(table), file, rows: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, member: &Member) {
        self.rows.push((member.row.id, member.key));
    }

    fn place(&self, at: usize) -> (usize, u64) {
        (self.file, self.table.row(self.rows[at].0).line())
    }

    /// Shows `join` one of its rows, as a member of the group that it was set aside for.
    fn show(&self, at: usize, sorter: &Sorter, signature: &mut Signature, mut join: impl FnMut(&Member, usize)) {
        let (id, key) = self.rows[at];
        sorter.sort(&self.table.row(id), signature, |member| {
            if member.key == key {
                join(member, self.file);
            }
        });
    }
}

/// Rows are numbered through all the piles.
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
    piles: Vec<Pile>,
    numbers: Runs,
    /// For each row, the next of its group.
    next: Vec<u32>,
    /// In the order of their ranks.
    chains: Vec<Chain>,
    pub timeline: Timeline,
}

impl Aside {
    /// The rows of large groups, and of those that must be `whole`, go to `take` instead.
    pub fn new(
        mut piles: Vec<Pile>,
        sorter: &Arc<Sorter>,
        whole: &HashSet<Key>,
        take: impl Fn(&Member, usize) + Sync,
    ) -> Self {
        piles.sort_by_cached_key(|pile| (pile.place(0), pile.rows[0].0));
        let numbers: Runs = piles.iter().map(|pile| pile.rows.len()).collect();
        let next = vec![LAST; numbers.len()];
        let mut aside = Self { sorter: Arc::clone(sorter), piles, numbers, next, ..Self::default() };
        aside.link(whole);
        aside.chains.sort_by_key(|chain| Reverse(chain.count));

        let hand_over = |(pile, numbers): (&Pile, std::ops::Range<usize>)| {
            let (mut timeline, mut signature) = (Timeline::default(), Signature::default());
            for (at, next) in aside.next[numbers].iter().enumerate() {
                match *next {
                    TAKEN => pile.show(at, sorter, &mut signature, &take),
                    _ => pile.table.row(pile.rows[at].0).second().into_iter().for_each(|second| timeline.add(second)),
                }
            }
            timeline
        };
        let piles = Vec::from_iter(aside.piles.iter().zip(aside.numbers.iter()));
        let timelines: Vec<_> = piles.into_par_iter().map(hand_over).collect();
        timelines.iter().for_each(|timeline| aside.timeline.merge(timeline));
        aside
    }

    /// Chains the rows of each group, in the order that the groups first appear.
    fn link(&mut self, whole: &HashSet<Key>) {
        let (mut known, mut keys) = (HashTable::<u32>::with_capacity(self.next.len()), Vec::<&Key>::new());
        for (row, (_, key)) in (0..).zip(self.piles.iter().flat_map(|pile| &pile.rows)) {
            if whole.contains(key) {
                self.next[row as usize] = TAKEN;
                continue;
            }
            match known.entry(key.short(), |at| keys[*at as usize] == key, |at| keys[*at as usize].short()) {
                Entry::Occupied(known) => {
                    let chain = &mut self.chains[*known.get() as usize];
                    self.next[chain.last as usize] = row;
                    (chain.last, chain.count) = (row, chain.count + 1);
                }
                Entry::Vacant(new) => {
                    new.insert(keys.len() as u32);
                    keys.push(key);
                    self.chains.push(Chain { first: row, last: row, count: 1 });
                }
            }
        }
        for large in self.chains.extract_if(.., |chain| chain.count > MOST_ROWS) {
            (0..large.count).fold(large.first, |row, _| std::mem::replace(&mut self.next[row as usize], TAKEN));
        }
    }

    /// A row's pile, and its place there.
    fn locate(&self, row: u32) -> Option<(&Pile, usize)> {
        self.numbers.find(row as usize).map(|(pile, rows)| (&self.piles[pile], row as usize - rows.start))
    }

    pub fn len(&self) -> usize {
        self.chains.len()
    }

    /// The number of requests in each group.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.chains.iter().map(|chain| chain.count as usize)
    }

    /// How many groups come before one of this rank.
    pub fn ahead_of(&self, rank: Rank) -> usize {
        let place = |chain: &Chain| self.locate(chain.first).map(|(pile, at)| pile.place(at)).unwrap_or_default();
        self.chains.partition_point(|chain| (Reverse(chain.count as usize), place(chain)) < rank)
    }

    pub fn position(&self, key: Key) -> Option<usize> {
        let first = self.piles.iter().flat_map(|pile| &pile.rows).position(|(_, other)| *other == key)?;
        self.chains.iter().position(|chain| chain.first as usize == first)
    }

    pub fn build(&self, at: usize) -> Option<Group> {
        let (mut group, mut roster, mut signature) = (None, Roster::default(), Signature::default());
        let rows = successors(Some(self.chains.get(at)?.first), |row| {
            Some(self.next[*row as usize]).filter(|next| *next != LAST)
        });
        for (pile, at) in rows.filter_map(|row| self.locate(row)) {
            pile.show(at, &self.sorter, &mut signature, |member, file| {
                group.get_or_insert_with(|| Group::new(member, file)).add(member, file, &mut roster);
            });
        }
        group.as_mut()?.callers.finish(&Arc::new(roster.into_names()));
        group
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.piles.iter().flat_map(|pile| pile.rows.iter().map(|(id, _)| pile.table.row(*id)))
    }

    /// The caller of each row.
    pub fn callers(&self) -> impl Iterator<Item = &Name> {
        self.rows().filter_map(|row| row.name_of(Fact::Caller))
    }
}
