//! The facts of a request and the values they take.

use super::{Name, Number, words};

words! {
    /// Something that a request can state.
    pub enum Fact {
        /// The request's own name, repeated in its decision.
        Id = "id",
        /// Ties the request to a distributed trace.
        TraceId = "traceId",
        /// When the request was made, in RFC 3339. Only shown and filtered.
        Time = "time",
        /// The agent that makes the call.
        Caller = "caller",
        /// The agent that is called.
        Target = "target",
        /// How far the caller is trusted.
        Trust = "trust",
        /// What the caller asks for.
        Intent = "intent",
        /// How sensitive the data is.
        Classification = "classification",
        /// The message format that the caller speaks.
        SchemaVersion = "schemaVersion",
        /// The size of the payload in tokens.
        Tokens = "tokens",
        /// How long the call may take.
        Seconds = "seconds",
        /// How risky the caller says the call is.
        Risk = "risk",
        /// What the task does to the world.
        Effect = "effect",
        /// What the task acts on.
        TargetScope = "targetScope",
        /// The credential that the task uses.
        CredentialScope = "credentialScope",
        /// Where the task runs.
        Environment = "environment",
        /// A sign-off that the request carries.
        Approval = "approval",
        /// Any other text, numbers and true/false, for rules to test.
        Attributes = "attributes",
    }
}

impl Fact {
    /// The facts whose value is a name, in the order that requests store them.
    pub const NAMED: [Self; 9] = [
        Self::Caller,
        Self::Target,
        Self::Intent,
        Self::SchemaVersion,
        Self::Risk,
        Self::Effect,
        Self::TargetScope,
        Self::CredentialScope,
        Self::Environment,
    ];

    /// The fact's place in [`Fact::NAMED`].
    #[inline]
    pub fn slot(self) -> Option<usize> {
        Self::NAMED.iter().position(|named| *named == self)
    }

    /// Whether the fact is compared after case folding.
    pub fn is_caseless(self) -> bool {
        matches!(self, Self::Intent | Self::Risk)
    }

    /// A name of this fact, as it is compared.
    #[inline(always)]
    pub(super) fn compared(self, name: &Name) -> &Name {
        if self.is_caseless() { name.folded() } else { name }
    }

    /// Whether a condition can test the fact.
    pub fn is_testable(self) -> bool {
        !matches!(self, Self::Id | Self::TraceId | Self::Time | Self::SchemaVersion | Self::Attributes)
    }
}

words! {
    /// How far a caller is trusted, lowest first.
    pub enum Trust {
        /// Nothing is known about the caller.
        Unverified = "Unverified",
        /// Known, and on probation.
        ProvisionallyTrusted = "ProvisionallyTrusted",
        /// Known and trusted.
        Trusted = "Trusted",
        /// Its identity has been proved.
        Verified = "Verified",
    }
}

words! {
    /// How sensitive data is, lowest first.
    pub enum Classification {
        /// Anyone may see it.
        Public = "Public",
        /// It stays inside the organisation.
        Internal = "Internal",
        /// Only those who need it may see it.
        Confidential = "Confidential",
        /// The most sensitive data.
        Restricted = "Restricted",
    }
}

words! {
    /// Where an approval stands. Only an active one counts.
    pub enum ApprovalStatus {
        /// Given and still valid.
        Active = "active",
        /// Given, but its time ran out.
        Expired = "expired",
        /// Given and taken back.
        Revoked = "revoked",
        /// Asked for and not yet answered.
        Pending = "pending",
        /// Refused.
        Rejected = "rejected",
    }
}

/// A fact or attribute as a condition sees it. A level is its rank, counted from zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A name or a text attribute.
    Text(&'a Name),
    /// A number or a level.
    Number(Number),
    /// True or false.
    Flag(bool),
}
