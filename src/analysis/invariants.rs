//! Proving the invariants of scenario files.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;

use super::proof::{Bit, Reading, Space};
use super::spelling::{Role, Spelling, Use};
use super::{BATCH, Budget, Undecided};
use crate::engine::{Condition, Mode, Policy, Request, Status, Truth};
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
    pub why: String,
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
    let (spelling, mut proved) = (Spelling::new(policy), Vec::new());
    for batch in all.chunks(BATCH) {
        let conditions: Vec<_> = batch.iter().flat_map(|(_, invariant)| conditions(invariant)).collect();
        let space = budget.check().map(|()| Space::new(&[policy], &conditions, budget));
        let reading = space.as_ref().map(|space| Reading::new(space, policy));
        let mut passing = HashMap::new();
        for &(file, invariant) in batch {
            let as_if = invariant.mode.or(as_if);
            let answer = reading.as_ref().map_err(|_| Undecided).and_then(|reading| {
                let passing = passing.entry(as_if).or_insert_with(|| {
                    let formula = reading.formula(as_if);
                    [formula.allowed(), formula.admitted()]
                });
                Claim { invariant, policy, as_if }.prove(reading, *passing, &spelling)
            });
            let (passed, why, witness) = match answer {
                Ok((passed, why, witness)) => (Some(passed), why, witness),
                Err(Undecided) => (None, "the proof ran out of time".into(), None),
            };
            let (name, line, note) = (invariant.name.clone(), invariant.line, invariant.note.clone());
            proved.push(Proved { name, file: file.clone(), line, note, passed, why, witness, as_if });
        }
    }
    proved
}

fn conditions(invariant: &Invariant) -> impl Iterator<Item = &Condition> {
    invariant.when.iter().chain(&invariant.unless)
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

    /// Nothing with a mistyped name gets in, so a `never` about it would hold and guard nothing.
    fn typo(&self, spelling: &Spelling) -> Option<String> {
        let names = conditions(self.invariant).flat_map(|condition| Use::of_condition(condition, Role::Invariant));
        names.filter(|one| spelling.is_stray(*one)).find_map(|stray| {
            Some(format!("{} matches nothing in the policy; did you mean `{}`?", stray.name, spelling.meant(stray)?))
        })
    }

    fn prove(
        &self,
        reading: &Reading,
        [allowed, admitted]: [Bit; 2],
        spelling: &Spelling,
    ) -> Result<(bool, String, Option<Request>), Undecided> {
        let (space, covered) =
            (reading.space, reading.covers(&self.invariant.when, Truth::Yes, &self.invariant.unless));
        let judge = |request: &Request| self.policy.judge(request.facts(), self.as_if);
        let never = self.invariant.admitted == Admitted::Never;

        let is_allowed = |request: &Request| self.covers(request) && judge(request).status == Status::Allowed;
        if let Some(witness) = space.find(&[covered, allowed], is_allowed)? {
            return Ok((!never, "a request that it covers gets in".into(), Some(witness)));
        }
        let gets_in = |request: &Request| self.covers(request) && judge(request).status.admitted();
        if let Some(witness) = space.find(&[covered, admitted], gets_in)? {
            let why = "a request that it covers gets in, but only because of DryRun; `mode: Enforce` looks past that";
            return Ok((!never, why.into(), Some(witness)));
        }
        if let Some(why) = self.typo(spelling) {
            return Ok((false, why, None));
        }
        Ok(match space.find(&[covered], |request| self.covers(request))? {
            None => (false, "it covers no request: its conditions cannot all hold".into(), None),
            Some(refused) => (never, "no request that it covers gets in".into(), (!never).then_some(refused)),
        })
    }
}
