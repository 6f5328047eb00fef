//! The part of a verdict that rows are counted and compared by.

use super::{Code, Policy, Setting, Status, Word};

/// A status and its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub status: Status,
    pub code: Code,
    /// The place of the rule that decided, and else 0.
    rule: u32,
}

impl Answer {
    #[inline(always)]
    pub(super) fn new(status: Status, code: Code, setting: Option<Setting>) -> Self {
        Self { status, code, rule: setting.and_then(Setting::rule).unwrap_or_default() }
    }

    /// The place of its code among [`Policy::codes`].
    #[inline]
    pub fn code_index(self) -> usize {
        self.code.index() + self.rule as usize
    }

    /// The code as a decision states it, under the policy that gave this answer. An invalid request has none.
    #[inline]
    pub fn code_text(self, policy: &Policy) -> &str {
        match self.code {
            _ if self.status == Status::Invalid => "",
            Code::Rule => policy.rules.get(self.rule as usize).map_or("", |rule| rule.id.as_str()),
            code => code.text(),
        }
    }
}
