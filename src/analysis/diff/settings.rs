//! The settings that differ between two policies.

use std::fmt::Display;

use hashbrown::{HashMap, HashSet};

use crate::analysis::wording;
use crate::engine::{
    AgentKey, Condition, Environment, EnvironmentGateKey, EnvironmentKey, Fact, Name, NameList, Policy, PolicyKey,
    RuleKey, Side, TrustKey, Word,
};

/// What one key lost and gained. A key that is not a list has one value at most.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Changed {
    pub setting: String,
    pub removed: Vec<String>,
    pub added: Vec<String>,
    /// It also has values that it had before, so those added do not stand in for all.
    #[serde(skip)]
    pub keeps_some: bool,
}

pub fn changed(old: &Policy, new: &Policy) -> Vec<Changed> {
    let mut changed = Flat::of(old).changes_to(&Flat::of(new));
    let order = |policy: &Policy, other: &Policy| -> Vec<_> {
        let shared: HashSet<_> = other.rules.iter().map(|rule| &rule.id).collect();
        policy.rules.iter().filter(|rule| shared.contains(&rule.id)).map(|rule| rule.id.to_string()).collect()
    };
    let (removed, added) = (order(old, new), order(new, old));
    if removed != added {
        changed.push(Changed { setting: "the order of rules".into(), removed, added, keeps_some: false });
    }
    changed
}

pub fn stale_versions(old: &Policy, new: &Policy) -> Vec<(Name, u64)> {
    let flat = |profile| {
        let mut flat = Flat::default();
        flat.environment("", profile);
        flat
    };
    let stale = new.environments.iter().filter_map(|(_, name, now)| {
        let (_, before) = old.environments.get(Some(name))?;
        let version = now.version.filter(|_| now.version == before.version)?;
        (!flat(before).changes_to(&flat(now)).is_empty()).then(|| (name.clone(), version))
    });
    stale.collect()
}

/// Each key's path with its values.
#[derive(Default)]
struct Flat(Vec<(String, Vec<String>)>);

impl Flat {
    fn changes_to(&self, new: &Self) -> Vec<Changed> {
        let [before, now] = [self, new].map(|flat| flat.0.iter().map(|(k, v)| (k, &v[..])).collect::<HashMap<_, _>>());
        let only_in = |values: &[String], others: &[String]| -> Vec<_> {
            let others: HashSet<_> = others.iter().collect();
            values.iter().filter(|value| !others.contains(value)).cloned().collect()
        };
        let keys = new.0.iter().chain(self.0.iter().filter(|(key, _)| !now.contains_key(key)));
        let changes = keys.filter(|(key, _)| before.get(key) != now.get(key)).map(|(key, _)| {
            let [before, now] = [&before, &now].map(|flat| flat.get(key).copied().unwrap_or_default());
            let (removed, added) = (only_in(before, now), only_in(now, before));
            Changed { setting: key.clone(), keeps_some: added.len() < now.len(), removed, added }
        });
        changes.filter(|change| !change.removed.is_empty() || !change.added.is_empty()).collect()
    }

    fn put<V: Display>(&mut self, section: impl Display, key: impl Display, values: impl IntoIterator<Item = V>) {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        if !values.is_empty() {
            self.0.push((format!("{section}.{key}"), values));
        }
    }

    fn names(&mut self, section: impl Display, key: impl Display, list: &NameList) {
        self.put(section, key, list.entries().iter().map(Name::as_str));
    }

    /// A list for which being empty is not the same as being left out.
    fn optional(&mut self, section: impl Display, key: impl Display, list: &Option<NameList>) {
        match list {
            Some(list) if list.is_empty() => self.put(section, key, ["[]"]),
            Some(list) => self.names(section, key, list),
            None => {}
        }
    }

    fn condition(&mut self, section: impl Display, key: impl Display, condition: &Option<Condition>) {
        let clauses = condition.iter().flat_map(Condition::clauses).map(|clause| wording::clause(clause)).enumerate();
        self.put(section, key, clauses.map(|(at, clause)| if at == 0 { clause } else { format!("or {clause}") }));
    }

    fn environment(&mut self, section: &str, profile: &Environment) {
        self.put(section, EnvironmentKey::Version, profile.version);
        self.names(section, EnvironmentKey::AllowedEffects, &profile.allowed_effects);
        self.names(section, EnvironmentKey::TargetScopes, &profile.target_scopes);
        Side::ALL.iter().for_each(|&side| self.put(section, side, profile.side(side).map(Name::as_str)));
        self.names(section, EnvironmentKey::CredentialScopes, &profile.credential_scopes);
    }

    fn of(policy: &Policy) -> Self {
        let mut flat = Self::default();
        if let Some(gate) = &policy.trust {
            let section = PolicyKey::TrustAdmission;
            flat.put(section, TrustKey::Mode, [gate.effective_mode()]);
            flat.condition(section, TrustKey::When, &gate.when);
            flat.optional(section, TrustKey::Peers, &gate.peers);
            flat.put(section, TrustKey::TrustLevels, &gate.trust_levels);
            flat.names(section, TrustKey::Intents, &gate.intents);
            flat.put(section, TrustKey::Classifications, &gate.classifications);
            flat.names(section, TrustKey::RiskLevels, &gate.risk_levels);
            flat.put(section, TrustKey::AllowSchemaMismatch, [gate.allows_schema_mismatch(&policy.agents)]);
            flat.put(section, TrustKey::AllowBudgetExceeded, [gate.allows_budget_exceeded(&policy.agents)]);
        }
        for (_, name, agent) in policy.agents.iter() {
            let section = &format!("{}.{}", PolicyKey::Agents, name.as_str());
            let token = agent.token_sha256.map(|[a, b, c, d, ..]| format!("{:08x}…", u32::from_be_bytes([a, b, c, d])));
            flat.put(section, AgentKey::TrustLevel, agent.trust_level);
            flat.optional(section, AgentKey::MayRequest, &agent.may_request);
            flat.put(section, AgentKey::TokenSha256, token);
            flat.optional(section, AgentKey::Capabilities, &agent.limits.capabilities);
            flat.put(section, AgentKey::MinSchemaVersion, &agent.limits.min_schema_version);
            flat.put(section, AgentKey::MaxTokens, agent.limits.max_tokens);
            flat.put(section, AgentKey::MaxSeconds, agent.limits.max_seconds);
        }
        // An empty profile has no key to show, yet it shields an agent from a pattern's limits.
        let bare = policy.agents.iter().filter(|(.., agent)| **agent == Default::default());
        bare.for_each(|(_, name, _)| flat.put(PolicyKey::Agents, name.as_str(), ["{}"]));
        if let Some(gate) = &policy.environment {
            let section = PolicyKey::EnvironmentAdmission;
            flat.put(section, EnvironmentGateKey::Mode, [gate.effective_mode()]);
            flat.condition(section, EnvironmentGateKey::When, &gate.when);
            for (_, effect, boundary) in gate.boundaries.iter() {
                let section = &format!("{section}.{}.{}", EnvironmentGateKey::Boundaries, effect.as_str());
                Side::ALL.iter().for_each(|&side| flat.names(section, side, boundary.side(side)));
            }
            flat.names(section, EnvironmentGateKey::ApprovalEffects, &gate.approval_effects);
        }
        for (_, name, profile) in policy.environments.iter() {
            flat.environment(&format!("{}.{}", PolicyKey::Environments, name.as_str()), profile);
        }
        for rule in policy.rules.iter() {
            let section = &format!("{}.{}", PolicyKey::Rules, rule.id.as_str());
            flat.condition(section, RuleKey::When, &rule.when);
            flat.condition(section, RuleKey::Unless, &rule.unless);
            flat.put(section, RuleKey::Then, [rule.then]);
            flat.put(section, RuleKey::Mode, [rule.mode]);
        }
        let (section, assume) = (PolicyKey::Assume, &policy.assume);
        flat.put(section, Fact::Trust, assume.trust);
        flat.put(section, Fact::Classification, assume.classification);
        flat.put(section, Fact::SchemaVersion, &assume.schema_version);
        flat.put(section, Fact::Risk, &assume.risk);
        flat.put(section, Fact::CredentialScope, &assume.credential_scope);
        flat
    }
}
