//! Rows that were set aside because there was no room for their groups.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use super::group::Place;
use super::member::{Key, Member, Sorter};
use crate::engine::{Fact, Name};
use crate::table::signature::Signature;
use crate::table::{Row, RowId, Runs, Table};

/// Some rows of one block and one section, in order, each with its group. Never empty.
pub struct Pile {
    table: Arc<Table>,
    file: usize,
    rows: Box<[(RowId, Key)]>,
}

impl Pile {
    pub fn new(table: &Arc<Table>, file: usize, rows: &[(RowId, Key)]) -> Self {
        Self { table: Arc::clone(table), file, rows: rows.into() }
    }

    pub fn row(&self, at: usize) -> Row<'_> {
        self.table.row(self.rows[at].0)
    }

    pub fn place(&self, at: usize) -> Place {
        Place::of(&self.row(at), self.file)
    }

    /// Shows `join` a row as a member of the group that it was set aside for, and the number of its file.
    pub fn show(&self, at: usize, sorter: &Sorter, signature: &mut Signature, mut join: impl FnMut(&Member, usize)) {
        sorter.sort(&self.row(at), signature, |member| {
            if member.key == self.rows[at].1 {
                join(member, self.file);
            }
        });
    }
}

/// Those of one section, with their rows numbered in the order of the log.
#[derive(Default)]
pub struct Piles {
    all: Vec<Pile>,
    numbers: Runs,
}

impl Piles {
    pub fn new(mut all: Vec<Pile>) -> Self {
        all.sort_by_cached_key(|pile| pile.place(0));
        Self { numbers: all.iter().map(|pile| pile.rows.len()).collect(), all }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Each pile, and the numbers of its rows.
    pub fn iter(&self) -> impl Iterator<Item = (&Pile, Range<usize>)> {
        self.all.iter().zip(self.numbers.iter())
    }

    /// A row's pile, and its place there.
    pub fn locate(&self, row: u32) -> Option<(&Pile, usize)> {
        self.numbers.find(row as usize).map(|(pile, rows)| (&self.all[pile], row as usize - rows.start))
    }

    /// A row's group.
    pub fn key(&self, row: u32) -> Key {
        self.locate(row).map(|(pile, at)| pile.rows[at].1).unwrap_or_default()
    }

    /// Each row's group.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.all.iter().flat_map(|pile| &pile.rows).map(|(_, key)| key)
    }

    pub fn callers(&self) -> HashSet<&Name> {
        let mut callers = HashSet::with_capacity(self.len());
        for pile in &self.all {
            callers.extend((0..pile.rows.len()).filter_map(|at| pile.row(at).name_of(Fact::Caller)));
        }
        callers
    }
}
