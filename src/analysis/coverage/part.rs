//! The part of a policy that a change replaces. It is exchanged in place, so no policy is copied.

use std::mem::swap;

use crate::engine::{
    Agent, Boundary, Condition, Environment, EnvironmentGateKey, Mode, NameList, Policy, Rule, Setting, Test,
    TrustGate, TrustKey,
};

pub enum Part {
    Trust(Option<TrustGate>),
    Agent(u32, Agent),
    EnvironmentMode(Option<Mode>),
    ApprovalEffects(NameList),
    Boundary(u32, Boundary),
    Environment(u32, Environment),
    Rule(u32, Rule),
    Clause(Site, u32, Vec<Test>),
}

/// Where a condition stands: on a gate, or in the rule at a place.
#[derive(Clone, Copy)]
pub enum Site {
    Trust,
    EnvironmentGate,
    When(u32),
    Unless(u32),
}

impl Part {
    /// Applies the change or, the second time, undoes it.
    pub fn swap(&mut self, policy: &mut Policy) {
        let gate = policy.environment.iter_mut();
        match self {
            Self::Trust(gate) => swap(gate, &mut policy.trust),
            Self::Agent(at, agent) => policy.agents.swap(*at, agent),
            Self::EnvironmentMode(mode) => gate.for_each(|gate| swap(&mut gate.mode, mode)),
            Self::ApprovalEffects(list) => gate.for_each(|gate| swap(&mut gate.approval_effects, list)),
            Self::Boundary(at, boundary) => gate.for_each(|gate| gate.boundaries.swap(*at, boundary)),
            Self::Environment(at, profile) => policy.environments.swap(*at, profile),
            Self::Rule(at, rule) => swap(policy.rules.edit(*at), rule),
            Self::Clause(site, at, clause) => site.edit(policy).into_iter().for_each(|it| swap(it.edit(*at), clause)),
        }
    }
}

impl Site {
    pub fn setting(self) -> Setting {
        match self {
            Self::Trust => Setting::Trust(TrustKey::When),
            Self::EnvironmentGate => Setting::EnvironmentGate(EnvironmentGateKey::When),
            Self::When(at) | Self::Unless(at) => Setting::Rule(at),
        }
    }

    pub fn condition(self, policy: &Policy) -> Option<&Condition> {
        match self {
            Self::Trust => policy.trust.as_ref()?.when.as_ref(),
            Self::EnvironmentGate => policy.environment.as_ref()?.when.as_ref(),
            Self::When(at) => policy.rules[at as usize].when.as_ref(),
            Self::Unless(at) => policy.rules[at as usize].unless.as_ref(),
        }
    }

    fn edit(self, policy: &mut Policy) -> Option<&mut Condition> {
        match self {
            Self::Trust => policy.trust.as_mut()?.when.as_mut(),
            Self::EnvironmentGate => policy.environment.as_mut()?.when.as_mut(),
            Self::When(at) => policy.rules.edit(at).when.as_mut(),
            Self::Unless(at) => policy.rules.edit(at).unless.as_mut(),
        }
    }
}
