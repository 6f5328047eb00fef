//! Small policies that stand in for a large one, for a change to one setting.
//!
//! An excerpt makes the changed checks on all the requests that the whole policy does, and perhaps on more. Its other
//! checks fail no request that the whole policy's pass. So a change that alters nothing in it alters nothing at all.

use crate::analysis::mentions;
use crate::engine::{
    Agent, AgentKey, Agents, Condition, EnvironmentGate, Fact, NameList, Pattern, Policy, Profiles, Rules, Setting,
    TrustGate,
};

fn blank(policy: &Policy) -> Policy {
    Policy { assume: policy.assume.clone(), ..Policy::default() }
}

fn only<P: Clone>(table: &Profiles<P>, at: u32) -> Option<Profiles<P>> {
    table.at(at).map(|(key, profile)| Profiles::new(vec![(key.clone(), profile.clone())]))
}

fn is_of_callers(key: AgentKey) -> bool {
    matches!(key, AgentKey::TrustLevel | AgentKey::MayRequest)
}

/// Just one rule or agent's profile, with every check that reads the setting. It has no gate's `when`, so it shows
/// what those checks find, and not what is decided.
pub fn alone(policy: &Policy, setting: Setting) -> Option<Policy> {
    let mut part = blank(policy);
    let (at, key) = match setting {
        Setting::Rule(at) => {
            return Some(Policy { rules: Rules::new(vec![policy.rules.get(at as usize)?.clone()]), ..part });
        }
        Setting::Agent(at, key) => (at, key),
        _ => return None,
    };
    let (name, agent) = policy.agents.at(at)?;
    let side = match is_of_callers(key) {
        true => Agent { limits: Default::default(), ..agent.clone() },
        false => Agent { limits: agent.limits.clone(), ..Agent::default() },
    };
    part.agents = Agents::new(vec![(name.clone(), side)]);
    part.trust = policy.trust.as_ref().map(|gate| TrustGate {
        mode: Some(gate.effective_mode()),
        trust_levels: if is_of_callers(key) { gate.trust_levels.clone() } else { Vec::new() },
        allow_schema_mismatch: gate.allow_schema_mismatch,
        allow_budget_exceeded: gate.allow_budget_exceeded,
        ..TrustGate::default()
    });
    if key == AgentKey::TrustLevel {
        let reads_trust = |(condition, _): &(&Condition, Setting)| mentions::tests(condition, Fact::Trust);
        let rule = |(_, reader)| match reader {
            Setting::Rule(at) => policy.rules.get(at as usize).cloned(),
            // If a gate's `when` reads it, so does all of that gate.
            _ => None,
        };
        part.rules = Rules::new(mentions::conditions(policy).filter(reads_trust).map(rule).collect::<Option<_>>()?);
    }
    Some(part)
}

/// The same among the gate's own checks, which may decide first. For an environment or a boundary, its gate with no
/// other of its kind.
pub fn in_gate(policy: &Policy, setting: Setting) -> Option<Policy> {
    let with_environments =
        |gate, environments| Some(Policy { environment: Some(gate), environments, ..blank(policy) });
    let peers = match setting {
        Setting::Environment(at, _) => {
            return with_environments(policy.environment.clone()?, only(&policy.environments, at)?);
        }
        Setting::Boundary(at, _) => {
            let gate = policy.environment.as_ref()?;
            let gate = EnvironmentGate { boundaries: only(&gate.boundaries, at)?, ..gate.clone() };
            return with_environments(gate, policy.environments.clone());
        }
        // Of all the peers, it matters only whether this caller is one.
        Setting::Agent(at, key) if is_of_callers(key) => {
            let name = policy.agents.key(at).filter(|name| Pattern::parse(name.as_str()).is_none());
            let peers = policy.trust.as_ref()?.peers.as_ref();
            name.zip(peers).filter(|(name, peers)| !peers.admits(Some(name))).map(|_| NameList::default())
        }
        _ => None,
    };
    let (gate, part) = (policy.trust.as_ref()?, alone(policy, setting)?);
    let trust = TrustGate {
        peers,
        when: gate.when.clone(),
        trust_levels: gate.trust_levels.clone(),
        intents: gate.intents.clone(),
        classifications: gate.classifications.clone(),
        risk_levels: gate.risk_levels.clone(),
        ..*gate
    };
    Some(Policy { trust: Some(trust), ..part })
}
