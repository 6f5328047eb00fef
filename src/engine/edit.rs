//! Which stages an edit to a policy can reach. The others find what they found before.

use super::{Agent, Assumptions, EnvironmentGate, Fact, Policy, Stage, TrustGate, Word};

/// A bit for each stage that may find otherwise, where it runs both before and after the edit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit(pub(super) u16);

impl Edit {
    pub fn between(old: &Policy, new: &Policy) -> Self {
        // Every field is named, so that a new one cannot be overlooked. Modes, switches and a gate's `when` decide
        // whether a stage runs and what comes of a finding, and not what it finds.
        let Policy { name: _, description: _, trust, agents, environment, environments, rules, assume } = new;
        let [before, after] = [&old.trust, trust].map(|gate| gate.clone().unwrap_or_default());
        let TrustGate {
            enabled: _,
            mode: _,
            when: _,
            allow_schema_mismatch: _,
            allow_budget_exceeded: _,
            peers,
            trust_levels,
            intents,
            classifications,
            risk_levels,
        } = &after;
        let Assumptions { trust: assumed_trust, classification, schema_version, risk, credential_scope } = assume;

        let profiles = |differ: fn(&Agent, &Agent) -> bool| {
            old.agents.keys() != agents.keys() || old.agents.iter().zip(agents.iter()).any(|(a, b)| differ(a.2, b.2))
        };
        let limits = profiles(|Agent { trust_level: _, token_sha256: _, may_request, limits }, now| {
            *may_request != now.may_request || *limits != now.limits
        });
        let [old_gate, new_gate] = [&old.environment, environment].map(|gate| {
            gate.as_ref().map(|EnvironmentGate { mode: _, when: _, boundaries, approval_effects }| {
                (boundaries, approval_effects)
            })
        });
        let places = old.environments != *environments || old_gate != new_gate;
        let is_refilled = |fact| match fact {
            Fact::Trust => old.assume.trust != *assumed_trust || profiles(|a, b| a.trust_level != b.trust_level),
            Fact::Classification => old.assume.classification != *classification,
            Fact::SchemaVersion => old.assume.schema_version != *schema_version,
            Fact::Risk => old.assume.risk != *risk,
            Fact::CredentialScope => old.assume.credential_scope != *credential_scope,
            _ => false,
        };
        let is_tested = |fact| new.conditions().any(|condition| condition.reads(fact));
        let is_reached = |stage: &&Stage| match stage {
            Stage::Identity => before.peers != *peers,
            Stage::Trust => before.trust_levels != *trust_levels || is_refilled(Fact::Trust),
            Stage::Intent => before.intents != *intents,
            Stage::Capability | Stage::Budget => limits,
            Stage::Classification => before.classifications != *classifications || is_refilled(Fact::Classification),
            Stage::Schema => limits || is_refilled(Fact::SchemaVersion),
            Stage::Risk => before.risk_levels != *risk_levels || is_refilled(Fact::Risk),
            Stage::Effect | Stage::Scope | Stage::Boundary | Stage::Approval => places,
            Stage::Credential => places || is_refilled(Fact::CredentialScope),
            Stage::Rules => old.rules != *rules || Fact::ALL.iter().any(|it| is_refilled(*it) && is_tested(*it)),
        };
        Self(Stage::ALL.iter().filter(is_reached).map(|stage| 1 << stage.index()).sum())
    }
}
