//! What a policy does with every request.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{Bit, Space};
use crate::engine::{Code, Setting, Status, Verdict};

/// The requests that fail one check.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// The requests that its gate runs on, and those that fail it if it does.
    pub requests: [Bit; 2],
    /// The two halves of the second: the requests that it applies to, and those that do not meet its need.
    pub among: Bit,
    pub unmet: Bit,
    pub status: Status,
    pub code: Code,
    pub setting: Setting,
}

/// The checks in pipeline order.
pub struct Formula<'a> {
    pub space: &'a Space,
    pub failures: Vec<Failure>,
}

/// A status with its code or, for a rule, its place.
pub type Outcome = (Status, Code, Option<u32>);

fn outcome(status: Status, code: Code, setting: Option<Setting>) -> Outcome {
    (status, code, setting.and_then(Setting::rule))
}

pub fn outcome_of(verdict: &Verdict) -> Outcome {
    outcome(verdict.status, verdict.code, verdict.setting)
}

impl Failure {
    fn outcome(&self) -> Outcome {
        outcome(self.status, self.code, Some(self.setting))
    }
}

impl Formula<'_> {
    /// The requests that fail one of some checks.
    pub fn failing(&self, counts: impl Fn(&Failure) -> bool) -> Bit {
        self.any(&self.failures.iter().filter(|failure| counts(failure)).copied().collect::<Vec<_>>())
    }

    /// A gate's `when` stays outside its checks, so that an edit to it leaves thousands of them recognisable.
    fn any(&self, failures: &[Failure]) -> Bit {
        let gates = failures.chunk_by(|a, b| a.requests[0] == b.requests[0]);
        let space = self.space;
        space.any(gates.map(|gate| space.all([gate[0].requests[0], space.any(gate.iter().map(|f| f.requests[1]))])))
    }

    /// The checks that `other` makes too, and the rest.
    pub fn split(&self, other: &Self) -> [Self; 2] {
        let key = |failure: &Failure| (failure.requests, failure.outcome());
        let theirs: HashSet<_> = other.failures.iter().map(key).collect();
        let (shared, own) = self.failures.iter().partition(|failure| theirs.contains(&key(failure)));
        [shared, own].map(|failures| Self { space: self.space, failures })
    }

    pub fn allowed(&self) -> Bit {
        !self.any(&self.failures)
    }

    pub fn admitted(&self) -> Bit {
        !self.failing(|failure| !failure.status.admitted())
    }

    /// The requests that end in each outcome but `allowed`: the gravest finding decides, and of those the first.
    pub fn outcomes(&self) -> BTreeMap<Outcome, Bit> {
        let (space, mut ranked) = (self.space, self.failures.clone());
        ranked.sort_by_key(|failure| Reverse(failure.status));
        let (mut outcomes, mut decided) = (BTreeMap::new(), Bit::NO);
        for run in ranked.chunk_by(|a, b| a.outcome() == b.outcome()) {
            let fails = self.any(run);
            let ends = outcomes.entry(run[0].outcome()).or_insert(Bit::NO);
            *ends = space.any([*ends, space.all([fails, !decided])]);
            decided = space.any([decided, fails]);
        }
        outcomes
    }

    /// The requests whose status or code differs under a policy with the same rules in the same places.
    pub fn decides_otherwise(&self, other: &Self) -> Bit {
        self.space.all([self.finds_otherwise(other), self.unlike(self.outcomes(), other.outcomes())])
    }

    /// The requests that have a finding under only one of the two, whether or not it decides.
    pub fn finds_otherwise(&self, other: &Self) -> Bit {
        let findings = |formula: &Self| {
            let mut findings = BTreeMap::<_, Vec<_>>::new();
            for failure in &formula.failures {
                findings.entry((failure.outcome(), failure.setting)).or_default().push(*failure);
            }
            findings.into_iter().map(|(finding, failures)| (finding, self.any(&failures))).collect()
        };
        self.unlike(findings(self), findings(other))
    }

    fn unlike<K: Ord>(&self, mine: BTreeMap<K, Bit>, mut theirs: BTreeMap<K, Bit>) -> Bit {
        let mut unlike: Vec<_> =
            mine.iter().map(|(key, set)| self.space.differ(*set, theirs.remove(key).unwrap_or(Bit::NO))).collect();
        unlike.extend(theirs.into_values());
        self.space.any(unlike)
    }
}
