//! Groups too many to keep whole, as in a log where every name differs. Each is only a chain of its rows, and is built
//! when it is asked for.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, MutexGuard, OnceLock};

use hashbrown::HashSet;
use rayon::prelude::*;

use super::Group;
use super::callers::Roster;
use super::chains::Chains;
use super::group::Rank;
use super::member::Sorter;
use super::pile::{Pile, Piles};
use super::tally::Tally;
use crate::engine::Key;
use crate::table::MAX_ROWS;

/// A group with no more rows is as quick to build for each frame as to keep.
pub const FEW_ROWS: usize = 32;

/// The groups of one section that were set aside.
#[derive(Default)]
pub struct Aside {
    sorter: Arc<Sorter>,
    pub piles: Piles,
    pub chains: Chains,
    /// Those that have more than a few rows, once they are built.
    built: Vec<OnceLock<Box<Group>>>,
}

impl Aside {
    /// The rows of large groups, and of those that must be `whole`, go to the thread's own tally instead.
    pub fn new<'t>(
        piles: Piles,
        sorter: &Arc<Sorter>,
        whole: &HashSet<Key>,
        tally: impl Fn() -> MutexGuard<'t, Tally> + Sync,
    ) -> Self {
        let chains = Chains::new(&piles, whole);
        let hand_over = |(pile, numbers): (&Pile, Range<usize>)| {
            let taken: Vec<_> = (0..).zip(numbers).filter(|(_, row)| chains.is_taken(*row)).map(|(at, _)| at).collect();
            if taken.len() > MAX_ROWS / 8 {
                pile.row(0).warm_block();
            }
            tally().join(sorter, pile, &taken);
        };
        Vec::from_iter(piles.iter()).into_par_iter().for_each(hand_over);
        let built = vec![OnceLock::new(); chains.larger_than(FEW_ROWS)];
        Self { sorter: Arc::clone(sorter), piles, chains, built }
    }

    /// How many groups come before one of this rank.
    pub fn ahead_of(&self, (Reverse(count), place): Rank) -> usize {
        let [start, end] = [count, count.saturating_sub(1)].map(|count| self.chains.larger_than(count));
        let is_earlier = |first: &u32| self.piles.locate(*first).is_some_and(|(pile, at)| pile.place(at) < place);
        start + self.chains.firsts()[start..end].partition_point(is_earlier)
    }

    pub fn key(&self, at: usize) -> Option<Key> {
        self.piles.locate(*self.chains.firsts().get(at)?).map(|(pile, at)| pile.key(at))
    }

    pub fn position(&self, key: Key) -> Option<usize> {
        let row = self.piles.keys().position(|other| other == key)?;
        self.chains.firsts().iter().position(|first| *first as usize == row)
    }

    pub fn get(&self, at: usize) -> Option<Cow<'_, Group>> {
        let Some(kept) = self.built.get(at) else { return self.build(at).map(Cow::Owned) };
        let group = kept.get().or_else(|| self.build(at).map(|group| kept.get_or_init(|| group.into())))?;
        Some(Cow::Borrowed(group))
    }

    /// Gives a group to the caller to keep.
    pub fn take(&mut self, at: usize) -> Option<Group> {
        let group = self.get(at)?.into_owned();
        self.chains.remove(at);
        if at < self.built.len() {
            self.built.remove(at);
        }
        Some(group)
    }

    fn build(&self, at: usize) -> Option<Group> {
        let mut rows = self.chains.rows(at).filter_map(|row| self.piles.locate(row)).peekable();
        let (pile, first) = *rows.peek()?;
        let (mut group, mut roster) =
            (self.sorter.group(pile.key(first), &pile.row(first), pile.file)?, Roster::default());
        for (row, file) in rows.map(|(pile, at)| (pile.row(at), pile.file)) {
            group.add(&row, file, &mut roster);
        }
        group.callers.finish(&Arc::new(roster.names));
        Some(group)
    }
}
