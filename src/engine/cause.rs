//! What made a request fail, in a form that requests can be grouped by.

use super::evaluator::{EVERY_RULE, evaluate};
use super::{
    AgentKey, Bound, Case, Check, Code, Fact, Facts, Mode, Name, Need, Number, Policy, Rules, Setting, Stage, Status,
    Subject, Test, Trust, Value, Verdict, Word,
};

/// A failed check, or one fact behind the check that came last.
#[derive(Clone, Copy, Debug)]
pub enum Cause<'a> {
    /// A check failed with this code. A rule has an id too.
    Check(Code, Option<&'a Name>),
    /// A fact had a part in it.
    Fact(&'a Subject, Seen<'a>),
}

/// As much of a value as matters to a check.
#[derive(Clone, Copy, Debug)]
pub enum Seen<'a> {
    /// It is not given.
    Missing,
    /// A name, folded if its case does not count.
    Name(&'a Name),
    /// A level, true or false.
    Word(&'a str),
    /// A number, and the limit that it is past, if there is one.
    Number(Number, Option<(Bound, Number)>),
    /// A text attribute, which is never repeated, and the pattern that it matches.
    Text(Option<&'a Name>),
}

impl Policy {
    /// Tells `found` each cause of each failure of a request, in pipeline order. Knowing its verdict makes that quicker.
    pub(crate) fn causes(&self, facts: Facts, as_if: Option<Mode>, known: Option<&Verdict>, found: impl FnMut(Cause)) {
        // On the same request, a stage that passed does so in any mode.
        let suspects = known.map_or(Stage::EVERY, |known| known.failed);
        let case = Case::refused_by(known.and_then(|known| known.setting), self, facts, suspects);
        evaluate(self, &case, as_if, suspects, EVERY_RULE, watch(&case, facts.trust, &self.rules, found));
    }
}

/// Watches an evaluation, and tells `found` each cause of each failure.
#[inline(always)]
pub(super) fn watch(
    case: &Case,
    stated_trust: Option<Trust>,
    rules: &Rules,
    mut found: impl FnMut(Cause),
) -> impl FnMut(Check, Status) {
    #[inline(always)]
    move |check, status| {
        if status != Status::Allowed {
            each(&check, case, stated_trust, rules, &mut found);
        }
    }
}

#[inline(always)]
fn seen<'a>(subject: &Subject, facts: &Facts<'a>, limit: Option<(Bound, Number)>) -> Seen<'a> {
    match (subject, subject.value(facts)) {
        (_, None) => Seen::Missing,
        (Subject::Fact(Fact::Trust), _) => facts.trust.map_or(Seen::Missing, |level| Seen::Word(level.text())),
        (Subject::Fact(Fact::Classification), _) => {
            facts.classification.map_or(Seen::Missing, |level| Seen::Word(level.text()))
        }
        (Subject::Attribute(_), Some(Value::Text(_))) => Seen::Text(None),
        (Subject::Fact(fact), Some(Value::Text(name))) => Seen::Name(fact.compared(name)),
        (_, Some(Value::Number(number))) => Seen::Number(number, limit),
        (_, Some(Value::Flag(flag))) => Seen::Word(if flag { "true" } else { "false" }),
    }
}

/// Tells `found` each cause of one failure.
#[inline(always)]
fn each(check: &Check, case: &Case, stated_trust: Option<Trust>, rules: &Rules, found: &mut impl FnMut(Cause)) {
    let facts = &case.facts;
    found(Cause::Check(check.code, if let Need::Spared(rule) = check.need { Some(&rule.id) } else { None }));
    let owner = match (check.setting, check.need) {
        (_, Need::Naming(_)) => None,
        (_, Need::TrustAtLeast(_)) => case
            .caller
            .filter(|(_, agent)| agent.trust_level == facts.trust && stated_trust != facts.trust)
            .map(|_| Fact::Caller),
        (Setting::Agent(_, AgentKey::MayRequest), _) => Some(Fact::Caller),
        (Setting::Agent(..), _) => Some(Fact::Target),
        (_, Need::KnownEnvironment | Need::KnownBoundary) => None,
        _ => (check.code >= Code::Effect && check.code != Code::Rule).then_some(Fact::Environment),
    };
    let limit = match check.need {
        Need::TokensAtMost(limit) => Some(limit.into()),
        Need::SecondsAtMost(limit) => Some(limit),
        Need::Spared(_) => {
            let tested = check.setting.rule().into_iter().flat_map(|at| &rules.digest(at).tested);
            return tested
                .for_each(|(subject, tests)| found(Cause::Fact(subject, seen_by(subject, tests.iter(), facts))));
        }
        _ => None,
    };
    if let Some(owner) = &owner.map(Subject::Fact) {
        found(Cause::Fact(owner, seen(owner, facts, None)));
    }
    // A boundary and an approval are asked of an effect.
    let subject = &Subject::Fact(check.need.fact().unwrap_or(Fact::Effect));
    found(Cause::Fact(subject, seen(subject, facts, limit.map(|limit| (Bound::Above, limit)))));
}

/// A subject as a rule's tests see it.
fn seen_by<'a>(subject: &Subject, mut tests: impl Iterator<Item = &'a Test>, facts: &Facts<'a>) -> Seen<'a> {
    match (seen(subject, facts, None), subject.value(facts)) {
        (Seen::Number(number, _), _) => Seen::Number(number, tests.find_map(|test| test.side(number))),
        (Seen::Text(_), Some(Value::Text(text))) => Seen::Text(tests.find_map(|test| test.names()?.find(text))),
        (seen, _) => seen,
    }
}
