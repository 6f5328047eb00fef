//! Answers about every possible request: what an edit admits, invariants, lint and coverage.
//!
//! All four put their questions to [`proof`]. Each takes a [`Budget`], and says "undecided" rather than guess.

mod coverage;
mod diff;
mod invariants;
mod lint;
mod mentions;
mod nearby;
mod proof;
mod spelling;
#[cfg(test)]
mod tests;
mod wording;

use std::time::{Duration, Instant};

pub use coverage::{Coverage, Keep, Missed, coverage};
pub use diff::{Changed, Comparison, Diff, Witness, diff};
pub use invariants::{Proved, invariants};
pub use lint::{Finding, Lint, lint};

/// How many rules or invariants share a solver. Each answer takes time in proportion to all that it holds.
const BATCH: usize = 256;

/// The moment at which proofs give up.
#[derive(Clone, Copy, Debug)]
pub struct Budget(Option<Instant>);

impl Budget {
    /// This long, from now.
    pub fn of(time: Duration) -> Self {
        Self(Instant::now().checked_add(time))
    }

    fn is_spent(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }

    fn check(self) -> Result<(), Undecided> {
        if self.is_spent() { Err(Undecided) } else { Ok(()) }
    }
}

/// A proof ran past its budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Undecided;
