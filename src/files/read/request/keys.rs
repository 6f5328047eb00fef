//! The keys of a request, in the flat form and in the source models' documents.

use crate::engine::{AgentKey, Fact, Word, words};
use crate::files::read::value::Key;

words! {
    /// The keys that the source models use, beside the facts' own.
    pub enum ModelKey {
        /// A Hercules intent envelope. Its payload is measured and dropped.
        Envelope = "envelope",
        /// A task of the environment model.
        Task = "task",
        /// Its `subject` is the caller.
        CallerIdentity = "callerIdentity",
        /// Its `subject` is the caller.
        Identity = "identity",
        /// The target.
        TargetAgentId = "targetAgentId",
        /// The trust level.
        CallerTrustLevel = "callerTrustLevel",
        /// The classification.
        DataClassification = "dataClassification",
        /// The schema version.
        CallerSchemaVersion = "callerSchemaVersion",
        /// The schema version.
        RequestSchemaVersion = "requestSchemaVersion",
        /// The risk.
        RequestedRiskLevel = "requestedRiskLevel",
        /// The capabilities of the target's profile in place.
        TargetCapabilities = "targetCapabilities",
        /// The minimum version of the target's profile in place.
        TargetMinSchemaVersion = "targetMinSchemaVersion",
        /// The two limits of the target's profile in place.
        TargetResourceLimits = "targetResourceLimits",
    }
}

words! {
    pub enum EnvelopeKey {
        RequestId = "request_id",
        TraceId = "trace_id",
        Timestamp = "timestamp",
        Sender = "sender",
        Recipient = "recipient",
        Intent = "intent",
        Version = "version",
        Payload = "payload",
        Deadline = "deadline",
    }
}

words! {
    pub enum TaskKey { Id = "id", Effect = "effect", TargetScope = "targetScope", CredentialScope = "credentialScope" }
}

words! {
    pub enum IdentityKey { Subject = "subject" }
}

words! {
    pub enum ApprovalKey {
        /// Only an active approval counts.
        Status = "status",
        /// The environment it was given for.
        EnvironmentId = "environmentId",
        /// The effect it was given for.
        Effect = "effect",
        /// The ids of the rules it answers.
        Rules = "rules",
        /// Its own name, for audit.
        Id = "id",
    }
}

/// A key of either of two sets.
#[derive(Clone, Copy, PartialEq)]
pub enum Or<A, B> {
    First(A),
    Second(B),
}

impl<A: Word, B: Word> Key for Or<A, B> {
    #[inline]
    fn from_text(text: &str) -> Option<Self> {
        A::parse(text).map(Self::First).or_else(|| B::parse(text).map(Self::Second))
    }

    fn bit(self) -> u64 {
        match self {
            Self::First(key) => key.bit(),
            Self::Second(key) => key.bit() << A::ALL.len(),
        }
    }

    fn known() -> impl Iterator<Item = &'static str> {
        A::texts().chain(B::texts())
    }
}

pub type RequestKey = Or<Fact, ModelKey>;

words! {
    pub enum IdKey { Id = "id" }
}

words! {
    pub enum LimitKey {
        Capabilities = "capabilities",
        MinSchemaVersion = "minSchemaVersion",
        MaxTokens = "maxTokensPerRequest",
        MaxSeconds = "maxWallClockSecondsPerRequest",
    }
}

impl From<LimitKey> for AgentKey {
    fn from(key: LimitKey) -> Self {
        match key {
            LimitKey::Capabilities => Self::Capabilities,
            LimitKey::MinSchemaVersion => Self::MinSchemaVersion,
            LimitKey::MaxTokens => Self::MaxTokens,
            LimitKey::MaxSeconds => Self::MaxSeconds,
        }
    }
}
