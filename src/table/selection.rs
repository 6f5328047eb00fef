//! The rows that pass a filter, in a chosen order, and counts over all rows.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::{Change, Filter, Row, RowId, Table};
use crate::engine::{Setting, Stage, Status, Word, words};

words! {
    pub enum Sort { File = "file", Problems = "problems first", Decision = "decision", Stage = "stage", Name = "name" }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub unchecked: usize,
    statuses: [usize; Status::ALL.len()],
    stages: [usize; Stage::ALL.len()],
    changes: [usize; 3],
}

impl Counts {
    pub fn add(&mut self, row: &Row) {
        *match row.passed() {
            Some(true) => &mut self.passed,
            Some(false) => &mut self.failed,
            None => &mut self.unchecked,
        } += 1;
        self.statuses[row.verdict().status.index()] += 1;
        row.verdict().stage().into_iter().for_each(|stage| self.stages[stage.index()] += 1);
        row.change().into_iter().for_each(|change| self.changes[change as usize] += 1);
    }

    pub fn merge(&mut self, other: &Self) {
        let sum = |mine: &mut [usize], theirs: &[usize]| mine.iter_mut().zip(theirs).for_each(|(a, b)| *a += b);
        sum(&mut self.statuses, &other.statuses);
        sum(&mut self.stages, &other.stages);
        sum(&mut self.changes, &other.changes);
        self.passed += other.passed;
        self.failed += other.failed;
        self.unchecked += other.unchecked;
    }

    pub fn status(&self, status: Status) -> usize {
        self.statuses[status.index()]
    }

    /// The rows that a stage decides.
    pub fn stage(&self, stage: Stage) -> usize {
        self.stages[stage.index()]
    }

    pub fn changed(&self, change: Change) -> usize {
        self.changes[change as usize]
    }
}

#[derive(Debug, Default)]
pub struct Selection {
    pub rows: Vec<RowId>,
    /// Of the whole table, whatever the filter.
    pub counts: Counts,
    /// How many rows each setting decides.
    pub decided: HashMap<Setting, usize>,
}

impl Row<'_> {
    /// Whether it failed, changed or could not be read.
    pub fn needs_a_look(&self) -> bool {
        self.passed() == Some(false) || self.change().is_some() || self.verdict().status == Status::Invalid
    }
}

impl Table {
    pub fn select(&self, filter: &Filter, sort: Sort) -> Selection {
        let parts = self.map_blocks(|rows| {
            // A place in a batch takes a quarter of the room of a row's id.
            let (mut part, mut places) = (Selection::default(), Vec::new());
            for (row, at) in rows.zip(0u16..) {
                part.counts.add(&row);
                row.verdict().setting.into_iter().for_each(|setting| *part.decided.entry(setting).or_default() += 1);
                places.extend(filter.matches(&row).then_some(at));
            }
            (part, places)
        });
        let room = parts.iter().map(|(_, places)| places.len()).sum();
        let mut all = Selection { rows: Vec::with_capacity(room), ..Selection::default() };
        for ((part, places), block) in parts.into_iter().zip(0..) {
            all.rows.extend(places.into_iter().map(|at| RowId { block, at: at.into() }));
            all.counts.merge(&part.counts);
            part.decided.into_iter().for_each(|(setting, rows)| *all.decided.entry(setting).or_default() += rows);
        }
        let rows = &mut all.rows;
        match sort {
            Sort::File => {}
            Sort::Problems => self.sort(rows, |row| (row.passed() != Some(false), !row.needs_a_look())),
            Sort::Decision => self.sort(rows, |row| (Reverse(row.verdict().status), row.verdict().code)),
            Sort::Stage => self.sort(rows, |row| (row.verdict().stage().is_none(), row.verdict().code)),
            Sort::Name => self.sort(rows, |row| {
                let name = row.name();
                // Most comparisons end at these first bytes, without following a pointer.
                let start: [u8; 8] =
                    std::array::from_fn(|at| name.as_bytes().get(at).map_or(0, u8::to_ascii_lowercase));
                (u64::from_be_bytes(start), name)
            }),
        }
        all
    }

    fn sort<'t, K: Ord + Send>(&'t self, rows: &mut [RowId], key: impl Fn(Row<'t>) -> K + Sync) {
        rows.par_sort_by_cached_key(|id| key(self.row(*id)));
    }
}
