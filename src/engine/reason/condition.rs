//! The words for a rule that fired, and for a condition.

use std::cmp::Reverse;
use std::mem::replace;

use super::approval_scope;
use super::phrase::{Amount, Phrase, Stated, say};
use crate::engine::{
    Action, ApprovalStatus, Bound, Condition, Facts, Rules, Subject, Test, TestKind, Truth, Value, Values,
};
use crate::text::either;

pub fn fired(rules: &Rules, at: u32, facts: &Facts, out: &mut String) {
    out.push_str(&rules.digest(at).lead);
    let (rule, mut lead) = (&rules[at as usize], "");
    if let Some(when) = &rule.when {
        why_not_no(when, facts, "rule", out);
        lead = "; ";
    }
    if let Some(unless) = &rule.unless {
        replace(&mut lead, "; ").say(out);
        why_not_yes(unless, facts, out);
    }
    if rule.then == Action::RequireApproval {
        lead.say(out);
        match facts.extras.approval.as_deref() {
            Some(given) if given.status != ApprovalStatus::Active => {
                say!(out, "approval is ", given.status, "; needs active")
            }
            Some(given) if given.rules.contains(&rule.id) => approval_scope(facts, false, out),
            _ => say!(out, "needs an approval that lists ", &rule.id),
        }
    }
}

/// The clause that came nearest to holding.
fn best_clause<'a>(condition: &'a Condition, facts: &Facts) -> &'a [Test] {
    let rank = |clause: &&Vec<Test>| {
        let misses = clause.iter().filter(|test| test.truth(facts) != Truth::Yes).count();
        (Reverse(Condition::clause_truth(clause, facts)), misses)
    };
    match condition.clauses() {
        [only] => only,
        clauses => clauses.iter().min_by_key(rank).map_or(&[], Vec::as_slice),
    }
}

/// Why the `when` of a gate or rule did not rule the request out.
pub fn why_not_no(when: &Condition, facts: &Facts, owner: &str, out: &mut String) {
    let clause = best_clause(when, facts);
    if let Some(Test { subject, .. }) = clause.iter().find(|test| test.is_unknown(facts)) {
        return match subject.value(facts) {
            None => say!(out, subject, " is missing (`present: true` limits a ", owner, " to requests that give it)"),
            Some(_) => say!(out, Stated(subject, facts), ", which is not the type that the ", owner, " tests"),
        };
    }
    let mut lead = "";
    for tests in clause.chunk_by(|a, b| a.subject == b.subject) {
        let said = tests.iter().filter(|test| tests.len() == 1 || !matches!(test.kind, TestKind::Present(_)));
        for (at, test) in said.enumerate() {
            replace(&mut lead, " and ").say(out);
            // The value is said once.
            if at == 0 { held(test, facts, out) } else { test.say(out) }
        }
    }
}

fn why_not_yes(unless: &Condition, facts: &Facts, out: &mut String) {
    let mut lead = "";
    for test @ Test { subject, .. } in best_clause(unless, facts).iter().filter(|test| test.truth(facts) != Truth::Yes)
    {
        replace(&mut lead, " and ").say(out);
        match (subject, subject.value(facts)) {
            (Subject::Attribute(_), Some(Value::Text(_))) => say!(out, subject, " needs to be ", test),
            (_, None) if test.is_unknown(facts) => {
                let hint = "`present: true` in `when` limits a rule to requests that give it, and spares the rest";
                say!(out, subject, " is missing; needs ", test, " (", hint, ")");
            }
            _ => say!(out, Stated(subject, facts), "; needs ", test),
        }
    }
}

/// A test that holds, with the value that makes it hold.
fn held(test: &Test, facts: &Facts, out: &mut String) {
    let Test { subject, kind } = test;
    if let Subject::Attribute(_) = subject
        && let Some(Value::Text(text)) = subject.value(facts)
    {
        return match test.names().and_then(|names| names.find(text)) {
            Some(pattern) => say!(out, subject, " matches ", pattern),
            None => say!(out, subject, " is ", test),
        };
    }
    Stated(subject, facts).say(out);
    if !matches!(kind, TestKind::Is(_) | TestKind::Present(_)) {
        say!(out, ", ", test);
    }
}

/// What the test asks of its subject: `above 500`, `not a or b`.
impl Phrase for &Test {
    fn say(self, out: &mut String) {
        let Test { subject, kind } = self;
        let (lead, values) = match kind {
            TestKind::Is(values) => ("", values),
            TestKind::Not(values) => ("not ", values),
            TestKind::Compare(Bound::AtLeast, limit) => return say!(out, "at least ", Amount(subject, *limit)),
            TestKind::Compare(Bound::AtMost, limit) => return say!(out, "at most ", Amount(subject, *limit)),
            TestKind::Compare(bound, limit) => return say!(out, *bound, " ", Amount(subject, *limit)),
            TestKind::Present(wanted) => return if *wanted { "given" } else { "left out" }.say(out),
        };
        match values {
            Values::Names(names) => say!(out, lead, names),
            Values::Numbers(numbers) => {
                say!(out, lead, &*either(numbers.entries().iter().map(|number| subject.show(*number)), 5))
            }
            Values::Flags(flags) => say!(out, lead, &*either(flags.iter(), 5)),
        }
    }
}
