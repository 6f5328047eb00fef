//! Up to a few thousand rows, packed: each name is stored once, and a row is a few dozen bytes.

mod found;
mod index;
mod packer;
mod rule_keys;
mod shortcut;
mod verdicts;

use std::hint::black_box;

use jiff::Timestamp;

use self::found::Found;
use self::index::Index;
pub use self::packer::Packer;
pub use self::verdicts::Verdicts;
use crate::engine::{Classification, Extras, Fact, Facts, Mode, Name, Names, RequestList, Trust};
use crate::files::Diagnostic;
use crate::files::read::record::Recorded;

/// Small enough to share work among cores, and for names to be numbered in 16 bits.
pub const MAX_ROWS: usize = 4096;
/// An index past the end of any pool.
const NONE: u16 = u16::MAX;
const NO_TIME: i32 = i32::MAX;

#[derive(Debug, Default)]
pub struct Batch {
    rows: Vec<Packed>,
    labels: Vec<Label>,
    names: Vec<Name>,
    /// For each name, a bit for each fact that has it.
    uses: Vec<u16>,
    extras: Vec<Extras>,
    recorded: Vec<Recorded>,
    invalid: Vec<Diagnostic>,
    /// Each row's id and then its trace id.
    ids: String,
}

/// What a decision depends on.
#[derive(Clone, Copy, Debug)]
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
}

/// The rest of a row, kept apart since an edit reads none of it.
#[derive(Clone, Copy, Debug)]
struct Label {
    // The time is two fields, since a pair would be padded.
    second: i64,
    /// `NO_TIME` if not given.
    nanosecond: i32,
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

impl Packed {
    const EMPTY: Self = Self {
        names: [NONE; 9],
        extras: NONE,
        trust: None,
        classification: None,
        mode: None,
        has_tokens: false,
        tokens: 0,
        seconds: f64::NAN,
    };
}

impl Place {
    fn line(number: u64, recorded: u16) -> Self {
        Self::Line { line: [(number >> 32) as u32, number as u32], recorded }
    }
}

/// Where a row comes from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// A scenario of the sheet, and a row of its matrix.
    Scenario {
        index: usize,
        row: usize,
    },
    Line(u64),
    Invalid(&'a Diagnostic),
}

impl Batch {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn facts(&self, at: usize) -> Facts<'_> {
        let row = &self.rows[at];
        Facts {
            names: Names::Pooled(&row.names, &self.names),
            assumed: None,
            trust: row.trust,
            classification: row.classification,
            tokens: row.has_tokens.then_some(row.tokens),
            seconds: Some(row.seconds).filter(|seconds| !seconds.is_nan()),
            extras: self.extras.get(usize::from(row.extras)).unwrap_or(Extras::NONE),
        }
    }

    /// Brings names that recur into the cache. Fetching them in order is quicker than as each row needs one.
    pub fn warm(&self) {
        if self.names.len() < self.rows.len() {
            black_box(self.names.iter().fold(0, |sum, name| sum ^ name.hashed()));
        }
    }

    /// The request's id and trace id.
    #[inline]
    pub fn ids(&self, at: usize) -> [Option<&str>; 2] {
        let start = at.checked_sub(1).map_or(0, |previous| self.labels[previous].id_ends[1]);
        let [middle, end] = self.labels[at].id_ends;
        [(start, middle), (middle, end)].map(|(from, to)| (from < to).then(|| &self.ids[from as usize..to as usize]))
    }

    #[inline]
    pub fn second(&self, at: usize) -> Option<i64> {
        let label = &self.labels[at];
        (label.nanosecond != NO_TIME).then_some(label.second)
    }

    pub fn time(&self, at: usize) -> Option<Timestamp> {
        Timestamp::new(self.second(at)?, self.labels[at].nanosecond).ok()
    }

    #[inline]
    pub fn recorded(&self, at: usize) -> Option<&Recorded> {
        // Most logs have none, and then the row is not fetched.
        self.recorded.first()?;
        let Place::Line { recorded, .. } = self.labels[at].place else { return None };
        self.recorded.get(usize::from(recorded))
    }

    /// The mode that the row's scenario asks to be judged in.
    pub fn mode(&self, at: usize) -> Option<Mode> {
        self.rows[at].mode
    }

    #[inline]
    pub fn origin(&self, at: usize) -> Origin<'_> {
        match self.labels[at].place {
            Place::Scenario { index, row } => Origin::Scenario { index: index as usize, row: row as usize },
            Place::Line { line: [high, low], .. } => Origin::Line(u64::from(high) << 32 | u64::from(low)),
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
}

impl RequestList for Batch {
    fn len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn facts(&self, at: usize) -> Facts<'_> {
        self.facts(at)
    }

    fn map_names<T: Copy>(&self, slot: usize, map: impl Fn(Option<&Name>) -> T) -> impl Fn(usize) -> T {
        let (names, if_missing) = (self.names.iter().zip(&self.uses), map(None));
        let answers =
            Vec::from_iter(names.map(|(name, uses)| if uses & 1 << slot == 0 { if_missing } else { map(Some(name)) }));
        move |at| *answers.get(usize::from(self.rows[at].names[slot])).unwrap_or(&if_missing)
    }
}
