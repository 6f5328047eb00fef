//! What the stages hold against a request, and the verdict that the modes make of that.

use std::hash::{Hash, Hasher};

use super::first::First;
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

/// A bit for each of the gates' stages that was checked, for each that failed, and for each gate that ran. Were they
/// three fields, reading them together straight after each write would stall the processor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks(u64);

impl Marks {
    #[inline(always)]
    pub fn check(&mut self, stages: u16) {
        self.0 |= u64::from(stages);
    }

    #[inline(always)]
    pub fn fail(&mut self, stage: Stage) {
        self.0 |= u64::from(stage.bit()) << 16;
    }

    #[inline(always)]
    pub fn run(&mut self, gate: Gate) {
        self.0 |= 1 << (32 + gate.index());
    }

    #[inline(always)]
    pub fn checked(self) -> u16 {
        self.0 as u16
    }

    #[inline(always)]
    pub fn failed(self) -> u16 {
        (self.0 >> 16) as u16
    }

    /// The bits of their stages.
    #[inline(always)]
    pub fn of_gates_that_ran(self) -> u16 {
        Gate::ALL.iter().map(|gate| if self.ran(*gate) { gate.stages() } else { 0 }).sum()
    }

    #[inline(always)]
    fn ran(self, gate: Gate) -> bool {
        self.0 >> (32 + gate.index()) & 1 != 0
    }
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

/// Two words tell nearly all apart, and are quicker to hash than each field in turn.
impl Hash for Objections {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let rules = self.fired.map_or(0, |it| it.written ^ it.enforced << 16);
        state.write_u64(u64::from(rules) << 32 ^ self.marks.0);
        self.firsts[Gate::Environment.index()].hash(state);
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
