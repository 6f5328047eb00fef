//! The findings that take a proof.

use std::collections::BTreeMap;

use super::Found;
use crate::analysis::nearby::Nearby;
use crate::analysis::proof::{self, Bit, Formula, Reading, Space, outcome_of};
use crate::analysis::{BATCH, Budget, Undecided};
use crate::engine::{
    Case, Code, EnvironmentGateKey, Gate, Mode, Need, Outcome, Policy, Request, Rule, Setting, Stage, Subject, Test,
    TestKind, TrustKey, Truth, Word,
};
use crate::files::read::lint::LintId;
use crate::text::escape;

const ENFORCED: Option<Mode> = Some(Mode::Enforce);
/// How often a batch is asked about before the whole policy is.
const MOST_ROUNDS: usize = 24;

pub(super) fn check(found: &mut Found, enforce: bool, budget: Budget) -> Result<(), Undecided> {
    let (policy, as_written) = (&found.file.policy, enforce.then_some(Mode::Enforce));
    let space = Space::new(&[policy], &[], budget);
    let whole = Proofs::new(&space, policy, (0..policy.rules.len() as u32).collect(), as_written);
    let allowed = Allowed { request: gates(found, &whole.enforced)?.unwrap_or_default(), nearby: Nearby::new(policy) };

    // Other rules can only keep a rule from deciding, so the gates and a batch of rules are asked first. A rule that
    // stays open is asked about again, with those that the evaluator has found in its way.
    let mut part = policy.clone();
    for batch in whole.places.chunks(BATCH) {
        let on = batch.iter().copied().filter(|at| policy.rules[*at as usize].mode != Mode::Disabled);
        let mut open: BTreeMap<_, _> = on.map(|at| (at, vec![at])).collect();
        for _ in 0..MOST_ROUNDS {
            if open.is_empty() {
                break;
            }
            let places = open.values().flatten().copied().collect();
            part.rules = policy.rules.only(&places);
            let space = Space::new(&[&part], &[], budget);
            let proofs = Proofs::new(&space, &part, places.into_iter().collect(), as_written);
            for (at, known) in std::mem::take(&mut open) {
                let obstacles = proofs.check_rule(found, at, &allowed)?;
                open.extend((!obstacles.is_empty()).then(|| (at, [known, obstacles].concat())));
            }
        }
        open.into_keys().try_for_each(|at| whole.check_rule(found, at, &allowed).map(drop))?;
    }
    Ok(())
}

/// Gives a request that gets in, if there is one.
fn gates(found: &mut Found, enforced: &Formula) -> Result<Option<Request>, Undecided> {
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
    if enforced.space.solve(&[enforced.admitted()])? {
        return Ok(Some(enforced.space.chosen()));
    }
    let setting = gates.first().map_or(Setting::Rule(0), |(.., setting)| *setting);
    let help = "try a request that should get in with `gatelab eval --enforce --trace`";
    found.add(LintId::AdmitsNothing, setting, "when enforced, the policy admits no request at all".into(), help);
    Ok(None)
}

/// The places of the rules that decide a request, as written and as if enforced.
fn deciders(policy: &Policy, request: &Request, as_written: Option<Mode>) -> [Option<u32>; 2] {
    [as_written, ENFORCED].map(|as_if| policy.judge(request.facts(), as_if).setting?.rule())
}

/// A request that gets in, and so is past every rule.
struct Allowed {
    request: Request,
    nearby: Nearby,
}

impl Allowed {
    /// Whether a rule decides it, once it has all that the rule tests from `source`.
    fn is_decided_by(&self, policy: &Policy, at: u32, source: &Request, as_written: Option<Mode>) -> bool {
        let tested = || policy.rules[at as usize].tests().map(|test| &test.subject);
        if let Some(altered) = tested().map(Subject::attribute).collect::<Option<Vec<_>>>()
            && let Some(near) = self.nearby.around(policy, Setting::Rule(at), &self.request, &altered, source)
        {
            let own = near.rules.range(..at).count() as u32;
            return deciders(&near.part_of(policy), &near.request, as_written).contains(&Some(own));
        }
        let mut request = self.request.clone();
        tested().for_each(|subject| request.copy(subject, source));
        deciders(policy, &request, as_written).contains(&Some(at))
    }
}

/// What the gates and some of the rules do with every request.
struct Proofs<'a> {
    space: &'a Space,
    policy: &'a Policy,
    /// The places of its rules in the file, in order.
    places: Vec<u32>,
    as_written: Option<Mode>,
    reading: Reading<'a>,
    enforced: Formula<'a>,
    /// As if enforced, like the next.
    outcomes: BTreeMap<proof::Outcome, Bit>,
    passes_gates: Bit,
    /// The requests that each rule decides, as written or as if enforced.
    decides: Vec<Bit>,
}

impl<'a> Proofs<'a> {
    fn new(space: &'a Space, policy: &'a Policy, places: Vec<u32>, as_written: Option<Mode>) -> Self {
        let reading = Reading::new(space, policy);
        let enforced = reading.formula(ENFORCED);
        let (outcomes, mut decides) = (enforced.outcomes(), vec![Bit::NO; policy.rules.len()]);
        for ((.., rule), requests) in reading.formula(as_written).outcomes().iter().chain(&outcomes) {
            if let Some(decides) = rule.and_then(|at| decides.get_mut(at as usize)) {
                *decides = space.any([*decides, *requests]);
            }
        }
        let passes_gates = !enforced.failing(|failure| failure.code != Code::Rule);
        Self { space, policy, places, as_written, reading, enforced, outcomes, passes_gates, decides }
    }

    fn own_place(&self, at: u32) -> usize {
        self.places.partition_point(|place| *place < at)
    }

    /// Adds what there is to say of a rule, or else gives the places of other rules that this depends on.
    fn check_rule(&self, found: &mut Found, at: u32, allowed: &Allowed) -> Result<Vec<u32>, Undecided> {
        let (space, whole, setting) = (self.space, &found.file.policy, Setting::Rule(at));
        let (rule, decides) = (&whole.rules[at as usize], self.decides[self.own_place(at)]);
        // A request that leaves out what one rule tests is likely to fire many others.
        let is_about = self.reading.covers(&rule.when, Truth::Yes, &None);
        if !space.solve(&[!self.reading.fires(rule)])? {
            let message = format!("the rule {} fires on every request", rule.id);
            found.add(LintId::AlwaysFires, setting, message, "narrow its `when`, or widen its `unless`");
        } else if !(space.solve(&[decides, is_about])? || space.solve(&[decides])?) {
            self.dead_rule(found, at, rule)?;
        } else {
            let request = space.chosen();
            let obstacles = deciders(whole, &request, self.as_written);
            if !obstacles.contains(&Some(at)) && !allowed.is_decided_by(whole, at, &request, self.as_written) {
                return Ok(obstacles.into_iter().flatten().collect());
            }
            self.missing_fact(found, setting, rule)?;
        }
        Ok(Vec::new())
    }

    fn dead_rule(&self, found: &mut Found, at: u32, rule: &Rule) -> Result<(), Undecided> {
        let Self { space, policy, enforced, .. } = self;
        let (id, own) = (&rule.id, Setting::Rule(self.own_place(at) as u32));
        let judge = |request: &Request| policy.judge(request.facts(), ENFORCED);
        let objects = enforced.failing(|failure| failure.setting == own);
        // Each code that gets in first is steered round, until one cannot be.
        let (mut goals, mut obstacle) = (vec![objects], None);
        while goals.len() <= Code::ALL.len() && space.solve(&goals)? {
            let code = obstacle.insert(judge(&space.chosen())).code;
            goals.push(!enforced.failing(|failure| failure.code == code && failure.setting != own));
        }
        let Some(obstacle) = obstacle else {
            let help = "its `when` cannot hold, or its `unless` always does; correct it or delete the rule";
            found.add(LintId::DeadRule, Setting::Rule(at), format!("the rule {id} never fires"), help);
            return Ok(());
        };
        let (outcome, code) = (outcome_of(&obstacle), escape(obstacle.code_text(policy)));
        // An example says something only if it states what the rule is about.
        let is_about = self.reading.covers(&rule.when, Truth::Yes, &None);
        let message = match space.solve(&[is_about])? {
            true => format!("the rule {id} never decides: something else, such as {code}, always comes first"),
            false => format!("the rule {id} never decides: the tests of its `when` cannot all hold"),
        };
        let shows = |request: &Request| {
            let case = Case::new(policy, request.facts());
            !Need::Spared(rule).holds(&case)
                && rule.when.iter().all(|when| when.reaches(Truth::Yes, &case.facts))
                && outcome_of(&judge(request)) == outcome
        };
        let ends_so = self.outcomes.get(&outcome).copied().unwrap_or(Bit::NO);
        let witness = space.find(&[objects, is_about, ends_so], shows)?.filter(|request| request.id.is_none());
        found.add_with(witness, LintId::DeadRule, Setting::Rule(at), message, "delete it, or correct its conditions");
        Ok(())
    }

    /// A request is unrelated to a clause if it states none of the clause's facts.
    fn missing_fact(&self, found: &mut Found, setting: Setting, rule: &Rule) -> Result<(), Undecided> {
        let (Self { space, policy, reading, .. }, Some(when)) = (self, &rule.when) else { return Ok(()) };
        let is_deliberate = |tests: &[Test]| tests.iter().any(|test| matches!(test.kind, TestKind::Present(_)));
        for tests in when.clauses().iter().filter(|tests| !is_deliberate(tests)) {
            let lacking = space.all(tests.iter().map(|test| reading.lacks(&test.subject)));
            let goals = [lacking, self.passes_gates, reading.fires(rule), !reading.reaches(when, Truth::Yes)];
            let shows = |request: &Request| {
                let (facts, verdict) = (policy.fill(request.facts()), policy.judge(request.facts(), None));
                tests.iter().all(|test| test.subject.value(&facts).is_none())
                    && when.truth(&facts) == Truth::Unknown
                    && !rule.unless.iter().any(|unless| unless.reaches(Truth::Yes, &facts))
                    && Stage::ALL.iter().all(|stage| stage.gate().is_none() || verdict.outcome(*stage) != Outcome::Fail)
            };
            if let (Some(witness), Some(Test { subject, .. })) = (space.find(&goals, shows)?, tests.first()) {
                let message = format!("the rule {} fires on requests only because they give no {subject}", rule.id);
                let help =
                    format!("add `present: true` to the test of {subject}, to keep the rule to those that give it");
                found.add_with(Some(witness), LintId::MissingFact, setting, message, &help);
                break;
            }
        }
        Ok(())
    }
}
