//! The words for a check: the value seen and the value needed.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use super::{
    Action, AgentKey, ApprovalStatus, Bound, Case, Check, Condition, Fact, Facts, Name, Need, Policy, Rule, Setting,
    Stage, Subject, Test, TestKind, Truth, Value, Values, Word, version,
};
use crate::text::{brief, either, one_line};

const MISSING: &str = "missing";

/// Why a request fails a check.
pub(super) fn unmet(check: &Check, policy: &Policy, case: &Case) -> String {
    let mut reason = String::with_capacity(128);
    write_unmet(check, policy, case, &mut reason);
    reason
}

/// A filter may ask this of a million rows, so it is written straight into one string.
pub(super) fn write_unmet(check: &Check, policy: &Policy, case: &Case, out: &mut String) {
    let _ = shortfall(check, policy, &case.facts, out);
    if let Some((_, Some(when))) = check.code.stage().and_then(Stage::gate).and_then(|gate| policy.gate(gate))
        && when.truth(&case.facts) == Truth::Unknown
    {
        out.extend(["; the gate ran because ", &why_not_no(when, &case.facts, "gate")]);
    }
}

fn shortfall(check: &Check, policy: &Policy, facts: &Facts, out: &mut String) -> fmt::Result {
    let seen = |fact: Fact| fmt::from_fn(move |f| seen(&Subject::Fact(fact), facts).fmt(f));
    match check.need {
        Need::Naming(fact) => {
            write!(out, "{fact} is missing; needs one, since some agents have {}", key(check.setting))
        }
        // Many stages give this reason, and with no formatter a filter by its words is about a fifth quicker.
        Need::Listed(fact, list) => {
            let value = facts.name(fact).map_or(MISSING.into(), Name::set_off);
            let (owner, verb) = demand(check.setting, policy, facts);
            [fact.text(), " is ", &value, "; ", &owner, " ", verb, " ", list.shown()]
                .iter()
                .try_for_each(|part| out.write_str(part))
        }
        Need::TrustAtLeast(floor) => write!(out, "{}; needs {floor}", seen(Fact::Trust)),
        Need::ClassificationAtMost(ceiling) => write!(out, "{}; needs {ceiling} or lower", seen(Fact::Classification)),
        Need::VersionAtLeast(minimum) => {
            let other_kind = |seen: &Name| !version::meets(minimum.as_str(), seen.as_str());
            let note = if facts.name(Fact::SchemaVersion).is_some_and(other_kind) {
                ", and the two do not compare"
            } else {
                ""
            };
            write!(out, "{}; needs {minimum} or newer{note}", seen(Fact::SchemaVersion))
        }
        Need::TokensAtMost(limit) => write!(out, "{}; the limit is {limit}", seen(Fact::Tokens)),
        Need::SecondsAtMost(limit) => write!(out, "{}; the limit is {limit}", seen(Fact::Seconds)),
        Need::KnownEnvironment => match policy.environments.keys() {
            known if known.is_empty() => {
                write!(out, "{}; needs a profile, and the policy has none", seen(Fact::Environment))
            }
            known => write!(out, "{}; needs {known}", seen(Fact::Environment)),
        },
        Need::KnownBoundary => {
            let known = policy.environment.as_ref().map(|gate| gate.boundaries.keys());
            write!(out, "{}; requiredBoundaryByEffect covers {}", seen(Fact::Effect), or_missing(known))
        }
        Need::Boundary { side, found, required } => {
            write!(out, "{side} is {}; {} needs {required}", or_missing(found), or_missing(facts.name(Fact::Effect)))
        }
        Need::Approval => write!(out, "approval is missing; {} needs one", task(facts)),
        Need::ApprovalNot(status) => write!(out, "approval is {status}; needs active"),
        Need::ApprovalInScope => out.write_str(&approval_scope(facts, true).unwrap_or_default()),
        Need::Spared(rule) => out.write_str(&fired(rule, facts)),
        Need::Missing(_) | Need::Possibly(_) => Ok(()),
    }
}

/// Why a request meets a check, where that is worth saying.
pub(super) fn met(check: &Check, policy: &Policy, case: &Case) -> Option<String> {
    let facts = &case.facts;
    Some(match check.need {
        Need::Listed(fact, list) => {
            let name = facts.name(fact)?;
            let pattern = list.find(name).filter(|entry| entry.folded() != name.folded());
            let by = pattern.map_or_default(|pattern| format!(" ({pattern})"));
            match check.setting {
                Setting::Trust(_) => format!("{name} is listed{by}"),
                setting => {
                    let (owner, verb) = demand(setting, policy, facts);
                    format!("{owner} {verb} {name}{by}")
                }
            }
        }
        Need::TrustAtLeast(floor) => format!("{}; needs {floor}", facts.trust?),
        Need::ClassificationAtMost(ceiling) => format!("{}; needs {ceiling} or lower", facts.classification?),
        Need::VersionAtLeast(minimum) => format!("{}; needs {minimum} or newer", facts.name(Fact::SchemaVersion)?),
        Need::TokensAtMost(limit) => format!("{} of {limit} tokens", facts.tokens?),
        Need::SecondsAtMost(limit) => match facts.seconds {
            Some(seconds) => format!("{seconds} of {limit} seconds"),
            None => "no deadline given".into(),
        },
        Need::Boundary { side, found, .. } => format!("{side} is {}", found?),
        Need::ApprovalInScope => format!("active for {}", task(facts)),
        _ => return None,
    })
}

/// What a check asks for, in words that do not depend on whether it is met.
pub(super) fn wanted(check: &Check, policy: &Policy, case: &Case) -> Option<String> {
    let wanted = match check.need {
        Need::Naming(fact) => format!("a named {fact}"),
        Need::Listed(_, list) if matches!(check.setting, Setting::Trust(_)) => list.to_string(),
        Need::Listed(_, list) => {
            let (owner, verb) = demand(check.setting, policy, &case.facts);
            format!("{owner} {verb} {list}")
        }
        Need::TrustAtLeast(floor) => format!("{floor} or higher"),
        Need::ClassificationAtMost(ceiling) => format!("{ceiling} or lower"),
        Need::VersionAtLeast(minimum) => format!("{minimum} or newer"),
        Need::TokensAtMost(limit) => format!("at most {limit} tokens"),
        Need::SecondsAtMost(limit) => format!("at most {limit} seconds"),
        Need::KnownEnvironment if !case.environment_is_known => {
            format!("an environment of {}", policy.environments.keys())
        }
        Need::Boundary { side, found, required } => {
            let is_listed = case.environment.is_some_and(|(_, profile)| profile.side(side) == found);
            let whose = if is_listed { "the policy says" } else { "the request says" };
            format!("{side} {required} ({whose} {})", or_missing(found))
        }
        Need::Approval => format!("an active approval for {}", task(&case.facts)),
        _ => return None,
    };
    Some(wanted + &supplied(check, policy, case).map_or_default(|fact| format!(" ({fact})")))
}

/// What the policy itself says of the fact that a check reads.
fn supplied(check: &Check, policy: &Policy, case: &Case) -> Option<String> {
    let (assume, profile) = (&policy.assume, case.caller.and_then(|(_, agent)| agent.trust_level));
    let assumed = match (check.need, profile) {
        (Need::TrustAtLeast(_), Some(level)) => return Some(format!("the caller's profile gives {level}")),
        (Need::TrustAtLeast(_), None) => assume.trust?.to_string(),
        (Need::ClassificationAtMost(_), _) => assume.classification?.to_string(),
        (Need::VersionAtLeast(_), _) => assume.schema_version.as_ref()?.to_string(),
        (Need::Listed(fact, _), _) => assume.name(fact)?.to_string(),
        _ => return None,
    };
    Some(format!("{assumed} if not given"))
}

/// What a rule is for, in its author's words.
pub(super) fn purpose(rule: &Rule) -> String {
    rule.reason.as_deref().map_or_else(|| rule.id.to_string(), one_line)
}

fn or_missing(value: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| match &value {
        Some(value) => value.fmt(f),
        None => f.write_str(MISSING),
    })
}

fn key(setting: Setting) -> &'static str {
    match setting {
        Setting::Agent(_, AgentKey::MayRequest) => "a mayRequest list",
        Setting::Agent(_, AgentKey::Capabilities) => "capabilities",
        Setting::Agent(_, AgentKey::MinSchemaVersion) => "a minSchemaVersion",
        _ => "a token or time limit",
    }
}

/// Who asks for a list, and the verb of a sentence that the list ends.
#[inline]
fn demand<'a>(setting: Setting, policy: &'a Policy, facts: &Facts<'a>) -> (Cow<'a, str>, &'static str) {
    let named = |name: Option<&'a Name>| name.map_or(MISSING.into(), |name| brief(name.as_str()));
    match setting {
        Setting::Agent(_, AgentKey::MayRequest) => (named(facts.name(Fact::Caller)), "may request"),
        Setting::Agent(..) => (named(facts.name(Fact::Target)), "offers"),
        Setting::Environment(at, _) => (named(policy.environments.key(at)), "allows"),
        Setting::InPlace => ("the request's own profile".into(), "allows"),
        _ => ("the policy".into(), "allows"),
    }
}

fn task(facts: &Facts) -> String {
    let place = facts.name(Fact::Environment).map(|environment| format!(" in {environment}"));
    format!("{}{}", or_missing(facts.name(Fact::Effect)), place.unwrap_or_default())
}

/// How the approval's scope differs from the request's. A rule's approval need not `state` its scope.
fn approval_scope(facts: &Facts, state: bool) -> Option<String> {
    facts.approval_scope().into_iter().find_map(|(fact, approved, requested)| match (approved, requested) {
        (Some(approved), Some(requested)) if approved != requested => {
            Some(format!("approval is for {approved}; needs {fact} {requested}"))
        }
        (Some(approved), None) => Some(format!("approval is for {approved}; the request names no {fact}")),
        (None, Some(requested)) if state => Some(format!("approval names no {fact}; needs {requested}")),
        (None, None) if state => Some(format!("approval names no {fact}, nor does the request")),
        _ => None,
    })
}

/// `trust is Trusted`. A text attribute may be a command, so its value is left out.
fn seen(subject: &Subject, facts: &Facts) -> impl Display {
    fmt::from_fn(move |f| {
        subject.fmt(f)?;
        f.write_str(" is ")?;
        match (subject, subject.value(facts)) {
            (_, None) => f.write_str(MISSING),
            (Subject::Attribute(_), Some(Value::Text(_))) => f.write_str("text"),
            (_, Some(Value::Text(name))) => name.set_off().fmt(f),
            (_, Some(Value::Number(number))) => subject.show(number).fmt(f),
            (_, Some(Value::Flag(flag))) => flag.fmt(f),
        }
    })
}

fn fired(rule: &Rule, facts: &Facts) -> String {
    let mut causes: Vec<String> = rule.when.iter().map(|when| why_not_no(when, facts, "rule")).collect();
    causes.extend(rule.unless.iter().map(|unless| why_not_yes(unless, facts)));
    if rule.then == Action::RequireApproval {
        causes.push(match facts.extras.approval.as_deref() {
            Some(given) if given.status != ApprovalStatus::Active => {
                format!("approval is {}; needs active", given.status)
            }
            Some(given) if given.rules.contains(&rule.id) => approval_scope(facts, false).unwrap_or_default(),
            _ => format!("needs an approval that lists {}", rule.id),
        });
    }
    match &rule.reason {
        Some(reason) => format!("{}: {}", one_line(reason).trim_end_matches('.'), causes.join("; ")),
        None => causes.join("; "),
    }
}

/// The clause that came nearest to holding.
fn best_clause<'a>(condition: &'a Condition, facts: &Facts) -> &'a [Test] {
    let rank = |clause: &&Vec<Test>| {
        let misses = clause.iter().filter(|test| test.truth(facts) != Truth::Yes).count();
        (std::cmp::Reverse(Condition::clause_truth(clause, facts)), misses)
    };
    condition.clauses().iter().min_by_key(rank).map_or(&[], Vec::as_slice)
}

/// Why the `when` of a gate or rule did not rule the request out.
pub(super) fn why_not_no(when: &Condition, facts: &Facts, owner: &str) -> String {
    let clause = best_clause(when, facts);
    let Some(Test { subject, .. }) = clause.iter().find(|test| test.truth(facts) == Truth::Unknown) else {
        let of_subject = |tests: &[Test]| {
            let mut tests = tests.iter().filter(|test| tests.len() == 1 || !matches!(test.kind, TestKind::Present(_)));
            // The value is said once.
            tests.next().map(|first| held(first, facts)).into_iter().chain(tests.map(Test::wanted)).collect::<Vec<_>>()
        };
        return clause.chunk_by(|a, b| a.subject == b.subject).flat_map(of_subject).collect::<Vec<_>>().join(" and ");
    };
    match subject.value(facts) {
        None => format!("{subject} is missing (`present: true` limits a {owner} to requests that give it)"),
        Some(_) => format!("{}, which is not the type that the {owner} tests", seen(subject, facts)),
    }
}

fn why_not_yes(unless: &Condition, facts: &Facts) -> String {
    let missed = best_clause(unless, facts).iter().filter(|test| test.truth(facts) != Truth::Yes);
    let causes = missed.map(|test| match (&test.subject, test.subject.value(facts)) {
        (Subject::Attribute(_), Some(Value::Text(_))) => format!("{} needs to be {}", test.subject, test.wanted()),
        (_, None) if test.truth(facts) == Truth::Unknown => {
            let hint = "`present: true` in `when` limits a rule to requests that give it, and spares the rest";
            format!("{} is missing; needs {} ({hint})", test.subject, test.wanted())
        }
        _ => format!("{}; needs {}", seen(&test.subject, facts), test.wanted()),
    });
    causes.collect::<Vec<_>>().join(" and ")
}

/// A test that holds, with the value that makes it hold.
fn held(test: &Test, facts: &Facts) -> String {
    let Test { subject, kind } = test;
    let pattern = |name: &Name| match kind {
        TestKind::Is(Values::Names(names)) => names.find(name),
        _ => None,
    };
    match (subject, subject.value(facts), kind) {
        (Subject::Attribute(_), Some(Value::Text(text)), _) => match pattern(text) {
            Some(pattern) => format!("{subject} matches {pattern}"),
            None => format!("{subject} is {}", test.wanted()),
        },
        (_, _, TestKind::Is(_) | TestKind::Present(_)) => seen(subject, facts).to_string(),
        _ => format!("{}, {}", seen(subject, facts), test.wanted()),
    }
}

impl Test {
    /// What the test asks of its subject: `above 500`, `not a or b`.
    pub fn wanted(&self) -> String {
        let list = |values: &Values| match values {
            Values::Names(names) => names.to_string(),
            Values::Numbers(numbers) => either(numbers.entries().iter().map(|number| self.subject.show(*number)), 5),
            Values::Flags(flags) => either(flags.iter(), 5),
        };
        match &self.kind {
            TestKind::Is(values) => list(values),
            TestKind::Not(values) => format!("not {}", list(values)),
            TestKind::Compare(Bound::AtLeast, limit) => format!("at least {}", self.subject.show(*limit)),
            TestKind::Compare(Bound::AtMost, limit) => format!("at most {}", self.subject.show(*limit)),
            TestKind::Compare(bound, limit) => format!("{bound} {}", self.subject.show(*limit)),
            TestKind::Present(true) => "given".into(),
            TestKind::Present(false) => "left out".into(),
        }
    }
}
