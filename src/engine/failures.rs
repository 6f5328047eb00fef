//! What a request fails, summed up as it is decided, so that grouping it later takes no second run of the pipeline.

use super::verdict::{EVERY_RULE, evaluate};
use super::{Answer, Case, Code, Facts, Key, Mode, Policy, Sign, Stage, Status, Trust, Verdict, cause};

/// A request that leaves out a fact may fire thousands of rules. Once so many have, deciding it may stop.
pub(crate) const MANY_RULES: usize = 3;

/// They are the same in Enforce and in DryRun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Failures {
    /// That of their signature.
    pub key: Key,
    /// The answer that they call for when they are enforced.
    pub enforced: Answer,
}

impl Failures {
    /// These, which are of the gates, together with those of the rules.
    pub(super) fn then(self, rules: Self) -> Self {
        let enforced = if rules.enforced.status > self.enforced.status { rules.enforced } else { self.enforced };
        Self { key: self.key.beside(rules.key), enforced }
    }
}

impl Policy {
    /// All of a request's failures.
    pub(crate) fn failures(&self, facts: Facts, as_if: Option<Mode>) -> Failures {
        self.failures_in(Stage::EVERY, facts, as_if)
    }

    /// Those of some stages, given by their bits.
    pub(super) fn failures_in(&self, stages: u16, facts: Facts, as_if: Option<Mode>) -> Failures {
        sum_up(self, &Case::for_stages(self, facts, stages), facts.trust, as_if, stages, EVERY_RULE).1
    }

    /// Decides a request as [`Policy::judge`] does, and gives its failures too, unless it fires `many` rules. A stage
    /// with no bit in `suspects` passes untested. `target` is the place of that profile, if it has been found.
    #[inline(always)]
    pub(crate) fn judge_and_sum_up(
        &self,
        facts: Facts,
        target: Option<u32>,
        as_if: Option<Mode>,
        suspects: u16,
        many: usize,
    ) -> (Verdict, Option<Failures>) {
        let case = Case::with_target(target, self, facts, suspects);
        let (verdict, failures, fired) = sum_up(self, &case, facts.trust, as_if, suspects, many);
        (verdict, (fired < many).then_some(failures))
    }
}

/// Also counts the rules that fired.
#[inline(always)]
fn sum_up(
    policy: &Policy,
    case: &Case,
    stated_trust: Option<Trust>,
    as_if: Option<Mode>,
    suspects: u16,
    rules: usize,
) -> (Verdict, Failures, usize) {
    let (mut of_gates, mut of_rules, mut enforced, mut fired) = (Key::default(), Key::default(), None::<Answer>, 0);
    let verdict = evaluate(
        policy,
        case,
        as_if,
        suspects,
        rules,
        #[inline(always)]
        |check, status| {
            if status == Status::Allowed {
                return;
            }
            fired += usize::from(check.code == Code::Rule);
            if enforced.is_none_or(|gravest| status.enforced() > gravest.status) {
                enforced = Some(Answer::new(status.enforced(), check.code, Some(check.setting)));
            }
            let key = if check.code == Code::Rule { &mut of_rules } else { &mut of_gates };
            cause::each(
                &check,
                case,
                stated_trust,
                &policy.rules,
                #[inline(always)]
                |cause| key.add(cause),
            );
        },
    );
    (verdict, Failures { key: of_gates.beside(of_rules), enforced: enforced.unwrap_or(verdict.answer()) }, fired)
}
