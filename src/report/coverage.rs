//! The result of `coverage`, as text and JSON.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Palette;
use super::shown;
use crate::analysis::{Coverage, Missed};
use crate::text::{counted, grouped};

/// The most missed changes that text lists for one policy.
const LISTED: usize = 100;

/// One workspace's coverage.
pub struct Covered {
    pub policy: PathBuf,
    pub coverage: Coverage,
}

#[derive(Serialize)]
pub struct Total {
    caught: usize,
    missed: usize,
    equivalent: usize,
    pub undecided: usize,
    failing: usize,
}

impl Total {
    pub fn of(all: &[Covered]) -> Self {
        let sum = |count: fn(&Coverage) -> usize| all.iter().map(|one| count(&one.coverage)).sum();
        Self {
            caught: sum(|one| one.caught),
            missed: sum(|one| one.missed.len()),
            equivalent: sum(|one| one.equivalent),
            undecided: sum(|one| one.undecided),
            failing: sum(|one| one.failing),
        }
    }

    /// Of the changes that may alter a decision, how many are caught.
    pub fn percent(&self) -> f64 {
        match self.caught + self.missed + self.undecided {
            0 => 100.0,
            changes => 100.0 * self.caught as f64 / changes as f64,
        }
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [caught, missed, equivalent] = [self.caught, self.missed, self.equivalent].map(grouped);
        write!(f, "{}% covered: {caught} caught, {missed} missed, {equivalent} equivalent", self.percent().floor())?;
        if self.undecided > 0 { write!(f, ", {} undecided", grouped(self.undecided)) } else { Ok(()) }
    }
}

pub fn text(all: &[Covered], generated: Option<&Path>, palette: Palette, out: &mut dyn Write) -> io::Result<()> {
    let Palette { good, bad, bold, dim } = palette;
    for Covered { policy, coverage: Coverage { missed, .. } } in
        all.iter().filter(|one| !one.coverage.missed.is_empty())
    {
        for Missed { change, line, .. } in missed.iter().take(LISTED) {
            writeln!(out, "{bad}MISSED{bad:#} {}:{line}  {bold}{change}{bold:#}", shown(policy))?;
        }
        if missed.len() > LISTED {
            writeln!(out, "{dim}and {} more; --format json lists all{dim:#}", grouped(missed.len() - LISTED))?;
        }
        writeln!(out)?;
    }
    for one in all.chunks(1).filter(|_| all.len() > 1) {
        writeln!(out, "{}: {}", shown(&one[0].policy), Total::of(one))?;
    }
    let total = Total::of(all);
    writeln!(out, "{0}{total}{0:#}", if total.missed + total.undecided > 0 { bold } else { good })?;
    if total.failing > 0 {
        writeln!(out, "{bad}{} left out{bad:#}; see `gatelab check`", counted(total.failing, "failing row"))?;
    }
    match generated.zip(all.first()) {
        Some((file, first)) => {
            let scenarios = counted(first.coverage.scenarios.len(), "scenario");
            writeln!(out, "wrote {scenarios} to {}, to catch what was missed", shown(file))
        }
        None if total.missed > 0 => writeln!(out, "{dim}--generate FILE writes scenarios that catch the rest{dim:#}"),
        None => Ok(()),
    }
}

pub fn json(all: &[Covered], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Placed<'a> {
        file: Cow<'a, str>,
        #[serde(flatten)]
        missed: &'a Missed,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Document<'a> {
        #[serde(flatten)]
        total: Total,
        percent: f64,
        missed_changes: Vec<Placed<'a>>,
    }
    let placed = all
        .iter()
        .flat_map(|one| one.coverage.missed.iter().map(|missed| Placed { file: one.policy.to_string_lossy(), missed }));
    let total = Total::of(all);
    serde_json::to_writer(&mut *out, &Document { percent: total.percent(), total, missed_changes: placed.collect() })?;
    writeln!(out)
}
