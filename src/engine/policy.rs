//! What a policy says.

use std::ops::Deref;

use serde::Serialize;

use super::{
    Classification, Code, Condition, Fact, Gate, Name, NameList, Number, Profiles, Rules, Side, Trust, Word, words,
};

/// Gates, profiles and rules. A gate that is `None` does not run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// A title for people.
    pub name: Option<String>,
    /// What the policy is for.
    pub description: Option<String>,
    /// May this peer make this call?
    pub trust: Option<TrustGate>,
    /// What is known about callers and targets.
    pub agents: Agents,
    /// May this task run in this environment?
    pub environment: Option<EnvironmentGate>,
    /// The environments that tasks may run in.
    pub environments: Profiles<Environment>,
    /// Further restrictions, in order.
    pub rules: Rules,
    /// Values for facts that a request leaves out.
    pub assume: Assumptions,
}

words! {
    /// What a gate or rule does about a failure.
    pub enum Mode {
        /// Refuse the request.
        Enforce = "Enforce",
        /// Admit the request, and say what enforcing would do.
        DryRun = "DryRun",
        /// Do not judge at all.
        Disabled = "Disabled",
    }
}

/// The first eight stages. `None` stands for a key that is not written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrustGate {
    /// `false` disables the gate whatever its mode.
    pub enabled: Option<bool>,
    /// DryRun unless written.
    pub mode: Option<Mode>,
    /// The gate runs unless this is no.
    pub when: Option<Condition>,
    /// Who may call. An empty list admits no one.
    pub peers: Option<NameList>,
    /// The lowest of these is the floor. Empty means no check, here and in the next three.
    pub trust_levels: Vec<Trust>,
    /// What may be asked for.
    pub intents: NameList,
    /// The highest of these is the ceiling.
    pub classifications: Vec<Classification>,
    /// The risks that may be taken.
    pub risk_levels: NameList,
    /// True unless an agent has a minimum version.
    pub allow_schema_mismatch: Option<bool>,
    /// True unless an agent has a token or time limit.
    pub allow_budget_exceeded: Option<bool>,
}

impl TrustGate {
    /// The mode in force, after `enabled` and the default.
    pub fn effective_mode(&self) -> Mode {
        if self.enabled == Some(false) { Mode::Disabled } else { self.mode.unwrap_or(Mode::DryRun) }
    }

    /// Whether the schema stage is switched off.
    pub fn allows_schema_mismatch(&self, agents: &Agents) -> bool {
        self.allow_schema_mismatch.unwrap_or(agents.first_with_version.is_none())
    }

    /// Whether the budget stage is switched off.
    pub fn allows_budget_exceeded(&self, agents: &Agents) -> bool {
        self.allow_budget_exceeded.unwrap_or(agents.first_with_budget.is_none())
    }
}

/// An agent's profile.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agent {
    /// The most that it is trusted as a caller.
    pub trust_level: Option<Trust>,
    /// The intents it may ask for.
    pub may_request: Option<NameList>,
    /// The SHA-256 of the token that identifies it.
    pub token_sha256: Option<[u8; 32]>,
    /// What it accepts as a target.
    pub limits: TargetLimits,
}

/// What an agent accepts as a target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetLimits {
    /// The intents it serves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<NameList>,
    /// The oldest message format it reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_schema_version: Option<Name>,
    /// The largest payload it takes.
    #[serde(rename = "maxTokensPerRequest", skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
    /// The longest call it takes.
    #[serde(rename = "maxWallClockSecondsPerRequest", skip_serializing_if = "Option::is_none")]
    pub max_seconds: Option<Number>,
}

impl TargetLimits {
    /// Whether there is a token or time limit.
    pub fn has_budget(&self) -> bool {
        self.max_tokens.is_some() || self.max_seconds.is_some()
    }
}

/// The agents' profiles. It knows which kinds of limit exist, since a request that names no one must meet them all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agents {
    profiles: Profiles<Agent>,
    /// Whether one has a trust level or a `mayRequest`.
    pub(super) limit_callers: bool,
    pub(super) first_with_may_request: Option<u32>,
    pub(super) first_with_capabilities: Option<u32>,
    pub(super) first_with_version: Option<u32>,
    pub(super) first_with_budget: Option<u32>,
}

impl Agents {
    /// Keys may be patterns.
    pub fn new(entries: Vec<(Name, Agent)>) -> Self {
        let profiles = Profiles::with_patterns(entries);
        let first = |has: fn(&Agent) -> bool| profiles.iter().find(|(.., agent)| has(agent)).map(|(at, ..)| at);
        Self {
            limit_callers: first(|agent| agent.trust_level.is_some() || agent.may_request.is_some()).is_some(),
            first_with_may_request: first(|agent| agent.may_request.is_some()),
            first_with_capabilities: first(|agent| agent.limits.capabilities.is_some()),
            first_with_version: first(|agent| agent.limits.min_schema_version.is_some()),
            first_with_budget: first(|agent| agent.limits.has_budget()),
            profiles,
        }
    }

    /// Exchanges the profile at a place for another that has the same kinds of limit.
    pub(crate) fn swap(&mut self, at: u32, agent: &mut Agent) {
        self.profiles.swap(at, agent);
    }
}

impl Deref for Agents {
    type Target = Profiles<Agent>;

    fn deref(&self) -> &Self::Target {
        &self.profiles
    }
}

/// The five environment stages.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EnvironmentGate {
    /// Enforce unless written.
    pub mode: Option<Mode>,
    /// The gate runs unless this is no.
    pub when: Option<Condition>,
    /// The boundary that each effect needs.
    pub boundaries: Profiles<Boundary>,
    /// The effects that need an approval.
    pub approval_effects: NameList,
}

impl EnvironmentGate {
    /// The mode in force, after the default.
    pub fn effective_mode(&self) -> Mode {
        self.mode.unwrap_or(Mode::Enforce)
    }
}

/// The sandbox states in which an effect may run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Boundary {
    /// The filesystem states.
    pub filesystem: NameList,
    /// The network states.
    pub network: NameList,
}

impl Boundary {
    /// The states allowed on one side.
    pub fn side(&self, side: Side) -> &NameList {
        match side {
            Side::Filesystem => &self.filesystem,
            Side::Network => &self.network,
        }
    }
}

/// An environment's profile.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    /// Raised by the author on each change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u64>,
    /// The effects that tasks may have here.
    pub allowed_effects: NameList,
    /// What tasks may act on.
    pub target_scopes: NameList,
    /// The state of its filesystem.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filesystem: Option<Name>,
    /// The state of its network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Name>,
    /// The credentials injected here.
    pub credential_scopes: NameList,
}

impl Environment {
    /// The state of one side of its boundary.
    pub fn side(&self, side: Side) -> Option<&Name> {
        match side {
            Side::Filesystem => self.filesystem.as_ref(),
            Side::Network => self.network.as_ref(),
        }
    }
}

/// Values for facts that a request leaves out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assumptions {
    /// Used if neither the request nor the caller's profile gives a level.
    pub trust: Option<Trust>,
    /// The classification of unlabelled data.
    pub classification: Option<Classification>,
    /// The version of callers that state none.
    pub schema_version: Option<Name>,
    /// The risk of calls that state none.
    pub risk: Option<Name>,
    /// The credential of tasks that state none.
    pub credential_scope: Option<Name>,
}

impl Assumptions {
    /// What is assumed of a fact of [`Fact::NAMED`].
    #[inline(always)]
    pub(super) fn name(&self, fact: Fact) -> Option<&Name> {
        match fact {
            Fact::SchemaVersion => self.schema_version.as_ref(),
            Fact::Risk => self.risk.as_ref(),
            Fact::CredentialScope => self.credential_scope.as_ref(),
            _ => None,
        }
    }

    /// These assumptions, with `fallback`'s where there are none.
    #[must_use]
    pub fn or(self, fallback: Self) -> Self {
        Self {
            trust: self.trust.or(fallback.trust),
            classification: self.classification.or(fallback.classification),
            schema_version: self.schema_version.or(fallback.schema_version),
            risk: self.risk.or(fallback.risk),
            credential_scope: self.credential_scope.or(fallback.credential_scope),
        }
    }
}

impl Policy {
    /// Every code that a decision can carry: the built-in ones, then the rules' ids.
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        Code::built_in().map(|text| text as &str).chain(self.rules.iter().map(|rule| rule.id.as_str()))
    }

    /// A gate's mode and its `when`, if the policy has that gate.
    pub(crate) fn gate(&self, gate: Gate) -> Option<(Mode, Option<&Condition>)> {
        match gate {
            Gate::Trust => self.trust.as_ref().map(|gate| (gate.effective_mode(), gate.when.as_ref())),
            Gate::Environment => self.environment.as_ref().map(|gate| (gate.effective_mode(), gate.when.as_ref())),
        }
    }

    /// Whether a gate or rule is in DryRun.
    pub fn has_dry_run(&self) -> bool {
        let gates = Gate::ALL.iter().filter_map(|gate| self.gate(*gate)).map(|(mode, _)| mode);
        gates.chain(self.rules.iter().map(|rule| rule.mode)).any(|mode| mode == Mode::DryRun)
    }

    /// Every condition, on gates and rules.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let gates = self.trust.iter().map(|gate| &gate.when).chain(self.environment.iter().map(|gate| &gate.when));
        gates.chain(self.rules.iter().flat_map(|rule| [&rule.when, &rule.unless])).flatten()
    }
}
