//! Small policies that stand in for a large one, for a change to one setting.
//!
//! An excerpt makes the changed checks on all the requests that the whole policy does, and perhaps on more. A change
//! that alters nothing in it alters nothing at all, for these reasons:
//!
//! - Its other checks are some of the whole policy's, and those left out are the same before and after the change.
//! - Checks that share a code stand together in the pipeline, so none that is left out can come between them.
//! - Where it lacks a caller's profile, each request has a twin that states the trust which that profile gives it.

use super::Pair;
use crate::analysis::mentions;
use crate::analysis::proof::{Bit, Formula};
use crate::engine::{
    Agent, AgentKey, Agents, Condition, EnvironmentGate, Fact, NameList, Pattern, Policy, Profiles, Rules, Setting,
    TrustGate,
};

#[derive(Clone, Copy)]
pub enum Excerpt {
    Alone,
    InGate,
}

impl Excerpt {
    /// Before and after the change, if the setting has an excerpt of this kind.
    pub(super) fn of(self, pair: Pair, setting: Setting) -> Option<[Policy; 2]> {
        let cut = match self {
            Self::Alone => alone,
            Self::InGate => in_gate,
        };
        Some([cut(pair.policy, setting)?, cut(pair.mutant, setting)?])
    }

    /// The requests that the change may matter to.
    pub fn differing(self, before: &Formula, after: &Formula) -> Bit {
        match self {
            // Without its `when`, the gate may hide a finding that would decide.
            Self::Alone => before.finds_otherwise(after),
            Self::InGate => before.decides_otherwise(after),
        }
    }
}

fn blank(policy: &Policy) -> Policy {
    Policy { assume: policy.assume.clone(), ..Policy::default() }
}

fn only<P: Clone>(table: &Profiles<P>, at: u32) -> Option<Profiles<P>> {
    table.at(at).map(|(key, profile)| Profiles::new(vec![(key.clone(), profile.clone())]))
}

fn is_of_callers(key: AgentKey) -> bool {
    matches!(key, AgentKey::TrustLevel | AgentKey::MayRequest)
}

/// Just one rule or agent's profile, with every check that reads the setting.
fn alone(policy: &Policy, setting: Setting) -> Option<Policy> {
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
fn in_gate(policy: &Policy, setting: Setting) -> Option<Policy> {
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
