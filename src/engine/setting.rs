//! The keys of a policy, and the address of the one that decided.

use super::words;

/// The part of a policy that a check comes from. Numbers are places in the policy's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Setting {
    /// A key of the trust gate.
    Trust(TrustKey),
    /// A key of an agent's profile.
    Agent(u32, AgentKey),
    /// A key of the environment gate.
    EnvironmentGate(EnvironmentGateKey),
    /// One side of an effect's required boundary.
    Boundary(u32, Side),
    /// The set of environments.
    Environments,
    /// A key of an environment's profile.
    Environment(u32, EnvironmentKey),
    /// A rule.
    Rule(u32),
    /// A profile that the request brought.
    InPlace,
}

words! {
    /// A top-level key of a policy.
    pub enum PolicyKey {
        /// A title for people.
        Name = "name",
        /// What the policy is for.
        Description = "description",
        /// May this peer make this call? Left out, the gate does not run.
        TrustAdmission = "trustAdmission",
        /// Profiles by agent name or pattern.
        Agents = "agents",
        /// May this task run in this environment? Left out, the gate does not run.
        EnvironmentAdmission = "environmentAdmission",
        /// Profiles by environment name.
        Environments = "environments",
        /// Further restrictions, in order.
        Rules = "rules",
        /// Values for facts that a request leaves out.
        Assume = "assume",
        /// Findings that are intended.
        Lint = "lint",
        /// A JSON Schema for your editor.
        Schema = "$schema",
    }
}

words! {
    /// A key of `trustAdmission`.
    pub enum TrustKey {
        /// False disables the gate.
        Enabled = "enabled",
        /// What a failure does. The default, DryRun, lets everyone in.
        Mode = "policyMode" | "mode",
        /// The gate runs unless this is no.
        When = "when",
        /// Who may call. Left out, anyone may; empty, no one.
        Peers = "allowedPeers",
        /// Callers need the lowest level listed, or more. Empty: not checked.
        TrustLevels = "allowedTrustLevels",
        /// What may be asked for. Empty: not checked.
        Intents = "allowedIntents",
        /// Data may be of the highest level listed, or less. Empty: not checked.
        Classifications = "allowedClassifications",
        /// The risks that may be taken. Empty: not checked.
        RiskLevels = "allowedRiskLevels",
        /// True skips the schema stage. False by default if an agent has a minimum version.
        AllowSchemaMismatch = "allowSchemaMismatch",
        /// True skips the budget stage. False by default if an agent has a token or time limit.
        AllowBudgetExceeded = "allowBudgetExceeded",
    }
}

words! {
    /// A key of an agent's profile.
    pub enum AgentKey {
        /// The most that it is trusted as a caller.
        TrustLevel = "trustLevel",
        /// The intents it may ask for. An empty list allows none.
        MayRequest = "mayRequest",
        /// The SHA-256, in hex, of the token that identifies it.
        TokenSha256 = "tokenSha256",
        /// The intents it serves as a target. An empty list serves none.
        Capabilities = "capabilities",
        /// The oldest message format it reads.
        MinSchemaVersion = "minSchemaVersion",
        /// The largest payload it takes. 0 is no limit.
        MaxTokens = "maxTokensPerRequest",
        /// The longest call it takes. 0 is no limit.
        MaxSeconds = "maxWallClockSecondsPerRequest",
        /// Findings that are intended.
        Lint = "lint",
    }
}

words! {
    /// A key of `environmentAdmission`.
    pub enum EnvironmentGateKey {
        /// What a failure does. Enforce by default.
        Mode = "mode",
        /// The gate runs unless this is no.
        When = "when",
        /// The sandbox that each effect needs. An effect left out is blocked.
        Boundaries = "requiredBoundaryByEffect",
        /// The effects that need an active approval.
        ApprovalEffects = "approvalRequiredEffects",
    }
}

words! {
    /// A side of a sandbox's boundary.
    pub enum Side {
        /// The filesystem states that the effect may run in.
        Filesystem = "filesystem",
        /// The network states that the effect may run in.
        Network = "network",
    }
}

words! {
    /// A key of an environment's profile.
    pub enum EnvironmentKey {
        /// A whole number to raise on each change.
        Version = "version",
        /// The effects that tasks may have here.
        AllowedEffects = "allowedEffects",
        /// What tasks may act on.
        TargetScopes = "targetScopes",
        /// The state of its filesystem.
        Filesystem = "filesystem",
        /// The state of its network.
        Network = "network",
        /// The credentials injected here.
        CredentialScopes = "credentialScopes",
        /// Findings that are intended.
        Lint = "lint",
    }
}

words! {
    /// A key of a rule.
    pub enum RuleKey {
        /// The code of the decisions it makes.
        Id = "id",
        /// It fires unless this is no. A missing fact does not make it no.
        When = "when",
        /// It spares the requests for which this is yes.
        Unless = "unless",
        /// What it does when it fires.
        Then = "then",
        /// Why, in your words.
        Reason = "reason",
        /// Enforce by default.
        Mode = "mode",
        /// Findings that are intended.
        Lint = "lint",
    }
}

impl AgentKey {
    /// Whether it limits the agent as a caller, and not as a target.
    pub(crate) fn is_of_callers(self) -> bool {
        matches!(self, Self::TrustLevel | Self::MayRequest)
    }
}

impl Setting {
    /// The place of the rule, if it is one.
    #[inline]
    pub(crate) fn rule(self) -> Option<u32> {
        if let Self::Rule(at) = self { Some(at) } else { None }
    }
}
