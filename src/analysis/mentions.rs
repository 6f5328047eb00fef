//! Every place where a policy names something.

use crate::engine::{
    AgentKey, Condition, EnvironmentGateKey, EnvironmentKey, Fact, NameList, Policy, Setting, TrustKey,
};

/// Names that a fact is compared with.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub fact: Fact,
    pub names: &'a NameList,
    pub setting: Setting,
}

/// The lists of the gates and profiles. The keys of `agents` are not among them, since they serve two facts.
pub fn lists(policy: &Policy) -> Vec<Mention<'_>> {
    let mut all = Vec::new();
    let mut add = |fact, names, setting| all.push(Mention { fact, names, setting });
    if let Some(gate) = &policy.trust {
        gate.peers.iter().for_each(|peers| add(Fact::Caller, peers, Setting::Trust(TrustKey::Peers)));
        add(Fact::Intent, &gate.intents, Setting::Trust(TrustKey::Intents));
        add(Fact::Risk, &gate.risk_levels, Setting::Trust(TrustKey::RiskLevels));
    }
    for (at, _, agent) in policy.agents.iter() {
        let lists = [(&agent.may_request, AgentKey::MayRequest), (&agent.limits.capabilities, AgentKey::Capabilities)];
        for (list, key) in lists {
            list.iter().for_each(|intents| add(Fact::Intent, intents, Setting::Agent(at, key)));
        }
    }
    if let Some(gate) = &policy.environment {
        add(Fact::Effect, gate.boundaries.keys(), Setting::EnvironmentGate(EnvironmentGateKey::Boundaries));
        add(Fact::Effect, &gate.approval_effects, Setting::EnvironmentGate(EnvironmentGateKey::ApprovalEffects));
    }
    add(Fact::Environment, policy.environments.keys(), Setting::Environments);
    for (at, _, place) in policy.environments.iter() {
        let setting = |key| Setting::Environment(at, key);
        add(Fact::Effect, &place.allowed_effects, setting(EnvironmentKey::AllowedEffects));
        add(Fact::TargetScope, &place.target_scopes, setting(EnvironmentKey::TargetScopes));
        add(Fact::CredentialScope, &place.credential_scopes, setting(EnvironmentKey::CredentialScopes));
    }
    all
}

/// The keys of the tables, each with a fact that selects one.
pub fn tables(policy: &Policy) -> impl Iterator<Item = (Fact, &NameList)> {
    let (agents, environments) = (policy.agents.keys(), policy.environments.keys());
    let boundaries = policy.environment.iter().map(|gate| (Fact::Effect, gate.boundaries.keys()));
    [(Fact::Caller, agents), (Fact::Target, agents), (Fact::Environment, environments)].into_iter().chain(boundaries)
}

/// The conditions of the gates and rules, with their places.
pub fn conditions(policy: &Policy) -> impl Iterator<Item = (&Condition, Setting)> {
    let trust = policy.trust.iter().map(|gate| (&gate.when, Setting::Trust(TrustKey::When)));
    let environment =
        policy.environment.iter().map(|gate| (&gate.when, Setting::EnvironmentGate(EnvironmentGateKey::When)));
    let rules = (0..)
        .zip(policy.rules.iter())
        .flat_map(|(at, rule)| [&rule.when, &rule.unless].map(|c| (c, Setting::Rule(at))));
    trust.chain(environment).chain(rules).filter_map(|(condition, setting)| Some((condition.as_ref()?, setting)))
}
