//! The judge that runs the stages over every request at once.

use std::sync::LazyLock;

use super::{Bit, Failure, Formula, Reading};
use crate::engine::pipeline::{self, Judge};
use crate::engine::{Boundary, Check, Environment, Gate, Mode, Name, NameList, Need, Side, Status, TargetLimits};

/// Profiles that have every key, so that the stages ask about each. [`Reading::meets_in_place`] answers.
static ANY_TARGET: LazyLock<TargetLimits> = LazyLock::new(|| TargetLimits {
    capabilities: Some(NameList::default()),
    min_schema_version: Some(Name::new("")),
    max_tokens: Some(0),
    max_seconds: Some(0.into()),
});
static ANY_ENVIRONMENT: LazyLock<Environment> = LazyLock::new(Environment::default);

impl<'a> Reading<'a> {
    /// Runs the pipeline. With `as_if`, every gate and rule that is on runs in that mode.
    pub fn formula(&self, as_if: Option<Mode>) -> Formula<'a> {
        let (gate, among) = (Bit::YES, Bit::YES);
        let mut judge =
            Prover { reading: self, gate, among, mode: Mode::Enforce, in_place: false, failures: Vec::new() };
        pipeline::run(self.policy, as_if, &mut judge);
        Formula { space: self.space, failures: judge.failures }
    }
}

struct Prover<'a, 'r> {
    reading: &'r Reading<'a>,
    /// The requests that the present gate runs on and, of those, the ones that the present checks apply to.
    gate: Bit,
    among: Bit,
    mode: Mode,
    /// The present checks are of a profile in place.
    in_place: bool,
    failures: Vec<Failure>,
}

impl Prover<'_, '_> {
    fn among(&mut self, requests: Bit, in_place: bool, then: impl FnOnce(&mut Self)) {
        let outer = (self.among, self.in_place);
        (self.among, self.in_place) = (self.reading.space.all([self.among, requests]), in_place);
        then(self);
        (self.among, self.in_place) = outer;
    }
}

impl<'a> Judge<'a> for Prover<'a, '_> {
    fn enter(&mut self, _: Option<Gate>, mode: Mode) {
        (self.mode, self.gate, self.among) = (mode, self.among, Bit::YES);
    }

    fn require(&mut self, check @ Check { need, code, setting }: Check<'a>) {
        let met = if self.in_place { self.reading.meets_in_place(need) } else { self.reading.meets(need) };
        let requests = [self.gate, self.reading.space.all([self.among, !met])];
        if !requests.contains(&Bit::NO) {
            let status = Status::of(check.action(), self.mode);
            self.failures.push(Failure { requests, among: self.among, unmet: !met, status, code, setting });
        }
    }

    fn when(&mut self, need: Need<'a>, then: impl FnOnce(&mut Self)) {
        self.among(self.reading.meets(need), self.in_place, then);
    }

    fn with_may_request(&mut self, then: impl Fn(&mut Self, u32, &'a NameList)) {
        for (at, _, agent) in self.reading.policy.agents.iter() {
            if let Some(intents) = &agent.may_request {
                self.among(self.reading.callers[at as usize], false, |judge| then(judge, at, intents));
            }
        }
    }

    fn with_target(&mut self, then: impl Fn(&mut Self, Option<u32>, &'a TargetLimits)) {
        for (at, _, agent) in self.reading.policy.agents.iter() {
            self.among(self.reading.targets[at as usize], false, |judge| then(judge, Some(at), &agent.limits));
        }
        self.among(Bit::YES, true, |judge| then(judge, None, &ANY_TARGET));
    }

    fn with_environment(&mut self, then: impl Fn(&mut Self, Option<u32>, &'a Environment)) {
        for (at, _, profile) in self.reading.policy.environments.iter() {
            self.among(self.reading.environments[at as usize], false, |judge| then(judge, Some(at), profile));
        }
        self.among(self.reading.brings_environment(), true, |judge| then(judge, None, &ANY_ENVIRONMENT));
    }

    /// Once for all of the policy's environments, which [`Reading::meets`] answers for together.
    fn with_state(&mut self, _: Side, then: impl Fn(&mut Self, Option<&'a Name>)) {
        self.among(self.reading.any_environment, false, |judge| then(judge, None));
        self.among(self.reading.brings_environment(), true, |judge| then(judge, None));
    }

    fn with_boundary(&mut self, then: impl Fn(&mut Self, u32, &'a Boundary)) {
        for (at, _, boundary) in self.reading.policy.environment.iter().flat_map(|gate| gate.boundaries.iter()) {
            self.among(self.reading.boundaries[at as usize], false, |judge| then(judge, at, boundary));
        }
    }
}
