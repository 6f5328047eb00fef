//! The judge that puts one request to the stages.

use super::first::First;
use super::pipeline::{self, Judge};
use super::{
    Boundary, Case, Check, Condition, Environment, Fired, Gate, Mode, NameList, Need, Objections, Policy, Rule, Rules,
    Setting, Stage, Status, TargetLimits, Word,
};

pub(super) const EVERY_RULE: usize = usize::MAX;

/// Runs the pipeline on one request, showing `watch` each check and the status it calls for.
///
/// A stage with no bit in `suspects` passes untested. Once `many` rules have fired, those that cannot alter a verdict
/// are skipped.
#[inline(always)]
pub(super) fn evaluate<'a>(
    policy: &'a Policy,
    case: &Case<'a>,
    as_if: Option<Mode>,
    suspects: u16,
    many: usize,
    mut watch: impl FnMut(Check<'a>, Status),
) -> Objections {
    let of_gates = evaluate_gates(policy, case, as_if, suspects, &mut watch);
    let is_ruled = suspects & Stage::Rules.bit() != 0;
    Objections { fired: is_ruled.then(|| evaluate_rules(policy, case, as_if, many, watch)).flatten(), ..of_gates }
}

#[inline(always)]
pub(super) fn evaluate_gates<'a>(
    policy: &'a Policy,
    case: &Case<'a>,
    as_if: Option<Mode>,
    suspects: u16,
    watch: impl FnMut(Check<'a>, Status),
) -> Objections {
    let mut judge = Evaluator::new(case, suspects, 0, watch);
    pipeline::run_gates(policy, as_if, &mut judge);
    judge.found
}

#[inline(always)]
pub(super) fn evaluate_rules<'a>(
    policy: &'a Policy,
    case: &Case<'a>,
    as_if: Option<Mode>,
    many: usize,
    watch: impl FnMut(Check<'a>, Status),
) -> Option<Fired> {
    let mut judge = Evaluator::new(case, Stage::EVERY, many, watch);
    pipeline::run_rules(policy, as_if, &mut judge);
    let [(status, written), (_, enforced)] = judge.gravest;
    (status != Status::Allowed).then_some(Fired { written, enforced, is_cut_short: judge.many == 0 })
}

struct Evaluator<'a, 'c, W> {
    case: &'c Case<'a>,
    /// A bit for each stage that may fail.
    suspects: u16,
    /// How many more rules to hear of before the rest may be skipped.
    many: usize,
    watch: W,
    mode: Mode,
    /// By the gates.
    found: Objections,
    /// The gravest of the fired rules' [`Rule::statuses`], each with the place of the first that has it.
    gravest: [(Status, u32); 2],
}

impl<'a, 'c, W> Evaluator<'a, 'c, W> {
    #[inline(always)]
    fn new(case: &'c Case<'a>, suspects: u16, many: usize, watch: W) -> Self {
        let (mode, found, gravest) = (Mode::Enforce, Objections::default(), [(Status::Allowed, 0); 2]);
        Self { case, suspects, many, watch, mode, found, gravest }
    }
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
            self.found.marks.run(gate);
        }
    }

    #[inline(always)]
    fn require(&mut self, check: Check<'a>) {
        let Some(stage) = check.code.stage().filter(|stage| self.heeds(stage.bit())) else { return };
        self.found.marks.check(stage.bit());
        if check.need.holds(self.case) {
            return (self.watch)(check, Status::Allowed);
        }
        if let (Need::Spared(rule), Setting::Rule(at)) = (check.need, check.setting) {
            self.many = self.many.saturating_sub(1);
            for (gravest, status) in self.gravest.iter_mut().zip(rule.statuses()) {
                if status > gravest.0 {
                    *gravest = (status, at);
                }
            }
        } else if let Some(gate) = stage.gate() {
            self.found.marks.fail(stage);
            let first = &mut self.found.firsts[gate.index()];
            *first = first.or(First::new(check.code, check.setting));
        }
        (self.watch)(check, Status::of(check.action(), self.mode));
    }

    #[inline(always)]
    fn with_rules(&mut self, rules: &'a Rules, then: impl Fn(&mut Self, u32, &'a Rule)) {
        let Some([written, enforced]) = rules.gravest() else { return };
        rules.shortlisted(&self.case.facts, |at, rule| {
            then(self, at, rule);
            // A request that leaves out a fact may fire thousands of rules.
            self.many == 0 && self.gravest[0].0 >= written && self.gravest[1].0 >= enforced
        });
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
