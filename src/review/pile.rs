//! Rows that were set aside because there was no room for their groups.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use super::group::Place;
use super::member::{Key, Member, Sorter};
use crate::engine::{Fact, Name};
use crate::table::signature::Signature;
use crate::table::{Row, RowId, Runs, Table};

/// A row that is set aside, in as little room as it can take.
#[derive(Clone, Copy)]
pub struct Stub {
    key: Key,
    /// A hash, so that callers can be counted without going back to each row.
    caller: Option<NonZeroU32>,
    /// Its place in its block.
    at: u32,
}

impl Stub {
    #[inline]
    pub fn of(Member { row, key, .. }: &Member) -> Self {
        Self { key: *key, caller: row.name_of(Fact::Caller).map(hash), at: row.id.at }
    }
}

#[inline]
pub fn hash(caller: &Name) -> NonZeroU32 {
    NonZeroU32::new(caller.hashed() as u32).unwrap_or(NonZeroU32::MIN)
}

/// Some rows of one block and one section, in order. Never empty.
pub struct Pile {
    table: Arc<Table>,
    file: usize,
    block: u32,
    rows: Box<[Stub]>,
}

impl Pile {
    pub fn new(table: &Arc<Table>, file: usize, block: u32, rows: &[Stub]) -> Self {
        Self { table: Arc::clone(table), file, block, rows: rows.into() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, at: usize) -> Row<'_> {
        self.table.row(RowId { block: self.block, at: self.rows[at].at })
    }

    /// The places of the rows that have a caller, each with its hash.
    pub fn callers(&self) -> impl Iterator<Item = (usize, u32)> {
        self.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.caller?.get())))
    }

    pub fn place(&self, at: usize) -> Place {
        Place::of(&self.row(at), self.file)
    }

    /// Shows `join` a row as a member of the group that it was set aside for, and the number of its file.
    pub fn show(&self, at: usize, sorter: &Sorter, signature: &mut Signature, mut join: impl FnMut(&Member, usize)) {
        sorter.sort(&self.row(at), signature, |member| {
            if member.key == self.rows[at].key {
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
        Self { numbers: all.iter().map(Pile::len).collect(), all }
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
        self.locate(row).map(|(pile, at)| pile.rows[at].key).unwrap_or_default()
    }

    /// Each row's group.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.all.iter().flat_map(|pile| &pile.rows).map(|row| &row.key)
    }
}
