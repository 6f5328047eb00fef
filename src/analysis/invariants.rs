//! Proving the invariants of scenario files.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;

use super::proof::{Formula, Reading, Space};
use super::{Budget, Undecided};
use crate::engine::{Mode, Policy, Request, Status, Truth};
use crate::files::read::invariant::{Admitted, Invariant};
use crate::table::Sheet;

/// How one invariant fared.
#[derive(Clone, Debug)]
pub struct Proved {
    pub name: String,
    pub file: PathBuf,
    pub line: u64,
    pub note: Option<String>,
    /// `None` if the proof ran out of time.
    pub passed: Option<bool>,
    pub why: &'static str,
    /// A request that it covers: one that gets in, or else, if one should, one that is refused.
    pub witness: Option<Request>,
    /// The mode that it was judged in, if not the policy's.
    pub as_if: Option<Mode>,
}

/// Proves the invariants of every sheet. An invariant's own mode wins over `as_if`.
pub fn invariants(policy: &Policy, sheets: &[Arc<Sheet>], as_if: Option<Mode>, budget: Budget) -> Vec<Proved> {
    let suites = sheets.iter().filter_map(|sheet| Some((&sheet.path, sheet.suite.as_ref()?)));
    let all: Vec<_> = suites.flat_map(|(file, suite)| suite.invariants.iter().map(move |one| (file, one))).collect();
    if all.is_empty() {
        return Vec::new();
    }
    let conditions: Vec<_> = all.iter().flat_map(|(_, one)| one.when.iter().chain(&one.unless)).collect();
    let space = Space::new(&[policy], &conditions, budget);
    let (reading, mut formulas) = (Reading::new(&space, policy), HashMap::new());
    let prove = |(file, invariant): (&PathBuf, &Invariant)| {
        let as_if = invariant.mode.or(as_if);
        let formula = formulas.entry(as_if).or_insert_with(|| reading.formula(as_if));
        let claim = Claim { invariant, policy, as_if };
        let (passed, why, witness) = match claim.prove(&space, &reading, formula) {
            Ok((passed, why, witness)) => (Some(passed), why, witness),
            Err(Undecided) => (None, "the proof ran out of time", None),
        };
        let Invariant { name, line, note, .. } = invariant;
        Proved { name: name.clone(), file: file.clone(), line: *line, note: note.clone(), passed, why, witness, as_if }
    };
    all.into_iter().map(prove).collect()
}

struct Claim<'a> {
    invariant: &'a Invariant,
    policy: &'a Policy,
    as_if: Option<Mode>,
}

impl Claim<'_> {
    fn covers(&self, request: &Request) -> bool {
        let facts = self.policy.fill(request.facts());
        self.invariant.when.iter().all(|when| when.reaches(Truth::Yes, &facts))
            && !self.invariant.unless.iter().any(|unless| unless.reaches(Truth::Yes, &facts))
    }

    fn prove(
        &self,
        space: &Space,
        reading: &Reading,
        formula: &Formula,
    ) -> Result<(bool, &'static str, Option<Request>), Undecided> {
        let when = self.invariant.when.iter().map(|when| reading.reaches(when, Truth::Yes));
        let covered =
            space.all(when.chain(self.invariant.unless.iter().map(|unless| !reading.reaches(unless, Truth::Yes))));
        let judge = |request: &Request| self.policy.judge(request.facts(), self.as_if);
        let never = self.invariant.admitted == Admitted::Never;

        let allowed = |request: &Request| self.covers(request) && judge(request).status == Status::Allowed;
        if let Some(witness) = space.find(&[covered, !formula.failing(|_| true)], allowed)? {
            return Ok((!never, "a request that it covers gets in", Some(witness)));
        }
        let gets_in = |request: &Request| self.covers(request) && judge(request).status.admitted();
        if let Some(witness) = space.find(&[covered, formula.admitted()], gets_in)? {
            let why = "a request that it covers gets in, but only because of DryRun; `mode: Enforce` looks past that";
            return Ok((!never, why, Some(witness)));
        }
        Ok(match space.find(&[covered], |request| self.covers(request))? {
            None => (false, "it covers no request: its conditions cannot all hold", None),
            Some(refused) => (never, "no request that it covers gets in", (!never).then_some(refused)),
        })
    }
}
