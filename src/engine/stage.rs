//! The stages of the pipeline and the codes they give.

use super::{Action, ApprovalStatus, Word, words};

words! {
    /// A step of the pipeline, in order.
    pub enum Stage {
        /// Is the caller one of the peers we know?
        Identity = "identity",
        /// Is the caller trusted enough?
        Trust = "trust",
        /// Is this a kind of request the mesh allows?
        Intent = "intent",
        /// May this caller ask for it, and does this target offer it?
        Capability = "capability",
        /// Is the data safe to hand to a peer?
        Classification = "classification",
        /// Can the target read the caller's message format?
        Schema = "schema",
        /// Does the call fit the target's token and time limits?
        Budget = "budget",
        /// Is the stated risk one we accept?
        Risk = "risk",
        /// Does this environment allow what the task does?
        Effect = "effect",
        /// May tasks here act on that target?
        Scope = "scope",
        /// Is the sandbox set up as this effect requires?
        Boundary = "boundary",
        /// Is the task's credential injected here?
        Credential = "credential",
        /// Has this effect been signed off for this environment?
        Approval = "approval",
        /// Does one of the policy's own rules object?
        Rules = "rules",
    }
}

words! {
    /// A group of stages that share a mode.
    pub enum Gate {
        /// May this peer make this call?
        Trust = "trust",
        /// May this task run in this environment?
        Environment = "environment",
    }
}

words! {
    /// How a stage ended.
    pub enum Outcome {
        /// It checked the request and found nothing wrong.
        Pass = "pass",
        /// It found something wrong.
        Fail = "fail",
        /// It checked nothing.
        Off = "off",
    }
}

impl Gate {
    /// The bits of its stages.
    #[inline(always)]
    pub(super) const fn stages(self) -> u16 {
        match self {
            Self::Trust => Stage::Effect.bit() - 1,
            Self::Environment => Stage::Rules.bit() - Stage::Effect.bit(),
        }
    }
}

impl Stage {
    pub(crate) const EVERY: u16 = u16::MAX;
    /// The bits of those that read an agent's limits.
    pub(super) const OF_AGENTS: u16 = Self::Capability.bit() | Self::Schema.bit() | Self::Budget.bit();

    /// It stands for the stage in a set of them.
    #[inline(always)]
    pub(super) const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub(super) const fn bit_if(self, is_chosen: bool) -> u16 {
        if is_chosen { self.bit() } else { 0 }
    }

    /// The gate that the stage belongs to. Rules belong to none.
    pub fn gate(self) -> Option<Gate> {
        [Gate::Trust, Gate::Environment].into_iter().find(|gate| gate.stages() & self.bit() != 0)
    }

    /// Why the stage is off although its gate ran.
    pub(super) fn why_idle(self) -> &'static str {
        match self {
            Self::Identity => "allowedPeers is not set",
            Self::Trust => "allowedTrustLevels is empty",
            Self::Intent => "allowedIntents is empty",
            Self::Capability => "no mayRequest or capabilities apply",
            Self::Classification => "allowedClassifications is empty",
            Self::Schema => "no minimum version is enforced",
            Self::Budget => "no limit is enforced",
            Self::Risk => "allowedRiskLevels is empty",
            Self::Effect | Self::Scope | Self::Boundary | Self::Credential => "the environment is not known",
            Self::Approval => "the effect needs no approval",
            Self::Rules => "no rule is on",
        }
    }
}

words! {
    /// Why a request got its status.
    pub enum Code {
        /// Every stage passed.
        Allowed = "admission_allowed",
        /// Every stage passed, and the environment gate ran.
        EnvironmentAllowed = "environment_admission_allowed",
        /// The caller is not in `allowedPeers`.
        Identity = "IdentityNotAllowListed",
        /// Trust is below the lowest level listed.
        Trust = "TrustLevelTooLow",
        /// The intent is not in `allowedIntents`.
        Intent = "IntentNotAllowed",
        /// The intent is not in the caller's `mayRequest` or the target's `capabilities`.
        Capability = "CapabilityNotAllowed",
        /// The classification is above the highest listed.
        Classification = "ClassificationTooHigh",
        /// The version is below the target's minimum.
        Schema = "SchemaVersionMismatch",
        /// Tokens or seconds are above the target's limit.
        Budget = "BudgetLimitExceeded",
        /// The risk is not in `allowedRiskLevels`.
        Risk = "RiskLevelMismatch",
        /// The environment has no profile.
        UnknownEnvironment = "environment_unknown",
        /// The effect is not in `allowedEffects`.
        Effect = "effect_not_allowed_in_environment",
        /// The target scope is not in `targetScopes`.
        Scope = "target_scope_not_allowed_in_environment",
        /// The effect has no required boundary.
        NoBoundary = "boundary_policy_missing",
        /// The filesystem or network is not as required.
        Boundary = "boundary_not_satisfied",
        /// The credential is not in `credentialScopes`.
        Credential = "credential_scope_missing",
        /// The effect needs an approval and has none.
        ApprovalMissing = "approval_missing",
        /// The approval's time ran out.
        ApprovalExpired = "approval_expired",
        /// The approval was taken back.
        ApprovalRevoked = "approval_revoked",
        /// The approval has not been given yet.
        ApprovalPending = "approval_pending",
        /// The approval was refused.
        ApprovalRejected = "approval_rejected",
        /// The approval is not for this environment and effect.
        ApprovalScope = "approval_scope_mismatch",
        /// A rule fired. A decision carries the rule's id instead.
        Rule = "rule",
    }
}

impl Code {
    /// The statuses that void an approval, with their codes.
    pub(super) const VOID_APPROVALS: [(ApprovalStatus, Self); 4] = [
        (ApprovalStatus::Expired, Self::ApprovalExpired),
        (ApprovalStatus::Revoked, Self::ApprovalRevoked),
        (ApprovalStatus::Pending, Self::ApprovalPending),
        (ApprovalStatus::Rejected, Self::ApprovalRejected),
    ];

    /// The codes that any policy's decisions can carry.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().filter(|code| **code != Self::Rule).map(|code| code.text())
    }

    /// The stage that gives the code.
    #[inline]
    pub fn stage(self) -> Option<Stage> {
        Some(match self {
            Self::Allowed | Self::EnvironmentAllowed => return None,
            Self::Identity => Stage::Identity,
            Self::Trust => Stage::Trust,
            Self::Intent => Stage::Intent,
            Self::Capability => Stage::Capability,
            Self::Classification => Stage::Classification,
            Self::Schema => Stage::Schema,
            Self::Budget => Stage::Budget,
            Self::Risk => Stage::Risk,
            Self::UnknownEnvironment | Self::Effect => Stage::Effect,
            Self::Scope => Stage::Scope,
            Self::NoBoundary | Self::Boundary => Stage::Boundary,
            Self::Credential => Stage::Credential,
            Self::ApprovalMissing
            | Self::ApprovalExpired
            | Self::ApprovalRevoked
            | Self::ApprovalPending
            | Self::ApprovalRejected
            | Self::ApprovalScope => Stage::Approval,
            Self::Rule => Stage::Rules,
        })
    }

    /// What a gate's failure with this code does.
    #[inline]
    pub(super) fn action(self) -> Action {
        if self.stage() == Some(Stage::Approval) { Action::RequireApproval } else { Action::Block }
    }
}
