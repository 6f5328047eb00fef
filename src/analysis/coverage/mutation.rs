//! The small changes that can be made to a policy.

use super::part::{Part, Site};
use super::variants::{Dropped, conditions, edited, flipped, levels, lists, moved, neighbours, versions};
use crate::engine::{
    Action, Agent, AgentKey, Attribute, Boundary, Condition, Environment, EnvironmentGate, EnvironmentGateKey,
    EnvironmentKey, Fact, Mode, Name, NameList, Policy, Rule, RuleKey, Setting, Side, Subject, TrustGate, TrustKey,
    Word,
};

pub struct Mutation {
    /// The change, in words.
    pub change: String,
    pub setting: Setting,
    pub dropped: Option<Dropped>,
    pub part: Part,
}

impl Mutation {
    /// A subject and its one value that can feel the change, if there is such a one.
    pub fn pin(&self) -> Option<(&Subject, &Attribute)> {
        self.dropped.as_ref().filter(|dropped| dropped.pattern().is_none()).map(|it| (&it.subject, &it.entry))
    }

    /// Calls `then` with the change made to a policy, and undoes it.
    pub fn with<T>(&mut self, policy: &mut Policy, then: impl FnOnce(&Self, &Policy) -> T) -> T {
        self.part.swap(policy);
        let result = then(self, policy);
        self.part.swap(policy);
        result
    }
}

/// A change copies its part, which may be long, so it is made only if there is time to try it.
type Visit<'a> = &'a mut dyn FnMut(Box<dyn FnOnce() -> Mutation + '_>);

/// Visits every change, section by section.
pub fn each(policy: &Policy, visit: Visit) {
    policy.trust.iter().for_each(|gate| trust_gate(policy, gate, visit));
    policy.agents.iter().for_each(|(at, name, profile)| agent(at, name, profile, visit));
    policy.environment.iter().for_each(|gate| environment_gate(gate, visit));
    policy.environments.iter().for_each(|(at, name, profile)| environment(at, name, profile, visit));
    (0..)
        .zip(policy.rules.iter())
        .filter(|(_, rule)| rule.mode != Mode::Disabled)
        .for_each(|(at, one)| rule(at, one, visit));
}

fn trust_gate(policy: &Policy, gate: &TrustGate, visit: Visit) {
    condition(Site::Trust, "trustAdmission when", &gate.when, visit);
    let mut offer = |key: TrustKey, how: String, dropped, edit: &dyn Fn(&mut TrustGate)| {
        let (change, setting) = (format!("{key}: {how}"), Setting::Trust(key));
        visit(Box::new(|| Mutation { change, setting, dropped, part: Part::Trust(Some(edited(gate, edit))) }));
    };
    let (how, mode) = flipped(gate.effective_mode());
    offer(TrustKey::Mode, how, None, &|gate| (gate.enabled, gate.mode) = (None, Some(mode)));
    for (how, dropped, peers) in gate.peers.iter().flat_map(|peers| lists(peers, Fact::Caller)) {
        offer(TrustKey::Peers, how, dropped, &|gate| gate.peers = Some(peers.clone()));
    }
    for (how, floor) in levels(gate.trust_levels.iter().min()) {
        offer(TrustKey::TrustLevels, how, None, &|gate| gate.trust_levels = vec![floor]);
    }
    for (how, dropped, intents) in lists(&gate.intents, Fact::Intent).filter(|_| !gate.intents.is_empty()) {
        offer(TrustKey::Intents, how, dropped, &|gate| gate.intents = intents.clone());
    }
    for (how, ceiling) in levels(gate.classifications.iter().max()) {
        offer(TrustKey::Classifications, how, None, &|gate| gate.classifications = vec![ceiling]);
    }
    for (how, dropped, risks) in lists(&gate.risk_levels, Fact::Risk).filter(|_| !gate.risk_levels.is_empty()) {
        offer(TrustKey::RiskLevels, how, dropped, &|gate| gate.risk_levels = risks.clone());
    }
    // A switch that is not written, and that no profile needs, is no part of this policy.
    let (schema, budget) = (gate.allows_schema_mismatch(&policy.agents), gate.allows_budget_exceeded(&policy.agents));
    if !schema || gate.allow_schema_mismatch.is_some() {
        let how = moved(schema, !schema);
        offer(TrustKey::AllowSchemaMismatch, how, None, &|gate| gate.allow_schema_mismatch = Some(!schema));
    }
    if !budget || gate.allow_budget_exceeded.is_some() {
        let how = moved(budget, !budget);
        offer(TrustKey::AllowBudgetExceeded, how, None, &|gate| gate.allow_budget_exceeded = Some(!budget));
    }
}

fn agent(at: u32, name: &Name, agent: &Agent, visit: Visit) {
    let mut offer = |key: AgentKey, how: String, dropped, edit: &dyn Fn(&mut Agent)| {
        let (change, setting) = (format!("{name} {key}: {how}"), Setting::Agent(at, key));
        visit(Box::new(|| Mutation { change, setting, dropped, part: Part::Agent(at, edited(agent, edit)) }));
    };
    for (how, level) in levels(agent.trust_level.as_ref()) {
        offer(AgentKey::TrustLevel, how, None, &|agent| agent.trust_level = Some(level));
    }
    for (how, dropped, intents) in agent.may_request.iter().flat_map(|list| lists(list, Fact::Intent)) {
        offer(AgentKey::MayRequest, how, dropped, &|agent| agent.may_request = Some(intents.clone()));
    }
    for (how, dropped, intents) in agent.limits.capabilities.iter().flat_map(|list| lists(list, Fact::Intent)) {
        offer(AgentKey::Capabilities, how, dropped, &|agent| agent.limits.capabilities = Some(intents.clone()));
    }
    for (how, minimum) in agent.limits.min_schema_version.iter().flat_map(versions) {
        offer(AgentKey::MinSchemaVersion, how, None, &|agent| agent.limits.min_schema_version = Some(minimum.clone()));
    }
    // A limit of 0 would be no limit, which is no small change.
    if let Some(limit) = agent.limits.max_tokens {
        for next in [limit.checked_sub(1), limit.checked_add(1)].into_iter().flatten().filter(|next| *next > 0) {
            offer(AgentKey::MaxTokens, moved(limit, next), None, &|agent| agent.limits.max_tokens = Some(next));
        }
    }
    if let Some(limit) = agent.limits.max_seconds {
        for next in neighbours(limit).filter(|next| next.as_f64() > 0.0) {
            offer(AgentKey::MaxSeconds, moved(limit, next), None, &|agent| agent.limits.max_seconds = Some(next));
        }
    }
}

fn environment_gate(gate: &EnvironmentGate, visit: Visit) {
    condition(Site::EnvironmentGate, "environmentAdmission when", &gate.when, visit);
    let mut offer = |setting, change: String, dropped, part: &dyn Fn() -> Part| {
        visit(Box::new(|| Mutation { change, setting, dropped, part: part() }));
    };
    let (own, (how, mode)) = (Setting::EnvironmentGate, flipped(gate.effective_mode()));
    let change = format!("environmentAdmission mode: {how}");
    offer(own(EnvironmentGateKey::Mode), change, None, &|| Part::EnvironmentMode(Some(mode)));
    for (at, effect, boundary) in gate.boundaries.iter() {
        for &side in Side::ALL {
            // A state is no fact of the request.
            for (how, _, states) in lists(boundary.side(side), Fact::Effect) {
                offer(Setting::Boundary(at, side), format!("{effect} {side}: {how}"), None, &|| match side {
                    Side::Filesystem => Part::Boundary(at, Boundary { filesystem: states.clone(), ..boundary.clone() }),
                    Side::Network => Part::Boundary(at, Boundary { network: states.clone(), ..boundary.clone() }),
                });
            }
        }
    }
    let key = EnvironmentGateKey::ApprovalEffects;
    for (how, dropped, effects) in lists(&gate.approval_effects, Fact::Effect) {
        offer(own(key), format!("{key}: {how}"), dropped, &|| Part::ApprovalEffects(effects.clone()));
    }
}

fn environment(at: u32, name: &Name, profile: &Environment, visit: Visit) {
    let mut vary = |key: EnvironmentKey, fact, list: fn(&mut Environment) -> &mut NameList| {
        for (how, dropped, names) in lists(list(&mut profile.clone()), fact) {
            let part = || Part::Environment(at, edited(profile, &|profile| *list(profile) = names.clone()));
            let (change, setting) = (format!("{name} {key}: {how}"), Setting::Environment(at, key));
            visit(Box::new(|| Mutation { change, setting, dropped, part: part() }));
        }
    };
    vary(EnvironmentKey::AllowedEffects, Fact::Effect, |profile| &mut profile.allowed_effects);
    vary(EnvironmentKey::TargetScopes, Fact::TargetScope, |profile| &mut profile.target_scopes);
    vary(EnvironmentKey::CredentialScopes, Fact::CredentialScope, |profile| &mut profile.credential_scopes);
}

fn rule(at: u32, rule: &Rule, visit: Visit) {
    let mut offer = |how: String, edit: &dyn Fn(&mut Rule)| {
        let (change, setting) = (format!("rule {}{how}", rule.id), Setting::Rule(at));
        visit(Box::new(|| Mutation { change, setting, dropped: None, part: Part::Rule(at, edited(rule, edit)) }));
    };
    // Disabling it is the same as deleting it, and keeps the other rules in their places.
    offer(": delete it".into(), &|rule| rule.mode = Mode::Disabled);
    let (how, mode) = flipped(rule.mode);
    offer(format!(" {}: {how}", RuleKey::Mode), &|rule| rule.mode = mode);
    let then = if rule.then == Action::Block { Action::RequireApproval } else { Action::Block };
    offer(format!(" {}: {}", RuleKey::Then, moved(rule.then, then)), &|rule| rule.then = then);
    condition(Site::When(at), &format!("rule {} {}", rule.id, RuleKey::When), &rule.when, visit);
    condition(Site::Unless(at), &format!("rule {} {}", rule.id, RuleKey::Unless), &rule.unless, visit);
}

fn condition(site: Site, title: &str, condition: &Option<Condition>, visit: Visit) {
    for (how, dropped, (at, clause)) in conditions(condition) {
        let (change, setting) = (format!("{title}: {how}"), site.setting());
        visit(Box::new(|| Mutation { change, setting, dropped, part: Part::Clause(site, at, clause()) }));
    }
}
