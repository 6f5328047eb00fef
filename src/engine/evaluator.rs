//! The judge that puts one request to the stages.

use super::pipeline::{self, Judge};
use super::{
    Boundary, Case, Check, Condition, Environment, Gate, Mode, NameList, Need, Objections, Policy, Rule, Rules,
    Setting, Stage, Status, TargetLimits, Word,
};

pub(super) const EVERY_RULE: usize = usize::MAX;

/// Runs the pipeline on one request, showing `watch` each check and the status it calls for.
///
/// A stage with no bit in `suspects` passes untested, and shows as off. Once so many `rules` have fired, those that
/// cannot alter a verdict are skipped.
#[inline(always)]
pub(super) fn evaluate<'a>(
    policy: &'a Policy,
    case: &Case<'a>,
    as_if: Option<Mode>,
    suspects: u16,
    rules: usize,
    watch: impl FnMut(Check<'a>, Status),
) -> Objections {
    let (mode, found, gravest) = (Mode::Enforce, Objections::default(), [Status::Allowed; 2]);
    let mut judge = Evaluator { case, suspects, rules, watch, mode, found, checked: 0, failed: 0, gravest };
    pipeline::run(policy, as_if, &mut judge);
    let (checked, failed) = (judge.checked as u16 & !Stage::Rules.bit(), judge.failed as u16);
    Objections { checked, failed, is_cut_short: judge.rules == 0, ..judge.found }
}

struct Evaluator<'a, 'c, W> {
    case: &'c Case<'a>,
    /// A bit for each stage that may fail.
    suspects: u16,
    /// How many more rules to hear of before the rest may be skipped.
    rules: usize,
    watch: W,
    mode: Mode,
    found: Objections,
    /// Those of `found`. Its own 16 bits would be read as 32 straight after each write, which stalls the processor.
    checked: u32,
    failed: u32,
    /// Of the rules that have fired: each in its own mode, and all enforced.
    gravest: [Status; 2],
}

impl<'a, W: FnMut(Check<'a>, Status)> Judge<'a> for Evaluator<'a, '_, W> {
    #[inline(always)]
    fn heeds(&self, stages: u16) -> bool {
        self.suspects & stages != 0
    }

    #[inline(always)]
    fn enter(&mut self, gate: Option<Gate>, mode: Mode) {
        self.mode = mode;
        if let Some(gate) = gate {
            self.found.ran[gate.index()] = true;
        }
    }

    #[inline(always)]
    fn require(&mut self, check: Check<'a>) {
        let Some(stage) = check.code.stage().filter(|stage| self.heeds(stage.bit())) else { return };
        self.checked |= u32::from(stage.bit());
        if check.need.holds(self.case) {
            return (self.watch)(check, Status::Allowed);
        }
        self.failed |= u32::from(stage.bit());
        if let (Need::Spared(rule), Setting::Rule(at)) = (check.need, check.setting) {
            self.rules = self.rules.saturating_sub(1);
            for (way, status) in rule.statuses().into_iter().enumerate() {
                if status > self.gravest[way] {
                    (self.gravest[way], self.found.of_rules[way]) = (status, at);
                }
            }
        } else if let Some(gate) = stage.gate() {
            self.found.of_gates[gate.index()].get_or_insert((check.code, check.setting));
        }
        (self.watch)(check, Status::of(check.action(), self.mode));
    }

    #[inline(always)]
    fn with_rules(&mut self, rules: &'a Rules, then: impl Fn(&mut Self, u32, &'a Rule)) {
        if self.heeds(Stage::Rules.bit())
            && let Some([written, enforced]) = rules.gravest()
        {
            rules.shortlisted(&self.case.facts, |at, rule| {
                then(self, at, rule);
                // A request that leaves out a fact may fire thousands of rules.
                self.rules == 0 && self.gravest[0] >= written && self.gravest[1] >= enforced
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
