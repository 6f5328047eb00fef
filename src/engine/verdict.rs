//! Deciding one request.

use std::hash::{Hash, Hasher};

use super::pipeline::{self, Judge};
use super::{
    Answer, Boundary, Case, Check, Code, Condition, Environment, Facts, Gate, Mode, NameList, Need, Outcome, Policy,
    Rule, Rules, Setting, Side, Stage, Status, TargetLimits, Word,
};

/// A decision without its words: small enough to keep one for each of millions of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Whether the request gets in.
    pub status: Status,
    /// Why. See [`Verdict::code_text`] for a rule's id.
    pub code: Code,
    /// The part of the policy that decided, unless the request is allowed.
    pub setting: Option<Setting>,
    /// The status is a `would_` one, or it is `allowed` and a gate ran in DryRun.
    pub dry_run: bool,
    /// A bit for each stage that ran, and for each that failed.
    pub(super) checked: u16,
    pub(super) failed: u16,
}

/// One word tells nearly all verdicts apart, and is quicker to hash than each field in turn.
impl Hash for Verdict {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let place = match self.setting {
            Some(
                Setting::Agent(at, _) | Setting::Environment(at, _) | Setting::Boundary(at, _) | Setting::Rule(at),
            ) => at,
            _ => 0,
        };
        state.write_u64(
            u64::from(place) << 32 | u64::from(self.failed) << 16 | (self.code as u64) << 8 | self.status as u64,
        );
    }
}

impl Verdict {
    /// The verdict on a request that could not be read.
    pub const INVALID: Self = Self { status: Status::Invalid, ..Self::UNCHECKED };

    const UNCHECKED: Self =
        Self { status: Status::Allowed, code: Code::Allowed, setting: None, dry_run: false, checked: 0, failed: 0 };

    /// The stage that decided.
    pub fn stage(&self) -> Option<Stage> {
        self.code.stage()
    }

    /// How a stage ended.
    pub fn outcome(&self, stage: Stage) -> Outcome {
        match (self.checked >> stage.index() & 1, self.failed >> stage.index() & 1) {
            (0, _) => Outcome::Off,
            (_, 0) => Outcome::Pass,
            _ => Outcome::Fail,
        }
    }

    /// The side of the boundary that was not satisfied.
    pub fn boundary(&self) -> Option<Side> {
        if let Some(Setting::Boundary(_, side)) = self.setting { Some(side) } else { None }
    }

    /// The place of the agent whose profile decided.
    #[inline]
    pub(crate) fn agent_mut(&mut self) -> Option<&mut u32> {
        if let Some(Setting::Agent(at, _)) = &mut self.setting { Some(at) } else { None }
    }

    #[inline(always)]
    pub(crate) fn answer(&self) -> Answer {
        Answer::new(self.status, self.code, self.setting)
    }

    /// The code as a decision states it, under the policy that gave this verdict. An invalid request has none.
    pub fn code_text<'a>(&self, policy: &'a Policy) -> &'a str {
        self.answer().code_text(policy)
    }
}

impl Policy {
    /// Decides a request. With `as_if`, every gate and rule that is on runs in that mode.
    pub fn judge(&self, facts: Facts, as_if: Option<Mode>) -> Verdict {
        evaluate(self, &Case::new(self, facts), as_if, Stage::EVERY, 1, |_, _| {})
    }
}

pub(super) const EVERY_RULE: usize = usize::MAX;

/// Runs the pipeline on one request, showing `watch` each check and the status it calls for.
///
/// A stage with no bit in `suspects` passes untested, and the verdict shows it as off. Once so many `rules` have
/// fired, those that cannot alter the verdict are skipped.
#[inline(always)]
pub(super) fn evaluate<'a>(
    policy: &'a Policy,
    case: &Case<'a>,
    as_if: Option<Mode>,
    suspects: u16,
    rules: usize,
    watch: impl FnMut(Check<'a>, Status),
) -> Verdict {
    let (mode, verdict) = (Mode::Enforce, Verdict::UNCHECKED);
    let mut judge = Evaluator { case, as_if, suspects, rules, watch, mode, verdict, checked: 0, fired: 0 };
    pipeline::run(policy, as_if, &mut judge);
    Verdict { checked: judge.checked as u16, ..judge.verdict }
}

struct Evaluator<'a, 'c, W> {
    case: &'c Case<'a>,
    as_if: Option<Mode>,
    /// A bit for each stage that may fail.
    suspects: u16,
    /// How many rules to hear of before the rest may be skipped.
    rules: usize,
    watch: W,
    mode: Mode,
    verdict: Verdict,
    /// The verdict's. Its own 16 bits would be read as 32 straight after each write, which stalls the processor.
    checked: u32,
    /// How many rules have fired.
    fired: usize,
}

impl<'a, W: FnMut(Check<'a>, Status)> Judge<'a> for Evaluator<'a, '_, W> {
    #[inline(always)]
    fn heeds(&self, stages: u16) -> bool {
        self.suspects & stages != 0
    }

    #[inline(always)]
    fn enter(&mut self, gate: Option<Gate>, mode: Mode) {
        self.mode = mode;
        if gate.is_some() && self.verdict.status == Status::Allowed {
            self.verdict.dry_run |= mode == Mode::DryRun;
            if gate == Some(Gate::Environment) {
                self.verdict.code = Code::EnvironmentAllowed;
            }
        }
    }

    #[inline(always)]
    fn require(&mut self, check: Check<'a>) {
        let stage = check.code.stage().map_or(0, Stage::bit);
        if !self.heeds(stage) {
            return;
        }
        self.checked |= u32::from(stage);
        if check.need.holds(self.case) {
            return (self.watch)(check, Status::Allowed);
        }
        self.verdict.failed |= stage;
        self.fired += usize::from(check.code == Code::Rule);
        let status = Status::of(check.action(), self.mode);
        // Among findings of one kind the first stands.
        if status > self.verdict.status {
            let (code, setting, dry_run) = (check.code, Some(check.setting), self.mode == Mode::DryRun);
            self.verdict = Verdict { status, code, setting, dry_run, ..self.verdict };
        }
        (self.watch)(check, status);
    }

    #[inline(always)]
    fn with_rules(&mut self, rules: &'a Rules, then: impl Fn(&mut Self, u32, &'a Rule)) {
        let Some(gravest) = rules.gravest(self.as_if) else { return };
        self.checked |= u32::from(Stage::Rules.bit());
        if self.heeds(Stage::Rules.bit()) {
            rules.shortlisted(&self.case.facts, |at, rule| {
                then(self, at, rule);
                // A request that leaves out a fact may fire thousands of rules.
                self.fired >= self.rules && self.verdict.status >= gravest
            });
        }
    }

    #[inline(always)]
    fn when(&mut self, need: Need<'a>, then: impl FnOnce(&mut Self)) {
        if need.holds(self.case) {
            then(self);
        }
    }

    // A gate is large, so it is called in one place.
    #[inline(always)]
    fn when_possibly(&mut self, condition: Option<&'a Condition>, then: impl FnOnce(&mut Self)) {
        if condition.is_none_or(|condition| Need::Possibly(condition).holds(self.case)) {
            then(self);
        }
    }

    #[inline(always)]
    fn with_may_request(&mut self, then: impl Fn(&mut Self, u32, &'a NameList)) {
        if let Some((at, agent)) = self.case.caller
            && let Some(intents) = &agent.may_request
        {
            then(self, at, intents);
        }
    }

    #[inline(always)]
    fn with_target(&mut self, then: impl Fn(&mut Self, Option<u32>, &'a TargetLimits)) {
        if let Some((at, agent)) = self.case.target {
            then(self, Some(at), &agent.limits);
        }
        if let Some(limits) = &self.case.facts.extras.target {
            then(self, None, limits);
        }
    }

    #[inline(always)]
    fn with_environment(&mut self, then: impl Fn(&mut Self, Option<u32>, &'a Environment)) {
        if let Some((at, profile)) = self.case.environment {
            then(self, Some(at), profile);
        }
        if let Some(profile) = &self.case.facts.extras.environment {
            then(self, None, profile);
        }
    }

    #[inline(always)]
    fn with_boundary(&mut self, then: impl Fn(&mut Self, u32, &'a Boundary)) {
        if let Some((at, boundary)) = self.case.boundary {
            then(self, at, boundary);
        }
    }
}
