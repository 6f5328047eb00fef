//! How many rows pass, and how many have each status, stage and change.

use super::{Change, Row};
use crate::engine::{Code, Stage, Status, Word};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub unchecked: usize,
    statuses: [usize; Status::ALL.len()],
    codes: [usize; Code::ALL.len()],
    changes: [usize; 3],
}

impl Counts {
    /// Counts so many rows like this one.
    pub fn add(&mut self, row: &Row, count: usize) {
        *match row.passed() {
            Some(true) => &mut self.passed,
            Some(false) => &mut self.failed,
            None => &mut self.unchecked,
        } += count;
        self.statuses[row.answer().status.index()] += count;
        self.codes[row.answer().code.index()] += count;
        row.change().into_iter().for_each(|change| self.changes[change as usize] += count);
    }

    pub fn merge(&mut self, other: &Self) {
        let sum = |mine: &mut [usize], theirs: &[usize]| mine.iter_mut().zip(theirs).for_each(|(a, b)| *a += b);
        sum(&mut self.statuses, &other.statuses);
        sum(&mut self.codes, &other.codes);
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
        Code::ALL.iter().filter(|code| code.stage() == Some(stage)).map(|code| self.codes[code.index()]).sum()
    }

    pub fn has_changes(&self) -> bool {
        self.changes != [0; _]
    }

    pub fn changed(&self, change: Change) -> usize {
        self.changes[change as usize]
    }
}
