//! The words for a check: the value seen and the value needed.

mod condition;
mod phrase;

pub(super) use self::condition::fired;
use self::phrase::{Phrase, Stated, say};
use super::{AgentKey, Case, Check, Fact, Facts, Need, Policy, Rule, Setting, Stage, Subject, Truth, version};
use crate::text::one_line;

/// Why a request fails a check.
pub(super) fn unmet(check: &Check, policy: &Policy, case: &Case) -> String {
    let mut reason = String::with_capacity(128);
    write_unmet(check, policy, case, &mut reason);
    reason
}

pub(super) fn write_unmet(check: &Check, policy: &Policy, case: &Case, out: &mut String) {
    shortfall(check, policy, &case.facts, out);
    if let Some((_, Some(when))) = check.code.stage().and_then(Stage::gate).and_then(|gate| policy.gate(gate))
        && when.truth(&case.facts) == Truth::Unknown
    {
        out.push_str("; the gate ran because ");
        condition::why_not_no(when, &case.facts, "gate", out);
    }
}

fn shortfall(check: &Check, policy: &Policy, facts: &Facts, out: &mut String) {
    if let Some(fact) = check.need.fact() {
        say!(out, Stated(&Subject::Fact(fact), facts), "; ");
    }
    match check.need {
        Need::Naming(_) => say!(out, "needs one, since some agents have ", key(check.setting)),
        Need::Listed(_, list) => say!(out, Demand(check.setting, policy, facts), " ", list),
        Need::TrustAtLeast(floor) => say!(out, "needs ", floor),
        Need::ClassificationAtMost(ceiling) => say!(out, "needs ", ceiling, " or lower"),
        Need::VersionAtLeast(minimum) => {
            say!(out, "needs ", minimum, " or newer");
            if facts.name(Fact::SchemaVersion).is_some_and(|seen| !version::meets(minimum.as_str(), seen.as_str())) {
                say!(out, ", and the two do not compare");
            }
        }
        Need::TokensAtMost(limit) => say!(out, "the limit is ", limit),
        Need::SecondsAtMost(limit) => say!(out, "the limit is ", limit),
        Need::KnownEnvironment => match policy.environments.keys() {
            known if known.is_empty() => say!(out, "needs a profile, and the policy has none"),
            known => say!(out, "needs ", known),
        },
        Need::KnownBoundary => {
            say!(
                out,
                "requiredBoundaryByEffect covers ",
                policy.environment.as_ref().map(|gate| gate.boundaries.keys())
            )
        }
        Need::Boundary { side, found, required } => {
            say!(out, side, " is ", found, "; ", facts.name(Fact::Effect), " needs ", required)
        }
        Need::Approval => say!(out, "approval is missing; ", Task(facts), " needs one"),
        Need::ApprovalNot(status) => say!(out, "approval is ", status, "; needs active"),
        Need::ApprovalInScope => approval_scope(facts, true, out),
        Need::Spared(_) => check.setting.rule().into_iter().for_each(|at| fired(&policy.rules, at, facts, out)),
        Need::Missing(_) | Need::Possibly(_) => {}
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
                setting => format!("{} {name}{by}", Demand(setting, policy, facts).said()),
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
        Need::ApprovalInScope => format!("active for {}", Task(facts).said()),
        _ => return None,
    })
}

/// What a check asks for, in words that do not depend on whether it is met.
pub(super) fn wanted(check: &Check, policy: &Policy, case: &Case) -> Option<String> {
    let wanted = match check.need {
        Need::Naming(fact) => format!("a named {fact}"),
        Need::Listed(_, list) if matches!(check.setting, Setting::Trust(_)) => list.to_string(),
        Need::Listed(_, list) => format!("{} {list}", Demand(check.setting, policy, &case.facts).said()),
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
            let whose = if is_listed { "it is" } else { "the request says it is" };
            format!("{side} must be {required} ({whose} {})", found.said())
        }
        Need::Approval => format!("an active approval for {}", Task(&case.facts).said()),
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
    rule.reason.as_deref().map_or_else(|| rule.id.to_string(), |reason| one_line(reason).into())
}

fn key(setting: Setting) -> &'static str {
    match setting {
        Setting::Agent(_, AgentKey::MayRequest) => "a mayRequest list",
        Setting::Agent(_, AgentKey::Capabilities) => "capabilities",
        Setting::Agent(_, AgentKey::MinSchemaVersion) => "a minSchemaVersion",
        _ => "a token or time limit",
    }
}

/// Who asks for a list, as the start of a sentence that the list ends.
struct Demand<'a>(Setting, &'a Policy, &'a Facts<'a>);

impl Phrase for Demand<'_> {
    fn say(self, out: &mut String) {
        let Self(setting, policy, facts) = self;
        match setting {
            Setting::Agent(_, AgentKey::MayRequest) => say!(out, facts.name(Fact::Caller), " may request"),
            Setting::Agent(..) => say!(out, facts.name(Fact::Target), " offers"),
            Setting::Environment(at, _) => say!(out, policy.environments.key(at), " allows"),
            Setting::InPlace => say!(out, "the request's own profile allows"),
            _ => say!(out, "the policy allows"),
        }
    }
}

/// `write in test`
struct Task<'a>(&'a Facts<'a>);

impl Phrase for Task<'_> {
    fn say(self, out: &mut String) {
        self.0.name(Fact::Effect).say(out);
        self.0.name(Fact::Environment).into_iter().for_each(|environment| say!(out, " in ", environment));
    }
}

/// How the approval's scope differs from the request's. A rule's approval need not `state` its scope.
fn approval_scope(facts: &Facts, state: bool, out: &mut String) {
    for (fact, approved, requested) in facts.approval_scope() {
        return match (approved, requested) {
            (Some(approved), Some(requested)) if approved != requested => {
                say!(out, "approval is for ", approved, "; needs ", fact, " ", requested)
            }
            (Some(approved), None) => say!(out, "approval is for ", approved, "; the request names no ", fact),
            (None, Some(requested)) if state => say!(out, "approval names no ", fact, "; needs ", requested),
            (None, None) if state => say!(out, "approval names no ", fact, ", nor does the request"),
            _ => continue,
        };
    }
}
