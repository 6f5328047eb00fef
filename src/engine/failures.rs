//! What a request fails, summed up as it is decided, so that grouping it later takes no second run of the pipeline.

use super::evaluator::{EVERY_RULE, evaluate};
use super::{
    Answer, Case, Cause, Code, Fact, Facts, Key, Mode, Objections, Policy, Seen, Sign, Stage, Status, Subject, Trust,
    Word, cause,
};

/// A request that leaves out a fact may fire thousands of rules. Once so many have, deciding it may stop.
const MANY_RULES: usize = 3;

/// They are the same in Enforce and in DryRun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Failures {
    /// That of their signature.
    pub key: Key,
    /// The answer that they call for when they are enforced.
    pub enforced: Answer,
}

/// A signature's key in two parts, since an edit to the gates leaves that of the rules alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Keys {
    pub of_gates: Key,
    /// It means nothing if the rules were cut short.
    pub of_rules: Key,
}

impl Keys {
    #[inline(always)]
    pub fn whole(self) -> Key {
        Key(self.of_gates.0 ^ self.of_rules.0)
    }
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
        let case = Case::new(self, facts);
        let (found, of_gates, of_rules) = sum_up(self, &case, facts.trust, as_if, Stage::EVERY, EVERY_RULE);
        let keys = Keys { of_gates, of_rules: of_rules.named(&case.facts) };
        Failures { key: keys.whole(), enforced: found.enforced(self) }
    }

    /// The key of all the rules that it fires.
    pub(super) fn fired(&self, facts: Facts) -> Nameless {
        sum_up(self, &Case::for_stages(self, facts, 0), facts.trust, None, Stage::Rules.bit(), EVERY_RULE).2
    }

    /// What the stages with a bit in `suspects` hold against a request. `target` is the place of that profile, if it
    /// has been found.
    #[inline(always)]
    pub(crate) fn objections(
        &self,
        facts: Facts,
        target: Option<u32>,
        as_if: Option<Mode>,
        suspects: u16,
    ) -> (Objections, Keys) {
        let case = Case::with_target(target, self, facts, suspects);
        let (found, of_gates, of_rules) = sum_up(self, &case, facts.trust, as_if, suspects, MANY_RULES);
        (found, Keys { of_gates, of_rules: of_rules.named(&case.facts) })
    }
}

#[inline(always)]
fn sum_up(
    policy: &Policy,
    case: &Case,
    stated_trust: Option<Trust>,
    as_if: Option<Mode>,
    suspects: u16,
    rules: usize,
) -> (Objections, Key, Nameless) {
    let (mut of_gates, mut of_rules) = (Key::default(), Nameless::default());
    let found = evaluate(
        policy,
        case,
        as_if,
        suspects,
        rules,
        #[inline(always)]
        |check, status| {
            if status != Status::Allowed {
                cause::each(
                    &check,
                    case,
                    stated_trust,
                    &policy.rules,
                    #[inline(always)]
                    |cause| if check.code == Code::Rule { of_rules.add(cause) } else { of_gates.add(cause) },
                );
            }
        },
    );
    (found, of_gates, of_rules)
}
