//! Which stages an edit to a policy can make a request fail. It still passes any other that it passed before.

use hashbrown::HashMap;

use super::{
    Agent, Assumptions, Case, EnvironmentGate, Fact, Gate, Mode, Need, Pattern, Policy, Profiles, Rule, Rules, Stage,
    TrustGate, Word,
};

#[derive(Debug)]
pub(crate) struct Edit {
    /// A bit for each stage that any request may now fail.
    stages: u16,
    /// For each of the new policy's profiles, whether it is new to the requests that select it.
    agents: Vec<bool>,
    environments: Vec<bool>,
    /// Those that were not there, or not as they are.
    rules: Rules,
}

impl Edit {
    pub fn between(old: &Policy, new: &Policy) -> Self {
        Self {
            stages: stages(old, new),
            agents: changed(&old.agents, &new.agents),
            environments: changed(&old.environments, &new.environments),
            rules: changed_rules(&old.rules, &new.rules),
        }
    }

    /// A bit for each stage that a request may now fail, of those that ran on it before.
    #[inline(always)]
    pub(super) fn reach(&self, case: &Case) -> u16 {
        // A request that names no one must meet every profile's limits.
        let is_new = |fact, profile: Option<(u32, _)>| {
            profile.map_or(case.facts.name(fact).is_none(), |(at, _)| self.agents[at as usize])
        };
        let agents = is_new(Fact::Caller, case.caller) | is_new(Fact::Target, case.target);
        let environments = case.environment.is_none_or(|(at, _)| self.environments[at as usize]);
        let rules =
            !self.rules.is_empty() && self.rules.shortlisted(&case.facts, |_, it| !Need::Spared(it).holds(case));
        let only_if = |is_reached, stages| if is_reached { stages } else { 0 };
        self.stages
            | only_if(agents, Stage::OF_AGENTS)
            | only_if(environments, Gate::Environment.stages())
            | only_if(rules, Stage::Rules.bit())
    }
}

fn changed<P: PartialEq>(old: &Profiles<P>, new: &Profiles<P>) -> Vec<bool> {
    let has_same_keys = old.keys() == new.keys();
    let before = |at, key| match old.get(Some(key)) {
        _ if has_same_keys => old.at(at).map(|(_, profile)| profile),
        // A pattern may have taken names over from another key.
        found => found.filter(|_| Pattern::parse(key.as_str()).is_none()).map(|(_, profile)| profile),
    };
    new.iter().map(|(at, key, profile)| before(at, key) != Some(profile)).collect()
}

fn changed_rules(old: &Rules, new: &Rules) -> Rules {
    let known: HashMap<_, _> = old.iter().filter(|it| it.mode != Mode::Disabled).map(|it| (&it.id, it)).collect();
    let is_new = |Rule { id, when, unless, then, reason: _, mode: _ }: &&Rule| {
        known.get(id).is_none_or(|was| (&was.when, &was.unless, &was.then) != (when, unless, then))
    };
    Rules::new(new.iter().filter(is_new).cloned().collect())
}

/// The stages that have changed for all requests, or that read a fact which is now filled in otherwise.
fn stages(old: &Policy, new: &Policy) -> u16 {
    // Every field is named, so that a new one cannot be overlooked. Modes, switches and a gate's `when` decide
    // whether a stage runs and what comes of a finding, and not what it finds.
    let Policy { name: _, description: _, trust, agents, environment, environments: _, rules: _, assume } = new;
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

    let levels = |agents: &Profiles<Agent>| Vec::from_iter(agents.iter().map(|(.., agent)| agent.trust_level));
    let [old_gate, new_gate] = [&old.environment, environment].map(|gate| {
        gate.as_ref()
            .map(|EnvironmentGate { mode: _, when: _, boundaries, approval_effects }| (boundaries, approval_effects))
    });
    let is_refilled = |fact| match fact {
        Fact::Trust => {
            old.assume.trust != *assumed_trust
                || old.agents.keys() != agents.keys()
                || levels(&old.agents) != levels(agents)
        }
        Fact::Classification => old.assume.classification != *classification,
        Fact::SchemaVersion => old.assume.schema_version != *schema_version,
        Fact::Risk => old.assume.risk != *risk,
        Fact::CredentialScope => old.assume.credential_scope != *credential_scope,
        _ => false,
    };
    let is_tested = |fact| new.conditions().any(|condition| condition.reads(fact));
    let is_reached = |stage: &Stage| match stage {
        Stage::Identity => before.peers != *peers,
        Stage::Trust => before.trust_levels != *trust_levels || is_refilled(Fact::Trust),
        Stage::Intent => before.intents != *intents,
        Stage::Capability | Stage::Budget | Stage::Effect | Stage::Scope => false,
        Stage::Classification => before.classifications != *classifications || is_refilled(Fact::Classification),
        Stage::Schema => is_refilled(Fact::SchemaVersion),
        Stage::Risk => before.risk_levels != *risk_levels || is_refilled(Fact::Risk),
        Stage::Boundary | Stage::Approval => old_gate != new_gate,
        Stage::Credential => is_refilled(Fact::CredentialScope),
        Stage::Rules => Fact::ALL.iter().any(|it| is_refilled(*it) && is_tested(*it)),
    };
    Stage::ALL.iter().copied().filter(is_reached).map(Stage::bit).sum()
}
