//! What the stages hold against a request, and the verdict that the modes make of that.

use std::hash::{Hash, Hasher};

use super::first::First;
use super::marks::Marks;
use super::pipeline::in_force;
use super::{Answer, Code, Gate, Mode, Policy, Setting, Stage, Status, Verdict, Word};

/// They are the same whether a gate is in Enforce or in DryRun, so a change of mode puts no request to a stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Objections {
    pub(super) marks: Marks,
    /// For each gate. Its blocks come before its approvals, so its first failure is also its gravest.
    pub(super) firsts: [First; 2],
    pub fired: Option<Fired>,
}

/// The rules that object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fired {
    /// The place of the first of the gravest: each in its own mode, and all in one.
    pub(super) written: u32,
    pub(super) enforced: u32,
    /// They are so many that some may have been skipped.
    pub is_cut_short: bool,
}

/// These tell nearly all apart, and are quicker to hash than every field.
impl Hash for Objections {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let rules = self.fired.map_or(0, |it| it.written ^ it.enforced << 16);
        (self.marks, self.firsts[Gate::Environment.index()], rules).hash(state);
    }
}

impl Objections {
    /// Takes out the place of the agent whose profile gave the trust gate's first failure, and leaves 0.
    #[inline(always)]
    pub fn take_agent(&mut self) -> u32 {
        self.firsts[Gate::Trust.index()].take_agent()
    }

    /// The answer that they call for when they are enforced.
    pub fn enforced(&self, policy: &Policy) -> Answer {
        self.verdict(policy, Some(Mode::Enforce)).answer()
    }

    /// They are those of `policy`. With `as_if`, every gate and rule that is on runs in that mode.
    #[inline(always)]
    pub fn verdict(&self, policy: &Policy, as_if: Option<Mode>) -> Verdict {
        let mode_of = |gate: Gate| in_force(policy.gate(gate).filter(|_| self.marks.ran(gate))?.0, as_if);
        let modes = [Gate::Trust, Gate::Environment].map(mode_of);
        let mut verdict = Verdict {
            status: Status::Allowed,
            code: if self.marks.ran(Gate::Environment) { Code::EnvironmentAllowed } else { Code::Allowed },
            setting: None,
            dry_run: modes.contains(&Some(Mode::DryRun)),
            checked: self.marks.checked()
                | Stage::Rules.bit_if(policy.rules.gravest().is_some() && as_if != Some(Mode::Disabled)),
            failed: self.marks.failed() | Stage::Rules.bit_if(self.fired.is_some()),
        };
        // Among failures of one gravity the first stands.
        let mut weigh = |status: Status, code, setting| {
            if status > verdict.status {
                verdict = Verdict { status, code, setting: Some(setting), dry_run: status.is_dry_run(), ..verdict };
            }
        };
        for (failure, mode) in self.firsts.into_iter().zip(modes) {
            if let (Some((code, setting)), Some(mode)) = (failure.get(), mode) {
                weigh(Status::of(code.action(), mode), code, setting);
            }
        }
        if let Some(Fired { written, enforced, .. }) = self.fired {
            let at = if as_if.is_some() { enforced } else { written };
            let rule = &policy.rules[at as usize];
            weigh(Status::of(rule.then, as_if.unwrap_or(rule.mode)), Code::Rule, Setting::Rule(at));
        }
        verdict
    }
}
