//! Rows that were set aside because there was no room for their groups.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use super::Timeline;
use super::group::Place;
use super::member::{Key, Member};
use crate::engine::{Fact, Name};
use crate::table::{MAX_ROWS, Row, RowId, Runs, Table};

/// A row that is set aside, in as little room as it can take.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Stub {
    key: Key,
    caller: Option<NonZeroU64>,
    /// Its place in its block.
    at: u16,
}

const _: () = assert!(MAX_ROWS <= 1 << u16::BITS);

impl Stub {
    #[inline]
    pub fn of(Member { row, key, .. }: &Member) -> Self {
        Self { key: *key, caller: row.name_of(Fact::Caller).map(hash), at: row.id.at as u16 }
    }
}

/// It stands for a caller when callers are counted, which saves going back to each row.
#[inline]
pub fn hash(caller: &Name) -> NonZeroU64 {
    NonZeroU64::new(caller.hashed()).unwrap_or(NonZeroU64::MIN)
}

/// Some rows of one block and one section, in order. Never empty.
pub struct Pile {
    table: Arc<Table>,
    /// The number of their file.
    pub file: usize,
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

    #[inline]
    pub fn row(&self, at: usize) -> Row<'_> {
        self.table.row(RowId { block: self.block, at: self.rows[at].at.into() })
    }

    /// A row's group.
    pub fn key(&self, at: usize) -> Key {
        self.rows[at].key
    }

    pub fn place(&self, at: usize) -> Place {
        Place::of(&self.row(at), self.file)
    }
}

/// The piles of one section, in the order that a thread came to them, and the times of their rows.
#[derive(Default)]
pub struct Overflow {
    pub piles: Vec<Pile>,
    pub timeline: Timeline,
}

impl Overflow {
    pub fn add(&mut self, pile: Pile) {
        (0..pile.len()).filter_map(|at| pile.row(at).second()).for_each(|second| self.timeline.add(second));
        self.piles.push(pile);
    }
}

/// The same once all have come, with their rows numbered in the order of the log.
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

    /// Each row's group.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Key> {
        self.all.iter().flat_map(|pile| &pile.rows).map(|row| row.key)
    }

    /// The hash of each row's caller.
    pub fn callers(&self) -> impl Iterator<Item = NonZeroU64> {
        self.all.iter().flat_map(|pile| &pile.rows).filter_map(|row| row.caller)
    }
}
