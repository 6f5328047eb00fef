//! Folding rows into a review, on all cores and in any order.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::aside::Aside;
use super::member::Sorter;
use super::pile::{Overflow, Piles};
use super::tally::{MOST_INVALID, Tally};
use super::verdicts::Judgement;
use super::{Groups, Review, Section};
use crate::engine::{Key, Policy, Status, Word};
use crate::table::{Filter, Sheet, Table};

/// The groups that each thread has room for at first. Setting a rare group's rows aside is quicker than keeping it.
const ROOM: usize = 32;
/// A streamed table stays in memory if any of its rows are set aside, which pays only while groups do not recur. So
/// each table adds room, and each group that recurs adds more.
const ROOM_PER_TABLE: usize = 128;
const ROOM_PER_RECURRENCE: usize = 8;

/// Takes rows from any thread.
pub struct Reviewer<'a> {
    policy: &'a Policy,
    filter: &'a Filter,
    sorter: Arc<Sorter>,
    /// Each verdict, and the group that it is about now.
    judgements: Vec<(Key, Arc<Judgement>)>,
    /// One for each thread.
    tallies: Vec<Mutex<Tally>>,
}

impl<'a> Reviewer<'a> {
    pub fn new(policy: &'a Policy, filter: &'a Filter, judgements: Vec<Judgement>) -> Self {
        Self::with_room(policy, filter, judgements, ROOM)
    }

    pub(super) fn with_room(policy: &'a Policy, filter: &'a Filter, judgements: Vec<Judgement>, room: usize) -> Self {
        let (sorter, keys) = Sorter::heeding(&judgements, policy);
        let judgements = keys.into_iter().zip(judgements.into_iter().map(Arc::new)).collect();
        let tallies = (0..=rayon::current_num_threads()).map(|_| Mutex::new(Tally::new(policy, room))).collect();
        Self { policy, filter, sorter: Arc::new(sorter), judgements, tallies }
    }

    fn own_tally(&self) -> MutexGuard<'_, Tally> {
        let own = rayon::current_thread_index().map_or(0, |thread| thread + 1);
        self.tallies[own % self.tallies.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the rows that pass the filter, from the sheets that `number` gives a file's number for.
    pub fn add(&self, table: &Arc<Table>, number: impl Fn(&Sheet) -> Option<usize> + Sync) {
        table.map_blocks(|rows| {
            if let Some(file) = number(rows.sheet()) {
                let rows = rows.clone().zip(self.filter.matches_each(rows.warmed()));
                // No filter hides a line that could not be read: it might have matched.
                let rows = rows
                    .filter(|(row, matches)| *matches || row.answer().status == Status::Invalid)
                    .map(|(row, _)| row);
                self.own_tally().add(&self.sorter, table, file, rows);
            }
        });
        let mut tally = self.own_tally();
        tally.room += ROOM_PER_TABLE + ROOM_PER_RECURRENCE * std::mem::take(&mut tally.recurring);
    }

    /// Takes out the rows that were set aside, by section, each with the times of all its rows. Gives them, and the
    /// groups that must be whole.
    fn take_overflows(&mut self) -> (HashMap<Key, Overflow>, HashSet<Key>) {
        let mut sections = HashMap::<_, Overflow>::new();
        let mut whole: HashSet<_> = self.judgements.iter().map(|(key, _)| *key).collect();
        let tallies = self.tallies.iter_mut().map(|tally| tally.get_mut().unwrap_or_else(PoisonError::into_inner));
        let mut tallies = Vec::from_iter(tallies);
        tallies.par_iter_mut().for_each(|tally| tally.close());
        for tally in tallies {
            for (section, Overflow { piles, timeline, .. }) in tally.overflows.drain() {
                let overflow = sections.entry(section).or_default();
                overflow.piles.extend(piles);
                overflow.timeline.merge(&timeline);
            }
            whole.extend(tally.groups.keys());
        }
        (sections, whole)
    }

    pub fn finish(mut self) -> Review {
        let (sections, whole) = self.take_overflows();
        let set_aside = |(section, Overflow { piles, timeline, .. })| {
            (section, (Vec::new(), Aside::new(Piles::new(piles), &self.sorter, &whole, || self.own_tally()), timeline))
        };
        let sections: Vec<_> = Vec::from_iter(sections).into_par_iter().map(set_aside).collect();
        let mut sections: HashMap<_, _> = sections.into_iter().collect();

        let tallies = self.tallies.into_iter().map(|tally| tally.into_inner().unwrap_or_else(PoisonError::into_inner));
        let is_used = |tally: &Tally| tally.total > 0 || !tally.groups.is_empty();
        let mut all = tallies.filter(is_used).reduce(Tally::merge).unwrap_or_default();
        let mut review = Review { total: all.total, invalid: all.invalid, ..Review::default() };
        for (key, judgement) in self.judgements {
            match all.groups.get_mut(&key) {
                Some(group) => group.judgements.push(judgement),
                None => review.stray_verdicts += 1,
            }
        }
        review.invalid_lines = all.invalid_lines.into_values().take(MOST_INVALID).collect();
        for (code, counts) in self.policy.codes().zip(all.written) {
            for (&status, count) in Status::ALL.iter().zip(counts).filter(|(_, count)| *count > 0) {
                review.written.add(status, code, count);
                // Admitted requests are one group, but have two codes. Those are the same as written.
                if status == Status::Allowed {
                    review.enforced.add(status, code, count);
                }
            }
        }

        all.groups.into_values().for_each(|group| sections.entry(group.section).or_default().0.push(group));
        let names = Arc::new(all.roster.names);
        let section = |(whole, aside, timeline)| Section::of(Groups::new(whole, aside, &names), timeline);
        let sections = Vec::from_iter(sections.into_values()).into_par_iter().filter_map(section);
        review.with_sections(sections.collect())
    }
}
