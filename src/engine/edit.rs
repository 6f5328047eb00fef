//! Which stages an edit to a policy can reach. The others find what they found before.

use super::{Agents, EnvironmentGate, Gate, Policy, Stage, TrustGate, Word};

/// A bit for each stage that may find otherwise, where it runs both before and after the edit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit(pub(super) u16);

impl Edit {
    pub fn between(old: &Policy, new: &Policy) -> Self {
        // Every field is named, so that a new one cannot be overlooked.
        let Policy { name: _, description: _, trust, agents, environment, environments, rules, assume } = new;
        let levels = |agents: &Agents| Vec::from_iter(agents.iter().map(|(.., agent)| agent.trust_level));
        // These fill in the facts that every stage reads.
        if old.assume != *assume || old.agents.keys() != agents.keys() || levels(&old.agents) != levels(agents) {
            return Self(u16::MAX);
        }
        // A gate's mode decides what comes of a finding, and not what is found.
        let trust_checks = |gate: &Option<TrustGate>| gate.clone().map(|gate| TrustGate { mode: None, ..gate });
        let environment_checks =
            |gate: &Option<EnvironmentGate>| gate.clone().map(|gate| EnvironmentGate { mode: None, ..gate });
        let trust = trust_checks(&old.trust) != trust_checks(trust) || old.agents != *agents;
        let environment = environment_checks(&old.environment) != environment_checks(environment)
            || old.environments != *environments;
        let rules = old.rules[..] != rules[..];
        let is_reached = |stage: &&Stage| match stage.gate() {
            Some(Gate::Trust) => trust,
            Some(Gate::Environment) => environment,
            None => rules,
        };
        Self(Stage::ALL.iter().filter(is_reached).map(|stage| 1 << stage.index()).sum())
    }
}
