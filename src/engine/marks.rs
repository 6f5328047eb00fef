//! Which gates and stages ran for a request, and which failed.

use super::{Gate, Stage, Word};

/// A bit for each of the gates' stages that was checked, for each that failed, and for each gate that ran. Were they
/// three fields, reading them together straight after each write would stall the processor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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
    pub fn ran(self, gate: Gate) -> bool {
        self.0 >> (32 + gate.index()) & 1 != 0
    }
}
