//! The few kinds of demand that every stage is built from.

use super::{
    Action, ApprovalStatus, Case, Classification, Code, Condition, Fact, Name, NameList, Number, Rule, Setting, Side,
    Trust, Truth, version,
};

/// Something a request must meet, and what happens if it does not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check<'a> {
    pub need: Need<'a>,
    pub code: Code,
    pub setting: Setting,
}

/// A yes-or-no question about a request whose gaps have been filled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Need<'a> {
    Missing(Fact),
    /// Never met: the request left out this fact, and with it some profile's limit.
    Naming(Fact),
    Listed(Fact, &'a NameList),
    TrustAtLeast(Trust),
    ClassificationAtMost(Classification),
    VersionAtLeast(&'a Name),
    TokensAtMost(u64),
    /// The one limit that a missing fact meets.
    SecondsAtMost(Number),
    KnownEnvironment,
    KnownBoundary,
    Boundary {
        side: Side,
        found: Option<&'a Name>,
        required: &'a NameList,
    },
    Approval,
    ApprovalNot(ApprovalStatus),
    ApprovalInScope,
    /// The condition is not no.
    Possibly(&'a Condition),
    /// The rule does not fire, or the request's approval answers it.
    Spared(&'a Rule),
}

impl Need<'_> {
    // Inlined so that each stage compiles to its own test and not to this match.
    #[inline(always)]
    pub fn holds(&self, case: &Case) -> bool {
        let facts = &case.facts;
        match *self {
            Self::Missing(fact) => facts.name(fact).is_none(),
            Self::Naming(_) => false,
            Self::Listed(fact, list) => list.admits(facts.name(fact)),
            Self::TrustAtLeast(floor) => facts.trust.is_some_and(|level| level >= floor),
            Self::ClassificationAtMost(ceiling) => facts.classification.is_some_and(|level| level <= ceiling),
            Self::VersionAtLeast(minimum) => {
                facts.name(Fact::SchemaVersion).is_some_and(|seen| version::meets(seen.as_str(), minimum.as_str()))
            }
            Self::TokensAtMost(limit) => facts.tokens.is_some_and(|tokens| tokens <= limit),
            Self::SecondsAtMost(limit) => facts.seconds.is_none_or(|seconds| seconds <= limit.as_f64()),
            Self::KnownEnvironment => case.environment_is_known,
            Self::KnownBoundary => case.boundary.is_some(),
            Self::Boundary { found, required, .. } => required.admits(found),
            Self::Approval => facts.extras.approval.is_some(),
            Self::ApprovalNot(status) => facts.extras.approval.as_ref().is_none_or(|given| given.status != status),
            Self::ApprovalInScope => facts.approval_is_in_scope(),
            Self::Possibly(condition) => condition.reaches(Truth::Unknown, facts),
            Self::Spared(rule) => {
                rule.when.as_ref().is_some_and(|when| !when.reaches(Truth::Unknown, facts))
                    || rule.unless.as_ref().is_some_and(|unless| unless.reaches(Truth::Yes, facts))
                    || (rule.then == Action::RequireApproval && facts.approved_rules().contains(&rule.id))
            }
        }
    }

    /// The fact whose value it holds against a list or a limit.
    #[inline(always)]
    pub fn fact(&self) -> Option<Fact> {
        Some(match *self {
            Self::Missing(fact) | Self::Naming(fact) | Self::Listed(fact, _) => fact,
            Self::TrustAtLeast(_) => Fact::Trust,
            Self::ClassificationAtMost(_) => Fact::Classification,
            Self::VersionAtLeast(_) => Fact::SchemaVersion,
            Self::TokensAtMost(_) => Fact::Tokens,
            Self::SecondsAtMost(_) => Fact::Seconds,
            Self::KnownEnvironment => Fact::Environment,
            Self::KnownBoundary => Fact::Effect,
            Self::Boundary { .. }
            | Self::Approval
            | Self::ApprovalNot(_)
            | Self::ApprovalInScope
            | Self::Possibly(_)
            | Self::Spared(_) => return None,
        })
    }
}

impl Check<'_> {
    #[inline(always)]
    pub fn action(&self) -> Action {
        if let Need::Spared(rule) = self.need { rule.then } else { self.code.action() }
    }
}
