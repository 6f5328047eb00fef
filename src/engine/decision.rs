//! A decision as callers receive it.

use serde::Serialize;

use super::{Action, Mode, Policy, Request, Side, Stage, words};

words! {
    /// What happens to a request, mildest first. The gravest finding decides.
    pub enum Status {
        /// Nothing objects.
        Allowed = "allowed",
        /// Admitted, but enforcing would ask for an approval.
        WouldRequireApproval = "would_require_approval",
        /// Admitted, but enforcing would block it.
        WouldBlock = "would_block",
        /// Refused until it brings the right approval.
        RequiresApproval = "requires_approval",
        /// Refused.
        Blocked = "blocked",
        /// Refused because it could not be read.
        Invalid = "invalid",
    }
}

impl Status {
    /// The status that a failure calls for.
    #[inline]
    pub(crate) fn of(action: Action, mode: Mode) -> Self {
        match (action, mode == Mode::DryRun) {
            (Action::Block, false) => Self::Blocked,
            (Action::RequireApproval, false) => Self::RequiresApproval,
            (Action::Block, true) => Self::WouldBlock,
            (Action::RequireApproval, true) => Self::WouldRequireApproval,
        }
    }

    /// Whether the request gets in.
    pub fn admitted(self) -> bool {
        self <= Self::WouldBlock
    }

    /// The status that the same finding gives when it is enforced.
    #[must_use]
    pub fn enforced(self) -> Self {
        match self {
            Self::WouldBlock => Self::Blocked,
            Self::WouldRequireApproval => Self::RequiresApproval,
            other => other,
        }
    }

    /// Whether the request gets in only because of DryRun.
    pub fn is_dry_run(self) -> bool {
        matches!(self, Self::WouldBlock | Self::WouldRequireApproval)
    }
}

/// The answer to a request. It serializes to the JSON that `gatelab eval` prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    /// What happens to the request.
    pub status: Status,
    /// Whether it gets in.
    pub admitted: bool,
    /// A built-in code or a rule's id. An invalid request has none.
    pub code: Option<String>,
    /// The stage that decided, unless the request is allowed.
    pub stage: Option<Stage>,
    /// The side at fault, with `boundary_not_satisfied`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Side>,
    /// The value seen and the value needed, in one line.
    pub reason: String,
    /// See [`Verdict::dry_run`](super::Verdict::dry_run).
    pub dry_run: bool,
    /// The request's `id`.
    pub task_id: Option<String>,
    /// The line of a request that could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl Decision {
    /// The refusal of a request that could not be read.
    pub fn invalid(reason: String, line: Option<u64>) -> Self {
        let (code, stage, boundary, task_id) = (None, None, None, None);
        Self { status: Status::Invalid, admitted: false, code, stage, boundary, reason, dry_run: false, task_id, line }
    }
}

impl Policy {
    /// Decides a request and says why.
    pub fn decide(&self, request: &Request) -> Decision {
        self.explain(request.facts(), None).decision(request.id.as_deref())
    }
}
