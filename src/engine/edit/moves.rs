//! Where an edit puts the entries of a policy's tables.

use hashbrown::HashMap;

use crate::engine::first::First;
use crate::engine::{Fired, Name, Policy, Setting};

pub struct Moves {
    agents: Places,
    environments: Places,
    boundaries: Places,
    rules: Places,
    /// Another rule may be the first to fire now.
    pub reorders_rules: bool,
}

/// For each entry's place before, its place now.
struct Places(Vec<Option<u32>>);

impl Moves {
    pub fn between(old: &Policy, new: &Policy) -> Self {
        let both = [old, new];
        let boundaries = both.map(|it| it.environment.iter().flat_map(|gate| gate.boundaries.keys().entries()));
        let rules = Places::between(both.map(|it| it.rules.iter().map(|rule| &rule.id)));
        Self {
            agents: Places::between(both.map(|it| it.agents.keys().entries().iter())),
            environments: Places::between(both.map(|it| it.environments.keys().entries().iter())),
            boundaries: Places::between(boundaries),
            reorders_rules: !rules.0.iter().flatten().is_sorted(),
            rules,
        }
    }

    pub fn are_none(&self) -> bool {
        let stay = |places: &Places| (0..).zip(&places.0).all(|(was, is)| *is == Some(was));
        [&self.agents, &self.environments, &self.boundaries, &self.rules].into_iter().all(stay)
    }

    #[inline(always)]
    pub fn agent(&self, at: u32) -> u32 {
        self.agents.of(at)
    }

    #[inline(always)]
    pub fn fired(&self, fired: Option<Fired>) -> Option<Fired> {
        fired.map(|was| Fired { written: self.rules.of(was.written), enforced: self.rules.of(was.enforced), ..was })
    }

    /// Any agent stays as it is.
    pub fn first(&self, first: First) -> First {
        match first.get() {
            Some((code, Setting::Environment(at, key))) => {
                First::new(code, Setting::Environment(self.environments.of(at), key))
            }
            Some((code, Setting::Boundary(at, side))) => {
                First::new(code, Setting::Boundary(self.boundaries.of(at), side))
            }
            _ => first,
        }
    }
}

impl Places {
    fn between<'n>([old, new]: [impl Iterator<Item = &'n Name>; 2]) -> Self {
        let new: HashMap<_, _> = new.zip(0..).collect();
        Self(old.map(|key| new.get(key).copied()).collect())
    }

    /// An entry that has gone has 0, but the edit reaches all its requests.
    #[inline(always)]
    fn of(&self, at: u32) -> u32 {
        self.0.get(at as usize).copied().flatten().unwrap_or_default()
    }
}
