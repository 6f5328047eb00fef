//! Small policies that stand in for a large one, for a change to one setting.
//!
//! An excerpt makes the changed checks on all the requests that the whole policy does, and perhaps on more. A change
//! that alters nothing in it alters nothing at all, for these reasons:
//!
//! - Its other checks are some of the whole policy's, and those left out are the same before and after the change.
//! - Checks that share a code stand together in the pipeline, so none that is left out can come between them.
//! - Where it has one clause of a condition, the whole condition has another answer only where that clause does.
//! - Where it lacks a caller's profile, each request has a twin that states the trust which that profile gives it.
//! - Where it lacks an environment or a boundary, the whole policy blocks that pair at the earlier stage for effects.
//!   A change that lets an effect past that stage shows in both.

use std::collections::BTreeSet;

use super::mutation::Mutation;
use super::pair::Pair;
use super::part::{Part, Site};
use crate::analysis::mentions;
use crate::analysis::proof::{Bit, Formula};
use crate::engine::{
    Action, Agent, AgentKey, Agents, Attribute, Condition, Environment, EnvironmentGate, EnvironmentGateKey, Fact,
    Mode, Name, NameList, Pattern, Policy, Profiles, Rule, Rules, Setting, Subject, TrustGate, TrustKey,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// One agent's profile or one clause of a condition, with every check that reads the setting.
    Alone,
    /// The setting as it runs, under its gate's `when`. The checks that get in its way can join it.
    InGate,
}

impl Extent {
    /// The requests that the change may matter to.
    pub fn differing(self, before: &Formula, after: &Formula) -> Bit {
        match self {
            // Without its `when`, the gate may hide a finding that would decide.
            Self::Alone => before.finds_otherwise(after),
            Self::InGate => before.decides_otherwise(after),
        }
    }
}

/// What it would take a pass over the policy to find for each change.
pub struct Excerpts {
    /// The rules that read the trust level. `None` if a gate's `when` does, since then so does all of that gate.
    trust_readers: Option<Vec<u32>>,
    /// For each boundary, the environments that allow its effect.
    allowing: Vec<Vec<u32>>,
}

impl Excerpts {
    pub fn new(policy: &Policy) -> Self {
        let readers = mentions::conditions(policy).filter(|(condition, _)| condition.reads(Fact::Trust));
        let trust_readers = readers.map(|(_, it)| it.rule()).collect();
        let mut allowing = Vec::new();
        if let Some(EnvironmentGate { boundaries, .. }) = &policy.environment {
            allowing.resize(boundaries.keys().entries().len(), Vec::new());
            for (at, _, place) in policy.environments.iter() {
                boundaries.admitted_by(&place.allowed_effects).iter().for_each(|it| allowing[*it as usize].push(at));
            }
        }
        Self { trust_readers, allowing }
    }

    /// Before and after the change, if it has an excerpt of this extent. The `others` are in it too.
    pub fn of(&self, pair: Pair, mutation: &Mutation, extent: Extent, others: &[Setting]) -> Option<[Policy; 2]> {
        let (sides, setting) = ([pair.policy, pair.mutant], mutation.setting);
        let mut rules: BTreeSet<_> = others.iter().chain([&setting]).filter_map(|it| it.rule()).collect();
        let has = |key| setting == Setting::Trust(key) || others.contains(&Setting::Trust(key));
        let [before, after] = match (setting, extent) {
            (_, Extent::Alone) if let Part::Clause(site, at, _) = mutation.part => {
                let [before, after] = sides.map(|policy| clause_alone(policy, site, at));
                return Some([before?, after?]);
            }
            (Setting::Agent(at, key), _) => {
                if key == AgentKey::TrustLevel {
                    rules.extend(self.trust_readers.as_ref()?);
                }
                sides.map(|policy| agent(policy, at, key, extent, has))
            }
            (_, Extent::Alone) => return None,
            (Setting::Rule(_), _) => sides.map(|policy| Some(trust_gate(policy, has))),
            (Setting::Trust(_), _) if can_join(setting) => sides.map(|policy| Some(trust_gate(policy, has))),
            _ => {
                let (environments, boundaries) = self.places(pair.policy, mutation)?;
                sides.map(|policy| {
                    let (gate, environments) = environment_gate(policy, &environments, &boundaries)?;
                    Some(Policy { environment: Some(gate), environments, ..trust_gate(policy, has) })
                })
            }
        };
        let with_rules = |(part, whole): (Policy, &Policy)| Policy { rules: whole.rules.only(&rules), ..part };
        Some([(before?, pair.policy), (after?, pair.mutant)].map(with_rules))
    }

    /// The environments and the boundaries that a change to the environment gate can matter to.
    fn places(&self, policy: &Policy, mutation: &Mutation) -> Option<(Vec<u32>, Vec<u32>)> {
        let boundaries = &policy.environment.as_ref()?.boundaries;
        let of_effect = match mutation.pin() {
            Some((Subject::Fact(Fact::Effect), Attribute::Text(effect))) => {
                Some(Vec::from_iter(boundaries.keys().position(effect)))
            }
            _ => None,
        };
        let boundaries = match mutation.setting {
            Setting::Environment(at, _) => {
                let allowed = &policy.environments.at(at)?.1.allowed_effects;
                return Some((vec![at], of_effect.unwrap_or_else(|| boundaries.admitted_by(allowed))));
            }
            Setting::Boundary(at, _) => vec![at],
            Setting::EnvironmentGate(EnvironmentGateKey::ApprovalEffects) => of_effect?,
            _ => return None,
        };
        // A policy with no environment at all would take any that a request brings.
        let allowing = boundaries.first().map(|at| self.allowing[*at as usize].clone());
        Some((allowing.filter(|places| !places.is_empty()).unwrap_or(vec![0]), boundaries))
    }
}

fn blank(policy: &Policy) -> Policy {
    Policy { assume: policy.assume.clone(), ..Policy::default() }
}

/// One clause of a condition, in a rule. `None` if that leaves nothing out of the rule that it is from.
fn clause_alone(policy: &Policy, site: Site, at: u32) -> Option<Policy> {
    let clauses = site.condition(policy)?.clauses();
    let alone = Some(Condition::new(vec![clauses[at as usize].clone()]));
    let with = |when, unless, own: &Rule| Rule { when, unless, id: own.id.clone(), reason: None, ..*own };
    let rule = match (site, site.setting().rule().map(|at| &policy.rules[at as usize])) {
        // A gate runs on the requests that a rule with its `when` would fire on.
        (_, None) => Rule {
            id: Name::new("gate"),
            when: alone,
            unless: None,
            then: Action::Block,
            reason: None,
            mode: Mode::Enforce,
        },
        _ if clauses.len() == 1 => return None,
        (Site::Unless(_), Some(own)) => with(own.when.clone(), alone, own),
        (_, Some(own)) => with(alone, own.unless.clone(), own),
    };
    Some(Policy { rules: Rules::new(vec![rule]), ..blank(policy) })
}

/// The trust gate's own checks.
const TRUST_LISTS: [TrustKey; 5] =
    [TrustKey::Peers, TrustKey::TrustLevels, TrustKey::Intents, TrustKey::Classifications, TrustKey::RiskLevels];

/// Whether an excerpt can take in a setting that gets in the way.
pub fn can_join(setting: Setting) -> bool {
    setting.rule().is_some() || TRUST_LISTS.map(Setting::Trust).contains(&setting)
}

/// The trust gate with some of its lists, and no other check.
fn bare_gate(gate: &TrustGate, has: impl Fn(TrustKey) -> bool) -> TrustGate {
    fn kept<T: Clone + Default>(list: &T, is_kept: bool) -> T {
        if is_kept { list.clone() } else { T::default() }
    }
    TrustGate {
        mode: Some(gate.effective_mode()),
        when: gate.when.clone(),
        peers: kept(&gate.peers, has(TrustKey::Peers)),
        trust_levels: kept(&gate.trust_levels, has(TrustKey::TrustLevels)),
        intents: kept(&gate.intents, has(TrustKey::Intents)),
        classifications: kept(&gate.classifications, has(TrustKey::Classifications)),
        risk_levels: kept(&gate.risk_levels, has(TrustKey::RiskLevels)),
        ..TrustGate::default()
    }
}

fn trust_gate(policy: &Policy, has: impl Fn(TrustKey) -> bool) -> Policy {
    let gate = policy.trust.as_ref().filter(|_| TRUST_LISTS.into_iter().any(&has));
    Policy { trust: gate.map(|gate| bare_gate(gate, has)), ..blank(policy) }
}

fn agent(policy: &Policy, at: u32, key: AgentKey, extent: Extent, has: impl Fn(TrustKey) -> bool) -> Option<Policy> {
    let ((name, agent), is_of_callers) = (policy.agents.at(at)?, key.is_of_callers());
    let side = match is_of_callers {
        true => Agent { limits: Default::default(), ..agent.clone() },
        false => Agent { limits: agent.limits.clone(), ..Agent::default() },
    };
    let trust = policy.trust.as_ref().map(|gate| {
        let mut part = bare_gate(gate, |list| has(list) || is_of_callers && list == TrustKey::TrustLevels);
        (part.allow_schema_mismatch, part.allow_budget_exceeded) =
            (gate.allow_schema_mismatch, gate.allow_budget_exceeded);
        match extent {
            Extent::Alone => part.when = None,
            // Of all the peers, it matters only whether this caller is one.
            Extent::InGate if is_of_callers && Pattern::parse(name.as_str()).is_none() => {
                part.peers = gate.peers.as_ref().filter(|peers| !peers.admits(Some(name))).map(|_| NameList::default());
            }
            Extent::InGate => {}
        }
        part
    });
    Some(Policy { trust, agents: Agents::new(vec![(name.clone(), side)]), ..blank(policy) })
}

fn environment_gate(
    policy: &Policy,
    environments: &[u32],
    boundaries: &[u32],
) -> Option<(EnvironmentGate, Profiles<Environment>)> {
    let gate = policy.environment.as_ref()?;
    let boundaries = only(&gate.boundaries, boundaries);
    let approval_effects = boundaries.iter().filter_map(|(_, effect, _)| gate.approval_effects.find(effect).cloned());
    let approval_effects = NameList::new(approval_effects.collect(), false);
    let gate = EnvironmentGate { mode: gate.mode, when: gate.when.clone(), boundaries, approval_effects };
    Some((gate, only(&policy.environments, environments)))
}

fn only<P: Clone>(table: &Profiles<P>, places: &[u32]) -> Profiles<P> {
    Profiles::new(places.iter().filter_map(|at| table.at(*at)).map(|(key, it)| (key.clone(), it.clone())).collect())
}
