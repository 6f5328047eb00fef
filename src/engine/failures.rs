//! What a request fails, summed up as it is decided, so that grouping it later takes no second run of the pipeline.

use super::evaluator::{EVERY_RULE, evaluate_gates, evaluate_rules};
use super::{
    Answer, Case, Cause, Fact, Facts, Fired, Key, Mode, Objections, Policy, Seen, Sign, Stage, Subject, Word, cause,
};

/// A request that leaves out a fact may fire thousands of rules. Once so many have, deciding it may stop.
pub(super) const MANY_RULES: usize = 3;

/// They are the same in Enforce and in DryRun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Failures {
    /// That of their signature.
    pub key: Key,
    /// The answer that they call for when they are enforced.
    pub enforced: Answer,
}

/// The key of the rules that a request fires, but for the names in its facts, so that many requests can share it.
#[derive(Clone, Copy, Default)]
pub(super) struct Nameless {
    key: Key,
    /// A bit for each fact whose name is left out.
    facts: u32,
}

impl Nameless {
    #[inline(always)]
    fn add(&mut self, cause: Cause) {
        match cause {
            Cause::Fact(Subject::Fact(fact), Seen::Name(_)) => {
                self.facts |= 1 << fact.index();
                self.key.bits(fact.index() as u64);
            }
            _ => self.key.add(cause),
        }
    }

    /// The key for a request whose gaps have been filled.
    #[inline(always)]
    pub fn named(self, facts: &Facts) -> Key {
        let Self { mut key, facts: mut left } = self;
        while let Some(&fact) = Fact::ALL.get(left.trailing_zeros() as usize) {
            facts.name(fact).into_iter().for_each(|name| key.name(fact.compared(name)));
            left &= left - 1;
        }
        key
    }
}

impl Policy {
    /// All of a request's failures.
    pub(crate) fn failures(&self, facts: Facts, as_if: Option<Mode>) -> Failures {
        let (found, of_gates) = self.put_to_gates(facts, None, as_if, Stage::EVERY);
        let (fired, of_rules) = self.put_to_rules(facts, as_if, EVERY_RULE);
        Failures { key: of_gates.beside(of_rules), enforced: Objections { fired, ..found }.enforced(self) }
    }

    /// What the stages hold against a request, with the keys of its gates' failures and of its rules', which is empty if
    /// they are cut short. `target` is the place of that profile, if it has been found.
    #[inline(always)]
    pub(crate) fn objections(&self, facts: Facts, target: Option<u32>, as_if: Option<Mode>) -> (Objections, Key, Key) {
        let (found, of_gates) = self.put_to_gates(facts, target, as_if, Stage::EVERY);
        let (fired, of_rules) = self.put_to_rules(facts, as_if, MANY_RULES);
        (Objections { fired, ..found }, of_gates, of_rules)
    }

    /// The same for those of the gates' stages that have a bit in `suspects`.
    #[inline(always)]
    pub(super) fn put_to_gates(
        &self,
        facts: Facts,
        target: Option<u32>,
        as_if: Option<Mode>,
        suspects: u16,
    ) -> (Objections, Key) {
        let (case, mut key) = (&Case::with_target(target, self, facts, suspects), Key::default());
        let watch = cause::watch(
            case,
            facts.trust,
            &self.rules,
            #[inline(always)]
            |cause| key.add(cause),
        );
        (evaluate_gates(self, case, as_if, suspects, watch), key)
    }

    /// The same for the rules, which may be cut short once `many` have fired.
    #[inline(always)]
    pub(super) fn put_to_rules(&self, facts: Facts, as_if: Option<Mode>, many: usize) -> (Option<Fired>, Key) {
        if self.rules.is_empty() {
            return (None, Key::default());
        }
        let case = &Case::for_stages(self, facts, 0);
        let (fired, nameless) = self.fired(case, as_if, many);
        let is_whole = fired.is_some_and(|fired| !fired.is_cut_short);
        (fired, if is_whole { nameless.named(&case.facts) } else { Key::default() })
    }

    pub(super) fn fired(&self, case: &Case, as_if: Option<Mode>, many: usize) -> (Option<Fired>, Nameless) {
        let mut nameless = Nameless::default();
        let watch = cause::watch(case, None, &self.rules, |cause| nameless.add(cause));
        (evaluate_rules(self, case, as_if, many, watch), nameless)
    }
}
