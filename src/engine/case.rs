//! A request as one policy sees it.

use super::{Agent, AgentKey, Boundary, Environment, Fact, Facts, Gate, Policy, Setting, Stage, Trust};

/// A request with its gaps filled and its profiles looked up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case<'a> {
    pub facts: Facts<'a>,
    /// `None` too if no profile says anything of callers.
    pub caller: Option<(u32, &'a Agent)>,
    pub target: Option<(u32, &'a Agent)>,
    pub environment: Option<(u32, &'a Environment)>,
    pub environment_is_known: bool,
    pub boundary: Option<(u32, &'a Boundary)>,
}

impl<'a> Case<'a> {
    #[inline(always)]
    pub fn new(policy: &'a Policy, facts: Facts<'a>) -> Self {
        Self::for_stages(policy, facts, Stage::EVERY)
    }

    /// As [`Case::for_stages`], given the setting that refused these facts. One of the target's saves looking it up.
    #[inline(always)]
    pub(super) fn refused_by(setting: Option<Setting>, policy: &'a Policy, facts: Facts<'a>, stages: u16) -> Self {
        let target = match (setting, facts.name(Fact::Target)) {
            (Some(Setting::Agent(at, key)), Some(_)) if key != AgentKey::MayRequest => Some(at),
            _ => None,
        };
        Self::with_target(target, policy, facts, stages)
    }

    /// With only the profiles that some stages read, given by their bits.
    #[inline(always)]
    pub(super) fn for_stages(policy: &'a Policy, facts: Facts<'a>, stages: u16) -> Self {
        Self::with_target(None, policy, facts, stages)
    }

    /// The same, given the place of the target's profile if that has been found already.
    #[inline(always)]
    pub(super) fn with_target(place: Option<u32>, policy: &'a Policy, mut facts: Facts<'a>, stages: u16) -> Self {
        let known = place.and_then(|at| Some((at, policy.agents.at(at)?.1)));
        let (assume, stated) = (&policy.assume, facts);
        let name = |fact, is_read: bool| stated.name(fact).filter(|_| is_read);
        let [of_agents, of_places] = [Stage::OF_AGENTS, Gate::Environment.stages()].map(|some| stages & some != 0);
        let caller = policy.agents.get(name(Fact::Caller, policy.agents.limit_callers));
        facts.trust = Some(policy.trust_of(facts.trust, caller.and_then(|(_, agent)| agent.trust_level)));
        facts.classification = facts.classification.or(assume.classification);
        facts.assumed = Some(assume);
        let environment = policy.environments.get(name(Fact::Environment, of_places));
        let known_in_place = policy.environments.keys().is_empty() && facts.extras.environment.is_some();
        Self {
            caller,
            target: known.or(policy.agents.get(name(Fact::Target, of_agents && known.is_none()))),
            environment,
            environment_is_known: environment.is_some() || known_in_place,
            boundary: match &policy.environment {
                Some(gate) => gate.boundaries.get(name(Fact::Effect, of_places)),
                None => None,
            },
            facts,
        }
    }
}

impl Policy {
    /// The facts as the stages see them: trust lowered to the caller's profile, and gaps filled.
    #[inline]
    pub fn fill<'a>(&'a self, facts: Facts<'a>) -> Facts<'a> {
        Case::for_stages(self, facts, 0).facts
    }

    /// The level that counts, given the request's and that of the caller's profile.
    #[inline]
    pub(crate) fn trust_of(&self, stated: Option<Trust>, profile: Option<Trust>) -> Trust {
        stated.into_iter().chain(profile).min().or(self.assume.trust).unwrap_or(Trust::Unverified)
    }
}
