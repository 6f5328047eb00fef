//! Up to a few thousand rows, packed: each name is stored once, and a row is a few dozen bytes.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiff::Timestamp;

use crate::engine::{Classification, Extras, Fact, Facts, Mode, Name, Policy, Request, Trust, Verdict};
use crate::files::Diagnostic;
use crate::files::log::Line;
use crate::files::read::record::Recorded;

/// Few enough that all of a batch's names can be numbered in 16 bits.
pub const MAX_ROWS: usize = 4096;
/// An index past the end of any pool.
const NONE: u16 = u16::MAX;

#[derive(Debug, Default)]
pub struct Batch {
    rows: Vec<Packed>,
    names: Vec<Name>,
    /// For each name, a bit for each fact that has it.
    uses: Vec<u16>,
    extras: Vec<Extras>,
    recorded: Vec<Recorded>,
    invalid: Vec<Diagnostic>,
    /// Each row's id and then its trace id.
    ids: String,
}

#[derive(Debug)]
struct Packed {
    names: [u16; 9],
    extras: u16,
    trust: Option<Trust>,
    classification: Option<Classification>,
    mode: Option<Mode>,
    has_tokens: bool,
    tokens: u64,
    /// NaN if not given.
    seconds: f64,
    /// Nanoseconds are `i32::MAX` if no time is given.
    time: (i64, i32),
    id_ends: [u32; 2],
    place: Place,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Scenario { index: u32, row: u32 },
    // The line is split so that the enum packs into twelve bytes.
    Line { line: [u32; 2], recorded: u16 },
    Invalid(u16),
}

/// Where a row comes from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// A scenario of the sheet, and a row of its matrix.
    Scenario {
        index: usize,
        row: usize,
    },
    Line(u64, Option<&'a Recorded>),
    Invalid(&'a Diagnostic),
}

impl Batch {
    #[inline]
    pub fn facts(&self, at: usize) -> Facts<'_> {
        let row = &self.rows[at];
        Facts {
            names: row.names.map(|name| self.names.get(usize::from(name))),
            trust: row.trust,
            classification: row.classification,
            tokens: row.has_tokens.then_some(row.tokens),
            seconds: Some(row.seconds).filter(|seconds| !seconds.is_nan()),
            extras: self.extras.get(usize::from(row.extras)).unwrap_or(Extras::NONE),
        }
    }

    /// The request's id and trace id.
    pub fn ids(&self, at: usize) -> [Option<&str>; 2] {
        let start = at.checked_sub(1).map_or(0, |previous| self.rows[previous].id_ends[1]);
        let [middle, end] = self.rows[at].id_ends;
        [(start, middle), (middle, end)].map(|(from, to)| (from < to).then(|| &self.ids[from as usize..to as usize]))
    }

    pub fn time(&self, at: usize) -> Option<Timestamp> {
        let (seconds, nanoseconds) = self.rows[at].time;
        (nanoseconds != i32::MAX).then(|| Timestamp::new(seconds, nanoseconds).ok())?
    }

    /// The mode that the row's scenario asks to be judged in.
    pub fn mode(&self, at: usize) -> Option<Mode> {
        self.rows[at].mode
    }

    #[inline]
    pub fn origin(&self, at: usize) -> Origin<'_> {
        match self.rows[at].place {
            Place::Scenario { index, row } => Origin::Scenario { index: index as usize, row: row as usize },
            Place::Line { line: [high, low], recorded } => {
                Origin::Line(u64::from(high) << 32 | u64::from(low), self.recorded.get(usize::from(recorded)))
            }
            Place::Invalid(index) => Origin::Invalid(&self.invalid[usize::from(index)]),
        }
    }

    /// Each name that a fact has in some row, once.
    pub fn names_of(&self, fact: Fact) -> impl Iterator<Item = &Name> {
        let bit = fact.slot().map_or(0, |slot| 1 << slot);
        self.names.iter().zip(&self.uses).filter(move |(_, uses)| *uses & bit != 0).map(|(name, _)| name)
    }

    /// The distinct extras of the rows.
    pub fn extras(&self) -> &[Extras] {
        &self.extras
    }

    /// Decides every row. A scenario's own mode wins over `as_if`.
    pub fn judge(&self, policy: &Policy, as_if: Option<Mode>) -> Arc<[Verdict]> {
        let verdicts = self.rows.iter().enumerate().map(|(at, row)| match row.place {
            Place::Invalid(_) => Verdict::INVALID,
            _ => policy.judge(self.facts(at), row.mode.or(as_if)),
        });
        verdicts.collect()
    }
}

/// Packs rows, starting a new batch whenever one is full.
#[derive(Default)]
pub struct Packer {
    full: Vec<Arc<Batch>>,
    batch: Batch,
    names: Index,
    extras: Index,
    recorded: Index,
}

/// Finds the values of a pool again.
#[derive(Default)]
struct Index {
    places: HashTable<u16>,
    hasher: RandomState,
}

impl Index {
    #[inline]
    fn intern<T: Hash + Eq + Clone>(&mut self, pool: &mut Vec<T>, value: Option<&T>) -> u16 {
        let Some(value) = value else { return NONE };
        let hash = self.hasher.hash_one(value);
        if let Some(place) = self.places.find(hash, |place| pool[usize::from(*place)] == *value) {
            return *place;
        }
        pool.push(value.clone());
        let place = pool.len() as u16 - 1;
        self.places.insert_unique(hash, place, |place| self.hasher.hash_one(&pool[usize::from(*place)]));
        place
    }
}

impl Packer {
    pub fn scenario(&mut self, request: &Request, mode: Option<Mode>, index: usize, row: usize) {
        self.push(request, mode, Place::Scenario { index: index as u32, row: row as u32 });
    }

    pub fn line(&mut self, number: u64, line: Line) {
        match line {
            Ok(record) => {
                let recorded = self.recorded.intern(&mut self.batch.recorded, record.recorded.as_ref());
                self.push(
                    &record.request,
                    None,
                    Place::Line { line: [(number >> 32) as u32, number as u32], recorded },
                );
            }
            Err(diagnostic) => {
                self.batch.invalid.push(*diagnostic);
                self.push(&Request::default(), None, Place::Invalid(self.batch.invalid.len() as u16 - 1));
            }
        }
    }

    fn push(&mut self, request: &Request, mode: Option<Mode>, place: Place) {
        let batch = &mut self.batch;
        let id_ends = [&request.id, &request.trace_id].map(|id| {
            batch.ids.push_str(id.as_deref().unwrap_or_default());
            batch.ids.len() as u32
        });
        let names = request.names.each_ref().map(|name| self.names.intern(&mut batch.names, name.as_ref()));
        batch.uses.resize(batch.names.len(), 0);
        for (slot, name) in names.into_iter().enumerate().filter(|(_, name)| *name != NONE) {
            batch.uses[usize::from(name)] |= 1 << slot;
        }
        batch.rows.push(Packed {
            names,
            extras: self
                .extras
                .intern(&mut batch.extras, Some(&request.extras).filter(|extras| *extras != Extras::NONE)),
            trust: request.trust,
            classification: request.classification,
            mode,
            has_tokens: request.tokens.is_some(),
            tokens: request.tokens.unwrap_or_default(),
            seconds: request.seconds.unwrap_or(f64::NAN),
            time: request.time.map_or((0, i32::MAX), |time| (time.as_second(), time.subsec_nanosecond())),
            id_ends,
            place,
        });
        if batch.rows.len() == MAX_ROWS || batch.ids.len() > 1 << 30 {
            *self = Self { full: std::mem::take(self).finish(), ..Self::default() };
        }
    }

    pub fn finish(mut self) -> Vec<Arc<Batch>> {
        if !self.batch.rows.is_empty() {
            self.batch.rows.shrink_to_fit();
            self.batch.names.shrink_to_fit();
            self.batch.extras.shrink_to_fit();
            self.batch.ids.shrink_to_fit();
            self.full.push(Arc::new(self.batch));
        }
        self.full
    }
}
