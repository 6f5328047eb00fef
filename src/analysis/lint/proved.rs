//! The findings that take a proof.

use super::Found;
use crate::analysis::proof::{Bit, Formula, Reading, Space};
use crate::analysis::{Budget, Undecided};
use crate::engine::{
    Case, Code, EnvironmentGateKey, Gate, Mode, Need, Outcome, Request, Rule, Setting, Stage, Test, TestKind, TrustKey,
    Truth, Word,
};
use crate::files::read::lint::LintId;
use crate::text::escape;

pub(super) fn check(found: &mut Found, enforce: bool, budget: Budget) -> Result<(), Undecided> {
    let policy = &found.file.policy;
    let space = Space::new(&[policy], &[], budget);
    let reading = Reading::new(&space, policy);
    let (as_written, enforced) =
        (reading.formula(enforce.then_some(Mode::Enforce)), reading.formula(Some(Mode::Enforce)));
    gates(found, &enforced)?;

    let mut decides = vec![Bit::NO; policy.rules.len()];
    for ((.., rule), requests) in as_written.outcomes().into_iter().chain(enforced.outcomes()) {
        if let Some(decides) = rule.and_then(|at| decides.get_mut(at as usize)) {
            *decides = space.any([*decides, requests]);
        }
    }
    let passes_gates = !enforced.failing(|failure| failure.code != Code::Rule);
    for ((at, rule), decides) in
        (0..).zip(policy.rules.iter()).zip(decides).filter(|((_, r), _)| r.mode != Mode::Disabled)
    {
        let (setting, id, fires) = (Setting::Rule(at), &rule.id, reading.fires(rule));
        if !space.solve(&[!fires])? {
            let message = format!("the rule {id} fires on every request");
            found.add(LintId::AlwaysFires, setting, message, "narrow its `when`, or widen its `unless`");
        } else if space.solve(&[decides])? {
            missing_fact(found, &space, &reading, passes_gates, setting, rule)?;
        } else {
            dead_rule(found, &enforced, setting, rule)?;
        }
    }
    Ok(())
}

fn gates(found: &mut Found, enforced: &Formula) -> Result<(), Undecided> {
    let policy = &found.file.policy;
    let trust = policy.trust.iter().map(|gate| (Gate::Trust, gate.effective_mode(), Setting::Trust(TrustKey::Mode)));
    let environment = (policy.environment.iter())
        .map(|gate| (Gate::Environment, gate.effective_mode(), Setting::EnvironmentGate(EnvironmentGateKey::Mode)));
    let gates: Vec<_> = trust.chain(environment).collect();
    for &(gate, mode, setting) in &gates {
        let of_gate = |code: Code| code.stage().and_then(Stage::gate) == Some(gate);
        if !enforced.space.solve(&[enforced.failing(|f| f.setting != Setting::InPlace && of_gate(f.code))])? {
            let (why, help) = match mode {
                Mode::Disabled => ("it is Disabled", "switch it on, or delete it"),
                _ => ("no request can fail it", "list what it allows and check its `when`, or delete it"),
            };
            found.add(LintId::IdleGate, setting, format!("the {gate} gate checks nothing: {why}"), help);
        }
    }
    if !enforced.space.solve(&[enforced.admitted()])? {
        let setting = gates.first().map_or(Setting::Rule(0), |(.., setting)| *setting);
        let help = "try a request that should get in with `gatelab eval --enforce --trace`";
        found.add(LintId::AdmitsNothing, setting, "when enforced, the policy admits no request at all".into(), help);
    }
    Ok(())
}

fn dead_rule(found: &mut Found, enforced: &Formula, setting: Setting, rule: &Rule) -> Result<(), Undecided> {
    let (policy, id) = (&found.file.policy, &rule.id);
    let objects = |request: &Request| !Need::Spared(rule).holds(&Case::new(policy, request.facts()));
    match enforced.space.find(&[enforced.failing(|failure| failure.setting == setting)], objects)? {
        None => {
            let help = "its `when` cannot hold, or its `unless` always does; correct it or delete the rule";
            found.add(LintId::DeadRule, setting, format!("the rule {id} never fires"), help);
        }
        Some(witness) => {
            let first = escape(policy.judge(witness.facts(), Some(Mode::Enforce)).code_text(policy));
            let message = format!("the rule {id} never decides: something else, such as {first}, always comes first");
            found.add_with(Some(witness), LintId::DeadRule, setting, message, "delete it, or correct its conditions");
        }
    }
    Ok(())
}

/// A request is unrelated to a clause if it states none of the clause's facts.
fn missing_fact(
    found: &mut Found,
    space: &Space,
    reading: &Reading,
    passes_gates: Bit,
    setting: Setting,
    rule: &Rule,
) -> Result<(), Undecided> {
    let (policy, Some(when)) = (&found.file.policy, &rule.when) else { return Ok(()) };
    let is_deliberate = |tests: &[Test]| tests.iter().any(|test| matches!(test.kind, TestKind::Present(_)));
    for tests in when.clauses.iter().filter(|tests| !is_deliberate(tests)) {
        let lacking = space.all(tests.iter().map(|test| reading.lacks(&test.subject)));
        let goals = [lacking, passes_gates, reading.fires(rule), !reading.reaches(when, Truth::Yes)];
        let shows = |request: &Request| {
            let (facts, verdict) = (policy.fill(request.facts()), policy.judge(request.facts(), None));
            tests.iter().all(|test| test.subject.value(&facts).is_none())
                && when.truth(&facts) == Truth::Unknown
                && !rule.unless.iter().any(|unless| unless.reaches(Truth::Yes, &facts))
                && Stage::ALL.iter().all(|stage| stage.gate().is_none() || verdict.outcome(*stage) != Outcome::Fail)
        };
        if let (Some(witness), Some(Test { subject, .. })) = (space.find(&goals, shows)?, tests.first()) {
            let message = format!("the rule {} fires on requests only because they give no {subject}", rule.id);
            let help = format!("add `present: true` to the test of {subject}, to keep the rule to those that give it");
            found.add_with(Some(witness), LintId::MissingFact, setting, message, &help);
            break;
        }
    }
    Ok(())
}
