//! The fourteen stages, written once.
//!
//! A stage never reads a request. It tells a [`Judge`] what requests need, so the same code decides one
//! request, explains it, or describes all requests at once.

use super::{
    AgentKey, Boundary, Check, Code, Condition, Environment, EnvironmentGate, EnvironmentGateKey, EnvironmentKey, Fact,
    Gate, Mode, Name, NameList, Need, Policy, Rule, Rules, Setting, Side, Stage, TargetLimits, TrustGate, TrustKey,
    Word,
};

/// Answers the stages' questions. A profile comes with its place in the policy, or `None` if it was given in place.
pub(crate) trait Judge<'a>: Sized {
    /// Whether it wants to hear of any of some stages, given by their bits.
    #[inline(always)]
    fn heeds(&self, _: u16) -> bool {
        true
    }

    /// The checks that follow belong to this gate, or to a rule, in this mode.
    fn enter(&mut self, gate: Option<Gate>, mode: Mode);
    /// Fails the requests that do not meet the check.
    fn require(&mut self, check: Check<'a>);
    /// Applies `then` to the requests that meet `need`.
    fn when(&mut self, need: Need<'a>, then: impl FnOnce(&mut Self));
    /// Applies `then` with the caller's `mayRequest`, where there is one.
    fn with_may_request(&mut self, then: impl Fn(&mut Self, u32, &'a NameList));
    /// Applies `then` with each profile of the target.
    fn with_target(&mut self, then: impl Fn(&mut Self, Option<u32>, &'a TargetLimits));
    /// Applies `then` with each profile of the environment.
    fn with_environment(&mut self, then: impl Fn(&mut Self, Option<u32>, &'a Environment));
    /// Applies `then` with the effect's required boundary, where there is one.
    fn with_boundary(&mut self, then: impl Fn(&mut Self, u32, &'a Boundary));

    /// Applies `then` to the requests that a condition does not rule out, if there is one.
    fn when_possibly(&mut self, condition: Option<&'a Condition>, then: impl FnOnce(&mut Self)) {
        match condition {
            Some(condition) => self.when(Need::Possibly(condition), then),
            None => then(self),
        }
    }

    /// Applies `then` with the state of one side of each profile of the environment. A judge that knows the states
    /// may pass `None` once for many profiles, and answer for them all.
    #[inline(always)]
    fn with_state(&mut self, side: Side, then: impl Fn(&mut Self, Option<&'a Name>)) {
        self.with_environment(
            #[inline(always)]
            |judge, _, place| then(judge, place.side(side)),
        );
    }

    /// Applies `then` with each rule, in order. A judge may pass over those that it knows cannot fire.
    fn with_rules(&mut self, rules: &'a Rules, then: impl Fn(&mut Self, u32, &'a Rule)) {
        (0..).zip(rules.iter()).for_each(|(at, rule)| then(self, at, rule));
    }

    #[inline(always)]
    fn need(&mut self, need: Need<'a>, code: Code, setting: Setting) {
        self.require(Check { need, code, setting });
    }
}

/// Runs the whole pipeline. With `as_if`, every gate and rule that is on runs in that mode.
#[inline(always)]
pub(crate) fn run<'a, J: Judge<'a>>(policy: &'a Policy, as_if: Option<Mode>, judge: &mut J) {
    run_gates(policy, as_if, judge);
    run_rules(policy, as_if, judge);
}

#[inline(always)]
pub(super) fn run_gates<'a, J: Judge<'a>>(policy: &'a Policy, as_if: Option<Mode>, judge: &mut J) {
    if let Some(gate) = &policy.trust
        && let Some(mode) = in_force(gate.effective_mode(), as_if)
    {
        gated(
            judge,
            Gate::Trust,
            mode,
            &gate.when,
            #[inline(always)]
            |judge| trust_stages(policy, gate, judge),
        );
    }
    if let Some(gate) = &policy.environment
        && let Some(mode) = in_force(gate.effective_mode(), as_if)
    {
        gated(
            judge,
            Gate::Environment,
            mode,
            &gate.when,
            #[inline(always)]
            |judge| environment_stages(gate, judge),
        );
    }
}

#[inline(always)]
pub(super) fn run_rules<'a, J: Judge<'a>>(policy: &'a Policy, as_if: Option<Mode>, judge: &mut J) {
    if as_if == Some(Mode::Disabled) {
        return;
    }
    judge.with_rules(&policy.rules, |judge, at, rule| {
        if let Some(mode) = in_force(rule.mode, as_if) {
            judge.enter(None, mode);
            judge.need(Need::Spared(rule), Code::Rule, Setting::Rule(at));
        }
    });
}

/// The mode that something written in `mode` runs in, or `None` if it does not run.
pub(crate) fn in_force(mode: Mode, as_if: Option<Mode>) -> Option<Mode> {
    Some(as_if.unwrap_or(mode)).filter(|running| ![mode, *running].contains(&Mode::Disabled))
}

#[inline(always)]
fn gated<'a, J: Judge<'a>>(
    judge: &mut J,
    gate: Gate,
    mode: Mode,
    when: &'a Option<Condition>,
    stages: impl Fn(&mut J),
) {
    judge.when_possibly(
        when.as_ref(),
        #[inline(always)]
        |judge| {
            judge.enter(Some(gate), mode);
            if judge.heeds(gate.stages()) {
                stages(judge);
            }
        },
    );
}

#[inline(always)]
fn trust_stages<'a, J: Judge<'a>>(policy: &'a Policy, gate: &'a TrustGate, judge: &mut J) {
    let agents = &policy.agents;
    let of_target = |at: Option<u32>, key| at.map_or(Setting::InPlace, |at| Setting::Agent(at, key));
    // Leaving a name out dodges no limit.
    let unnamed = |judge: &mut J, fact, limited: Option<u32>, code, key| {
        if let Some(at) = limited {
            judge.when(Need::Missing(fact), |judge| judge.need(Need::Naming(fact), code, Setting::Agent(at, key)));
        }
    };

    if let Some(peers) = &gate.peers {
        judge.need(Need::Listed(Fact::Caller, peers), Code::Identity, Setting::Trust(TrustKey::Peers));
    }

    if judge.heeds(Stage::Trust.bit())
        && let Some(&floor) = gate.trust_levels.iter().min()
    {
        judge.need(Need::TrustAtLeast(floor), Code::Trust, Setting::Trust(TrustKey::TrustLevels));
    }

    if !gate.intents.is_empty() {
        judge.need(Need::Listed(Fact::Intent, &gate.intents), Code::Intent, Setting::Trust(TrustKey::Intents));
    }

    if judge.heeds(Stage::Capability.bit()) {
        unnamed(judge, Fact::Caller, agents.first_with_may_request, Code::Capability, AgentKey::MayRequest);
        judge.with_may_request(|judge, at, intents| {
            judge.need(Need::Listed(Fact::Intent, intents), Code::Capability, Setting::Agent(at, AgentKey::MayRequest));
        });
        unnamed(judge, Fact::Target, agents.first_with_capabilities, Code::Capability, AgentKey::Capabilities);
        judge.with_target(
            #[inline(always)]
            |judge, at, target| {
                if let Some(intents) = &target.capabilities {
                    judge.need(
                        Need::Listed(Fact::Intent, intents),
                        Code::Capability,
                        of_target(at, AgentKey::Capabilities),
                    );
                }
            },
        );
    }

    if judge.heeds(Stage::Classification.bit())
        && let Some(&ceiling) = gate.classifications.iter().max()
    {
        let setting = Setting::Trust(TrustKey::Classifications);
        judge.need(Need::ClassificationAtMost(ceiling), Code::Classification, setting);
    }

    if judge.heeds(Stage::Schema.bit()) && !gate.allows_schema_mismatch(agents) {
        unnamed(judge, Fact::Target, agents.first_with_version, Code::Schema, AgentKey::MinSchemaVersion);
        judge.with_target(
            #[inline(always)]
            |judge, at, target| {
                if let Some(minimum) = &target.min_schema_version {
                    judge.need(Need::VersionAtLeast(minimum), Code::Schema, of_target(at, AgentKey::MinSchemaVersion));
                }
            },
        );
    }

    if judge.heeds(Stage::Budget.bit()) && !gate.allows_budget_exceeded(agents) {
        unnamed(judge, Fact::Target, agents.first_with_budget, Code::Budget, AgentKey::MaxTokens);
        judge.with_target(
            #[inline(always)]
            |judge, at, target| {
                if let Some(limit) = target.max_tokens {
                    judge.need(Need::TokensAtMost(limit), Code::Budget, of_target(at, AgentKey::MaxTokens));
                }
                if let Some(limit) = target.max_seconds {
                    judge.need(Need::SecondsAtMost(limit), Code::Budget, of_target(at, AgentKey::MaxSeconds));
                }
            },
        );
    }

    if !gate.risk_levels.is_empty() {
        judge.need(Need::Listed(Fact::Risk, &gate.risk_levels), Code::Risk, Setting::Trust(TrustKey::RiskLevels));
    }
}

#[inline(always)]
fn environment_stages<'a, J: Judge<'a>>(gate: &'a EnvironmentGate, judge: &mut J) {
    let of_environment = |at: Option<u32>, key| at.map_or(Setting::InPlace, |at| Setting::Environment(at, key));

    judge.need(Need::KnownEnvironment, Code::UnknownEnvironment, Setting::Environments);
    judge.when(Need::KnownEnvironment, |judge| {
        judge.with_environment(|judge, at, place| {
            let setting = of_environment(at, EnvironmentKey::AllowedEffects);
            judge.need(Need::Listed(Fact::Effect, &place.allowed_effects), Code::Effect, setting);
        });

        judge.with_environment(|judge, at, place| {
            let setting = of_environment(at, EnvironmentKey::TargetScopes);
            judge.need(Need::Listed(Fact::TargetScope, &place.target_scopes), Code::Scope, setting);
        });

        judge.need(Need::KnownBoundary, Code::NoBoundary, Setting::EnvironmentGate(EnvironmentGateKey::Boundaries));
        judge.with_boundary(|judge, at, boundary| {
            for &side in Side::ALL {
                judge.with_state(
                    side,
                    #[inline(always)]
                    |judge, found| {
                        let need = Need::Boundary { side, found, required: boundary.side(side) };
                        judge.need(need, Code::Boundary, Setting::Boundary(at, side));
                    },
                );
            }
        });

        judge.with_environment(|judge, at, place| {
            let setting = of_environment(at, EnvironmentKey::CredentialScopes);
            judge.need(Need::Listed(Fact::CredentialScope, &place.credential_scopes), Code::Credential, setting);
        });
    });

    judge.when(Need::Listed(Fact::Effect, &gate.approval_effects), |judge| {
        let setting = Setting::EnvironmentGate(EnvironmentGateKey::ApprovalEffects);
        judge.need(Need::Approval, Code::ApprovalMissing, setting);
        judge.when(Need::Approval, |judge| {
            for (status, code) in Code::VOID_APPROVALS {
                judge.need(Need::ApprovalNot(status), code, setting);
            }
            judge.need(Need::ApprovalInScope, Code::ApprovalScope, setting);
        });
    });
}
