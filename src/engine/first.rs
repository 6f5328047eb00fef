//! A gate's first failure, in one word. One is compared for each row, and an enum would take a branch for each field.

use super::{AgentKey, Code, EnvironmentGateKey, EnvironmentKey, Setting, Side, TrustKey, Word};

/// From the lowest byte: the kind of setting, or 0 for no failure; its key; the code. Its place is the upper half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct First(u64);

const AGENT: u8 = 1;

impl First {
    #[inline(always)]
    pub fn new(code: Code, setting: Setting) -> Self {
        let (kind, key, place) = match setting {
            Setting::Agent(at, key) => (AGENT, key.index(), at),
            Setting::Trust(key) => (2, key.index(), 0),
            Setting::EnvironmentGate(key) => (3, key.index(), 0),
            Setting::Boundary(at, side) => (4, side.index(), at),
            Setting::Environments => (5, 0, 0),
            Setting::Environment(at, key) => (6, key.index(), at),
            Setting::Rule(at) => (7, 0, at),
            Setting::InPlace => (8, 0, 0),
        };
        Self(u64::from(place) << 32 | u64::from(u32::from_le_bytes([kind, key as u8, code as u8, 0])))
    }

    #[inline(always)]
    pub fn get(self) -> Option<(Code, Setting)> {
        let ([kind, key, code, ..], at) = (self.0.to_le_bytes(), (self.0 >> 32) as u32);
        let key = usize::from(key);
        let setting = match kind {
            AGENT => Setting::Agent(at, AgentKey::ALL[key]),
            2 => Setting::Trust(TrustKey::ALL[key]),
            3 => Setting::EnvironmentGate(EnvironmentGateKey::ALL[key]),
            4 => Setting::Boundary(at, Side::ALL[key]),
            5 => Setting::Environments,
            6 => Setting::Environment(at, EnvironmentKey::ALL[key]),
            7 => Setting::Rule(at),
            8 => Setting::InPlace,
            _ => return None,
        };
        Some((Code::ALL[usize::from(code)], setting))
    }

    /// This, unless it is no failure.
    #[inline(always)]
    pub fn or(self, next: Self) -> Self {
        if self == Self::default() { next } else { self }
    }

    /// Takes out the place of the agent whose profile it is from, and leaves 0.
    #[inline(always)]
    pub fn take_agent(&mut self) -> u32 {
        let agent = if self.0 as u8 == AGENT { self.0 >> 32 } else { 0 };
        self.0 ^= agent << 32;
        agent as u32
    }
}
