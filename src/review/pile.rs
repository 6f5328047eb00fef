//! Rows that were set aside because there was no room for their groups.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use super::Timeline;
use super::group::Place;
use super::member::Member;
use crate::engine::{Fact, Key, Name};
use crate::table::{MAX_ROWS, Row, RowId, Runs, Table};

/// A set of more callers would not stay in the cache.
const MOST_KNOWN: usize = 3500;

/// A row that is set aside, in as little room as it can take.
#[derive(Clone, Copy)]
pub struct Stub {
    key: Key,
    /// Its place in its block.
    at: u16,
}

const _: () = assert!(MAX_ROWS <= 1 << u16::BITS);

impl Stub {
    #[inline]
    pub fn of(Member { row, key, .. }: &Member) -> Self {
        Self { key: *key, at: row.id.at as u16 }
    }

    /// Its group.
    pub fn key(self) -> Key {
        self.key
    }

    #[inline]
    pub fn row(self, table: &Table, block: u32) -> Row<'_> {
        table.row(RowId { block, at: self.at.into() })
    }
}

/// Some rows of one block and one section, in order. Never empty.
pub struct Pile {
    table: Arc<Table>,
    /// The number of their file.
    pub file: usize,
    block: u32,
    rows: Box<[Stub]>,
    /// The hashes of their callers, but for some that another pile of the section has.
    callers: Box<[u64]>,
}

impl Pile {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn row(&self, at: usize) -> Row<'_> {
        self.rows[at].row(&self.table, self.block)
    }

    /// A row's group.
    pub fn key(&self, at: usize) -> Key {
        self.rows[at].key
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Key> {
        self.rows.iter().map(|row| row.key)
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
    /// Their callers, up to `MOST_KNOWN`.
    known: HashSet<u64>,
}

impl Overflow {
    /// Takes rows of one block, while they are still in the cache.
    pub fn add(&mut self, table: &Arc<Table>, file: usize, block: u32, stubs: &[Stub]) {
        let mut callers = Vec::with_capacity(stubs.len());
        for row in stubs.iter().map(|stub| stub.row(table, block)) {
            row.second().into_iter().for_each(|second| self.timeline.add(second));
            let is_new = |caller: &u64| {
                !self.known.contains(caller) && (self.known.len() == MOST_KNOWN || self.known.insert(*caller))
            };
            callers.extend(row.name_of(Fact::Caller).map(Name::hashed).filter(is_new));
        }
        self.piles.push(Pile {
            table: Arc::clone(table),
            file,
            block,
            rows: stubs.into(),
            callers: callers[..].into(),
        });
    }
}

/// The same once all have come, with their rows numbered in the order of the log.
#[derive(Default)]
pub struct Piles {
    pub all: Vec<Pile>,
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
        self.all.iter().flat_map(Pile::keys)
    }

    /// The hash of each caller, once or more, in runs.
    pub fn callers(&self) -> impl Iterator<Item = &[u64]> {
        self.all.iter().map(|pile| &*pile.callers)
    }
}
