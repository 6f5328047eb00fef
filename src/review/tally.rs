//! What one thread has counted.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use rayon::prelude::*;

use super::Group;
use super::callers::Roster;
use super::member::Sorter;
use super::pile::{Overflow, Pile, Stub};
use crate::engine::{Key, Policy, Status, Word};
use crate::files::Diagnostic;
use crate::table::{MAX_ROWS, Row, Table};

/// Invalid lines past these are only counted.
pub const MOST_INVALID: usize = 1000;
/// Frequent groups have this many times the room, since they would be kept whole in the end anyway.
const ROOM_IF_FREQUENT: usize = 64;

#[derive(Default)]
// Threads that write to one cache line hold each other up.
#[repr(align(128))]
pub struct Tally {
    pub total: usize,
    pub invalid: usize,
    pub invalid_lines: BTreeMap<(usize, u64), Diagnostic>,
    /// For each of the policy's codes, how many have each status as it is written.
    pub written: Vec<[usize; Status::ALL.len()]>,
    pub groups: HashMap<Key, Box<Group>>,
    pub roster: Roster,
    /// How many groups it takes in, frequent or not. The rows of any others are set aside.
    pub room: usize,
    /// How many groups have had a second row since this was last looked at.
    pub recurring: usize,
    /// The rows that were set aside, by section.
    pub overflows: HashMap<Key, Overflow>,
    sightings: Sightings,
}

impl Tally {
    pub fn new(policy: &Policy, room: usize) -> Self {
        Self { written: policy.codes().map(|_| [0; _]).collect(), room, ..Self::default() }
    }

    /// Takes rows of one block of a table, which are from the file with this number.
    pub fn add<'t>(&mut self, sorter: &Sorter, table: &Arc<Table>, file: usize, rows: impl Iterator<Item = Row<'t>>) {
        let (mut members, mut block) = (Vec::with_capacity(MAX_ROWS), 0);
        self.sightings.keep_up(self.total);
        for row in rows {
            (self.total, block) = (self.total + 1, row.id.block);
            let answer = row.answer();
            if answer.status == Status::Invalid {
                row.problem().into_iter().for_each(|problem| self.add_invalid((file, row.line()), problem));
                continue;
            }
            self.written[answer.code_index()][answer.status.index()] += 1;
            sorter.sort(&row, |member| members.push((Stub::of(member), member.section, member.within.is_some())));
        }

        // In a loop of their own, the fetches of several groups from memory overlap.
        let (mut members, mut piles) = (members.into_iter(), HashMap::<_, Vec<_>>::new());
        while let Some((stub, section, is_within_next)) = members.next() {
            let (key, row) = (stub.key(), stub.row(table, block));
            if let Some(group) = self.groups.get_mut(&key) {
                self.recurring += usize::from(group.count == 1);
                group.add(&row, file, &mut self.roster);
            } else if self.groups.len() < self.room
                || (self.groups.len() / ROOM_IF_FREQUENT < self.room && self.sightings.is_frequent(key))
            {
                self.join_one(sorter, key, &row, file);
            } else {
                piles.entry(section).or_default().push(stub);
                continue;
            }
            // The outer group gets these rows all at once, later.
            if is_within_next {
                members.next();
            }
        }
        for (section, rows) in piles {
            self.overflows.entry(section).or_default().add(table, file, block, &rows);
        }
    }

    /// Gives each group the rows of those that lie within it, and each section's overflow the times of its whole
    /// groups. That is done once, after the last `add`.
    pub fn close(&mut self) {
        let numbers = Vec::from_iter(0..self.roster.names.len() as u32);
        for outer in Vec::from_iter(self.groups.values().filter_map(|group| group.outer().map(Box::new))) {
            match self.groups.entry(outer.key) {
                Entry::Occupied(known) => known.into_mut().merge(*outer, &numbers),
                Entry::Vacant(new) => _ = new.insert(outer),
            }
        }
        self.groups.values().for_each(|it| self.overflows.entry(it.section).or_default().timeline.merge(&it.timeline));
    }

    /// Adds some of a pile's rows to their groups, whether there is room or not.
    pub fn join(&mut self, sorter: &Sorter, pile: &Pile, places: &[usize]) {
        places.iter().for_each(|at| self.join_one(sorter, pile.key(*at), &pile.row(*at), pile.file));
    }

    fn join_one(&mut self, sorter: &Sorter, key: Key, row: &Row, file: usize) {
        let group = match self.groups.entry(key) {
            Entry::Occupied(known) => Some(known.into_mut()),
            Entry::Vacant(new) => sorter.group(key, row, file).map(|group| new.insert(group.into())),
        };
        group.into_iter().for_each(|group| group.add(row, file, &mut self.roster));
    }

    fn add_invalid(&mut self, place: (usize, u64), problem: &Diagnostic) {
        self.invalid += 1;
        self.invalid_lines.insert(place, problem.clone());
        if self.invalid_lines.len() > MOST_INVALID {
            self.invalid_lines.pop_last();
        }
    }

    pub fn merge(mut self, mut other: Self) -> Self {
        self.total += other.total;
        self.invalid += other.invalid;
        self.invalid_lines.append(&mut other.invalid_lines);
        let written = self.written.as_flattened_mut().iter_mut().zip(other.written.as_flattened());
        written.for_each(|(count, more)| *count += more);

        let numbers: Vec<_> = other.roster.names.iter().map(|caller| self.roster.number(caller)).collect();
        let twins = self.groups.iter_mut().filter_map(|(key, group)| Some((group, other.groups.remove(key)?)));
        Vec::from_iter(twins).into_par_iter().for_each(|(group, twin)| group.merge(*twin, &numbers));
        Vec::from_iter(other.groups.values_mut()).into_par_iter().for_each(|group| {
            let theirs = std::mem::take(&mut group.callers);
            group.callers.merge(theirs, &numbers);
        });
        self.groups.extend(other.groups);
        self
    }
}

/// About how often groups have come up among the latest rows.
#[derive(Default)]
struct Sightings {
    counts: Vec<u8>,
    /// The number of rows at which the counts start afresh.
    until: usize,
}

impl Sightings {
    /// A group that comes up so often in so many rows is quicker to keep whole.
    const FREQUENT: u8 = 24;
    const ROWS: usize = 1 << 16;

    fn keep_up(&mut self, rows: usize) {
        if rows >= self.until {
            *self = Self { counts: vec![0; Self::ROWS / 2], until: rows + Self::ROWS };
        }
    }

    /// Counts one more.
    #[inline]
    fn is_frequent(&mut self, group: Key) -> bool {
        let count = &mut self.counts[group.0 as usize % (Self::ROWS / 2)];
        *count = count.saturating_add(1);
        *count >= Self::FREQUENT
    }
}
