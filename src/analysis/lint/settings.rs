//! The findings that can be read off the settings.

use super::Found;
use crate::engine::{AgentKey, EnvironmentKey, Fact, Mode, Pattern, Setting, Side, TrustKey, Word};
use crate::files::read::lint::LintId;

pub(super) fn check(found: &mut Found) {
    trust_gate(found);
    unread_limits(found);
    boundaries(found);
}

fn trust_gate(found: &mut Found) {
    let Some(gate) = found.file.policy.trust.as_ref().filter(|gate| gate.effective_mode() != Mode::Disabled) else {
        return;
    };
    if gate.mode.is_none() {
        let message = "the trust gate has no mode, and the default, DryRun, lets everyone in".into();
        let help = "write `policyMode: Enforce`, or `policyMode: DryRun` if that is meant";
        found.add(LintId::DefaultMode, Setting::Trust(TrustKey::Mode), message, help);
    }
    for (key, is_empty) in [
        (TrustKey::TrustLevels, gate.trust_levels.is_empty()),
        (TrustKey::Intents, gate.intents.is_empty()),
        (TrustKey::Classifications, gate.classifications.is_empty()),
        (TrustKey::RiskLevels, gate.risk_levels.is_empty()),
    ] {
        if is_empty && found.file.is_written(Setting::Trust(key)) {
            let message = format!("`{key}` is empty, which switches its check off and allows everything");
            found.add(LintId::EmptyList, Setting::Trust(key), message, "list what is allowed, or delete the key");
        }
    }
}

fn unread_limits(found: &mut Found) {
    let policy = &found.file.policy;
    let gate = policy.trust.as_ref();
    let no_trust = gate.is_none_or(|gate| gate.trust_levels.is_empty())
        && !policy.conditions().any(|condition| condition.reads(Fact::Trust));
    let no_schema = gate.is_none_or(|gate| gate.allows_schema_mismatch(&policy.agents));
    let no_budget = gate.is_none_or(|gate| gate.allows_budget_exceeded(&policy.agents));
    for (at, name, agent) in policy.agents.iter() {
        let (limits, budget) = (&agent.limits, "set `allowBudgetExceeded: false`");
        for (key, is_unread, remedy) in [
            (AgentKey::TrustLevel, no_trust && agent.trust_level.is_some(), "list `allowedTrustLevels`"),
            (
                AgentKey::MinSchemaVersion,
                no_schema && limits.min_schema_version.is_some(),
                "set `allowSchemaMismatch: false`",
            ),
            (AgentKey::MaxTokens, no_budget && limits.max_tokens.is_some(), budget),
            (AgentKey::MaxSeconds, no_budget && limits.max_seconds.is_some(), budget),
        ] {
            if is_unread {
                let message = format!("no stage reads the `{key}` of {name}");
                found.add(LintId::UnreadLimit, Setting::Agent(at, key), message, &format!("{remedy}, or delete it"));
            }
        }
    }
    if policy.environment.is_none() && !policy.environments.keys().is_empty() {
        let message = "no stage reads `environments`, since the policy has no environment gate".into();
        found.add(LintId::UnreadLimit, Setting::Environments, message, "add `environmentAdmission`, or delete them");
    }
}

fn boundaries(found: &mut Found) {
    let policy = &found.file.policy;
    let Some(gate) = &policy.environment else { return };
    for (at, name, place) in policy.environments.iter() {
        let setting = Setting::Environment(at, EnvironmentKey::AllowedEffects);
        for effect in place.allowed_effects.entries() {
            if Pattern::parse(effect.as_str()).is_none() && gate.boundaries.get(Some(effect)).is_none() {
                let message = format!("{name} allows {effect}, which has no required boundary and is always blocked");
                let help = "add the effect to `requiredBoundaryByEffect`, or drop it here";
                found.add(LintId::UnmeetableBoundary, setting, message, help);
            }
        }
        let allowed = gate.boundaries.admitted_by(&place.allowed_effects);
        for (effect, boundary) in allowed.into_iter().filter_map(|at| gate.boundaries.at(at)) {
            if let Some(&side) = Side::ALL.iter().find(|side| !boundary.side(**side).admits(place.side(**side))) {
                let state = place.side(side).map_or("not set".into(), ToString::to_string);
                let message = format!(
                    "{name} allows {effect}, but its {side} is {state} and {effect} needs {}",
                    boundary.side(side)
                );
                let help = format!("change the {side} or the required boundary, or drop the effect here");
                found.add(LintId::UnmeetableBoundary, setting, message, &help);
            }
        }
    }
}
