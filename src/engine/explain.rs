//! A verdict together with every check behind it.

use serde::Serialize;

use super::evaluator::{EVERY_RULE, evaluate};
use super::pipeline::in_force;
use super::{
    Case, Check, Code, Decision, Facts, Gate, Mode, Need, Outcome, Policy, Rule, Setting, Stage, Status, Truth,
    Verdict, Word, reason,
};
use crate::text::counted;

/// Everything that the pipeline found about one request. Words are built only when asked for.
#[derive(Debug)]
pub struct Explanation<'a> {
    /// The same verdict that [`Policy::judge`] gives.
    pub verdict: Verdict,
    policy: &'a Policy,
    case: Case<'a>,
    as_if: Option<Mode>,
    checks: Vec<(Check<'a>, Status)>,
}

/// One stage's entry in the trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// The stage.
    pub stage: Stage,
    /// How it ended.
    pub outcome: Outcome,
    /// The code, if it failed.
    pub code: Option<String>,
    /// What it saw and needed, or why it is off.
    pub reason: String,
    /// The part of the policy that it went by.
    #[serde(skip)]
    pub setting: Option<Setting>,
}

/// One failed check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The status it calls for.
    pub status: Status,
    /// Its code, or the rule's id.
    pub code: String,
    /// The value seen and the value needed.
    pub reason: String,
    /// The part of the policy that asks for it.
    pub setting: Setting,
}

impl Policy {
    /// Decides a request as [`Policy::judge`] does, and keeps the checks.
    pub fn explain<'a>(&'a self, facts: Facts<'a>, as_if: Option<Mode>) -> Explanation<'a> {
        let (case, mut checks) = (Case::new(self, facts), Vec::with_capacity(24));
        let found =
            evaluate(self, &case, as_if, Stage::EVERY, EVERY_RULE, |check, status| checks.push((check, status)));
        Explanation { verdict: found.verdict(self, as_if), policy: self, case, as_if, checks }
    }

    /// Adds the reason for a verdict that [`Policy::judge`] gave on these facts, quicker than explaining them again.
    #[inline(always)]
    pub(crate) fn write_reason(&self, facts: Facts, as_if: Option<Mode>, verdict: &Verdict, out: &mut String) {
        let Some(stage) = verdict.stage() else { return out.push_str(why_allowed(verdict)) };
        if let Some(Setting::Rule(at)) = verdict.setting {
            return reason::fired(&self.rules, at, &self.fill(facts), out);
        }
        let (case, mut decider) = (Case::refused_by(verdict.setting, self, facts, stage.bit()), None);
        evaluate(self, &case, as_if, stage.bit(), EVERY_RULE, |check, status| {
            if status == verdict.status && decider.is_none() {
                decider = Some(check);
            }
        });
        debug_assert!(decider.is_some(), "the verdict is not on these facts");
        decider.iter().for_each(|check| reason::write_unmet(check, self, &case, out));
    }
}

fn why_allowed(verdict: &Verdict) -> &'static str {
    if verdict.checked != 0 { "every stage passed" } else { "no stage checks this request" }
}

impl<'a> Explanation<'a> {
    /// The request's facts after the policy lowered its trust and filled its gaps.
    pub fn facts(&self) -> Facts<'a> {
        self.case.facts
    }

    /// The decision, for the request with this `id`.
    pub fn decision(&self, id: Option<&str>) -> Decision {
        let verdict = &self.verdict;
        Decision {
            status: verdict.status,
            admitted: verdict.status.admitted(),
            code: Some(verdict.code_text(self.policy).into()),
            stage: verdict.stage(),
            boundary: verdict.boundary(),
            reason: self.reason(),
            dry_run: verdict.dry_run,
            task_id: id.map(String::from),
            line: None,
        }
    }

    /// Why the request got its status, in one line.
    pub fn reason(&self) -> String {
        match self.checks.iter().find(|(_, status)| *status == self.verdict.status) {
            Some((check, status)) if *status != Status::Allowed => reason::unmet(check, self.policy, &self.case),
            _ => why_allowed(&self.verdict).into(),
        }
    }

    /// All fourteen stages, in order.
    pub fn trace(&self) -> Vec<Step> {
        Stage::ALL.iter().map(|stage| self.step(*stage)).collect()
    }

    /// The failed checks of a stage, gravest first.
    pub fn findings(&self, stage: Stage) -> Vec<Finding> {
        let failed = self.checks_of(stage).filter(|(_, status)| *status != Status::Allowed);
        let mut findings: Vec<_> = failed.map(|(check, status)| self.finding(check, *status)).collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.status));
        findings
    }

    /// One stage's entry in the trace.
    pub fn step(&self, stage: Stage) -> Step {
        let outcome = self.verdict.outcome(stage);
        if let Some(Finding { code, reason, setting, .. }) = self.findings(stage).into_iter().next() {
            return Step { stage, outcome, code: Some(code), reason, setting: Some(setting) };
        }
        let checks: Vec<_> = self.checks_of(stage).map(|(check, _)| check).collect();
        let reason = match (outcome, stage) {
            (Outcome::Off, _) => self.why_off(stage),
            (_, Stage::Rules) => format!("no objection from {}", counted(self.rules().count(), "rule")),
            _ => {
                let mut met: Vec<_> = checks.iter().filter_map(|c| reason::met(c, self.policy, &self.case)).collect();
                met.dedup();
                met.join("; ")
            }
        };
        Step {
            stage,
            outcome,
            code: None,
            reason,
            setting: checks.last().filter(|_| stage != Stage::Rules).map(|check| check.setting),
        }
    }

    /// What a stage asks of this request, without saying whether it is met.
    pub fn demand(&self, stage: Stage) -> String {
        let wanted = |(check, _): &(Check, Status)| reason::wanted(check, self.policy, &self.case);
        let mut demands: Vec<_> = match stage {
            Stage::Rules => self.rules().map(reason::purpose).collect(),
            _ => self.checks_of(stage).filter_map(wanted).collect(),
        };
        demands.dedup();
        demands.join("; ")
    }

    /// The rules that are on. `checks` lacks those that could not fire.
    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.policy.rules.iter().filter(|rule| in_force(rule.mode, self.as_if).is_some())
    }

    fn checks_of(&self, stage: Stage) -> impl Iterator<Item = &(Check<'a>, Status)> {
        self.checks.iter().filter(move |(check, _)| check.code.stage() == Some(stage))
    }

    fn finding(&self, check: &Check, status: Status) -> Finding {
        let reason = reason::unmet(check, self.policy, &self.case);
        let code = match (check.code, check.need) {
            (Code::Rule, Need::Spared(rule)) => rule.id.as_str(),
            (code, _) => code.text(),
        };
        Finding { status, code: code.into(), reason, setting: check.setting }
    }

    /// Why a whole gate did not run, if it did not.
    pub fn why_skipped(&self, gate: Gate) -> Option<String> {
        match self.policy.gate(gate) {
            None => Some(format!("the policy has no {gate} gate")),
            Some((mode, _)) if in_force(mode, self.as_if).is_none() => Some(format!("the {gate} gate is Disabled")),
            Some((_, Some(when))) if when.truth(&self.case.facts) == Truth::No => {
                Some(format!("the {gate} gate's `when` says no"))
            }
            Some(_) => None,
        }
    }

    fn why_off(&self, stage: Stage) -> String {
        stage.gate().and_then(|gate| self.why_skipped(gate)).unwrap_or_else(|| stage.why_idle().into())
    }
}
