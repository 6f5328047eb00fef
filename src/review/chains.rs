//! The rows that were set aside, linked into their groups.

use std::cmp::Reverse;
use std::iter::successors;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::pile::Piles;
use super::sieve::Sieve;
use crate::engine::Key;

/// A group with more rows is kept whole, since a screenful of them would take more than a frame to build.
pub const MOST_ROWS: u32 = 256;
/// Each thread reads every row's key, so more would gain little.
const MOST_THREADS: usize = 8;
/// In place of a row's next: it is the last of its chain, or the only one, or its group is whole after all.
const LAST: u32 = u32::MAX;
const ALONE: u32 = u32::MAX - 1;
const TAKEN: u32 = u32::MAX - 2;

/// Groups are in the order of their ranks, and rows go by their numbers.
#[derive(Default)]
pub struct Chains {
    /// For each row, the next of its group.
    next: Vec<AtomicU32>,
    /// The first row of each group.
    firsts: Vec<u32>,
    /// How many rows each has, as far as that is more than one.
    counts: Vec<u32>,
}

impl Chains {
    /// The rows of large groups, and of those that must be `whole`, are taken out.
    pub fn new(piles: &Piles, whole: &HashSet<Key>) -> Self {
        let sieve = Sieve::new(piles.len(), &piles.all, |pile| pile.keys().map(|key| key.0));
        let mut chains = Self { next: (0..piles.len()).map(|_| ALONE.into()).collect(), ..Self::default() };
        let shares = rayon::current_num_threads().min(MOST_THREADS) as u64;
        let share = |own| {
            let is_own = |key: &Key| ((key.0 >> 32) * shares) >> 32 == own;
            let rows = (0..piles.len() as u32).rev().zip(piles.keys().rev()).filter(|(_, key)| is_own(key));
            chains.link(rows.filter(|(_, key)| sieve.may_repeat(key.0) || whole.contains(key)), whole)
        };
        let mut ranks: Vec<_> = (0..shares).into_par_iter().flat_map_iter(share).collect();
        ranks.par_sort_unstable();
        let alone = || (0..).zip(&chains.next).filter(|(_, next)| next.load(Relaxed) == ALONE).map(|(row, _)| row);
        chains.firsts.reserve_exact(ranks.len() + alone().count());
        chains.firsts.extend(ranks.iter().map(|(_, first)| *first).chain(alone()));
        Self { counts: ranks.iter().map(|(count, _)| count.0).collect(), ..chains }
    }

    /// Links rows, given from the last. Gives the count and the first row of each chain that is left.
    fn link(&self, rows: impl Iterator<Item = (u32, Key)>, whole: &HashSet<Key>) -> Vec<(Reverse<u32>, u32)> {
        let mut chains = HashMap::new();
        rows.for_each(|(row, key)| {
            // One that must be whole starts out full.
            let (count, first) =
                chains.entry(key).or_insert_with(|| (if whole.contains(&key) { MOST_ROWS } else { 0 }, LAST));
            *count += 1;
            if *count <= MOST_ROWS {
                return self.next[row as usize].store(std::mem::replace(first, row), Relaxed);
            }
            self.next[row as usize].store(TAKEN, Relaxed);
            while *first != LAST {
                // No other thread has this group, and a swap would hold up the loads around it.
                let link = &self.next[*first as usize];
                *first = link.load(Relaxed);
                link.store(TAKEN, Relaxed);
            }
        });
        let rank = |(count, first): (u32, u32)| {
            if count == 1 {
                self.next[first as usize].store(ALONE, Relaxed);
            }
            (count > 1 && first != LAST).then_some((Reverse(count), first))
        };
        chains.into_values().filter_map(rank).collect()
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.firsts.len()
    }

    pub fn is_taken(&self, row: usize) -> bool {
        self.next[row].load(Relaxed) == TAKEN
    }

    pub fn rows(&self, group: usize) -> impl Iterator<Item = u32> {
        let next = |row: &u32| Some(self.next[*row as usize].load(Relaxed)).filter(|next| *next < TAKEN);
        successors(self.firsts.get(group).copied(), next)
    }

    pub fn count(&self, group: usize) -> usize {
        self.counts.get(group).map_or(usize::from(group < self.len()), |count| *count as usize)
    }

    /// The rows of all the groups.
    pub fn total(&self) -> usize {
        self.counts.iter().map(|count| *count as usize - 1).sum::<usize>() + self.len()
    }

    /// How many groups have more rows than this.
    pub fn larger_than(&self, count: usize) -> usize {
        if count == 0 { self.len() } else { self.counts.partition_point(|own| *own as usize > count) }
    }

    /// The first row of each group.
    pub fn firsts(&self) -> &[u32] {
        &self.firsts
    }

    pub fn remove(&mut self, group: usize) {
        self.firsts.remove(group);
        if group < self.counts.len() {
            self.counts.remove(group);
        }
    }
}
