//! Deciding one request.

use super::evaluator::evaluate;
use super::{Answer, Case, Code, Facts, Mode, Outcome, Policy, Setting, Side, Stage, Status, Word};

/// A decision without its words: 16 bytes, and no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    /// Whether the request gets in.
    pub status: Status,
    /// Why. See [`Verdict::code_text`] for a rule's id.
    pub code: Code,
    /// The part of the policy that decided, unless the request is allowed.
    pub setting: Option<Setting>,
    /// The status is a `would_` one, or it is `allowed` and a gate ran in DryRun.
    pub dry_run: bool,
    /// A bit for each stage that ran, and for each that failed.
    pub(super) checked: u16,
    pub(super) failed: u16,
}

impl Verdict {
    /// The verdict on a request that could not be read.
    pub const INVALID: Self =
        Self { status: Status::Invalid, code: Code::Allowed, setting: None, dry_run: false, checked: 0, failed: 0 };

    /// The stage that decided.
    pub fn stage(&self) -> Option<Stage> {
        self.code.stage()
    }

    /// How a stage ended.
    pub fn outcome(&self, stage: Stage) -> Outcome {
        match (self.checked >> stage.index() & 1, self.failed >> stage.index() & 1) {
            (0, _) => Outcome::Off,
            (_, 0) => Outcome::Pass,
            _ => Outcome::Fail,
        }
    }

    /// The side of the boundary that was not satisfied.
    pub fn boundary(&self) -> Option<Side> {
        if let Some(Setting::Boundary(_, side)) = self.setting { Some(side) } else { None }
    }

    #[inline(always)]
    pub(crate) fn answer(&self) -> Answer {
        Answer::new(self.status, self.code, self.setting)
    }

    /// The code as a decision states it, under the policy that gave this verdict. An invalid request has none.
    pub fn code_text<'a>(&self, policy: &'a Policy) -> &'a str {
        self.answer().code_text(policy)
    }
}

impl Policy {
    /// Decides a request. With `as_if`, every gate and rule that is on runs in that mode.
    pub fn judge(&self, facts: Facts, as_if: Option<Mode>) -> Verdict {
        evaluate(self, &Case::new(self, facts), as_if, Stage::EVERY, 1, |_, _| {}).verdict(self, as_if)
    }
}
