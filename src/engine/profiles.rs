//! Tables keyed by names or patterns.

use super::{Name, NameList};

/// Profiles by name, in the order written.
#[derive(Clone, Debug, PartialEq)]
pub struct Profiles<P> {
    keys: NameList,
    profiles: Vec<P>,
}

impl<P> Profiles<P> {
    /// A table whose keys are plain names.
    pub fn new(entries: Vec<(Name, P)>) -> Self {
        let (keys, profiles) = entries.into_iter().unzip();
        Self { keys: NameList::plain(keys), profiles }
    }

    /// A table whose keys may be patterns.
    pub fn with_patterns(entries: Vec<(Name, P)>) -> Self {
        let (keys, profiles) = entries.into_iter().unzip();
        Self { keys: NameList::new(keys, false), profiles }
    }

    /// The keys, in order.
    pub fn keys(&self) -> &NameList {
        &self.keys
    }

    /// The key at a place in the table.
    pub fn key(&self, at: u32) -> Option<&Name> {
        self.keys.entries().get(at as usize)
    }

    /// The key and the profile at a place in the table.
    pub fn at(&self, at: u32) -> Option<(&Name, &P)> {
        self.key(at).zip(self.profiles.get(at as usize))
    }

    /// The profile for a name, with its place in the table.
    #[inline(always)]
    pub fn get(&self, name: Option<&Name>) -> Option<(u32, &P)> {
        self.keys.position(name?).map(|at| (at, &self.profiles[at as usize]))
    }

    /// The places of the keys that a list admits, in order. The keys are plain names, and the list heeds case.
    pub(crate) fn admitted_by(&self, list: &NameList) -> Vec<u32> {
        let mut places: Vec<_> = match list.has_patterns() || list.entries().len() > self.profiles.len() {
            true => self.iter().filter(|(_, key, _)| list.admits(Some(key))).map(|(at, ..)| at).collect(),
            false => list.names().filter_map(|(_, name)| self.keys.position(name)).collect(),
        };
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Exchanges the profile at a place for another.
    pub(crate) fn swap(&mut self, at: u32, profile: &mut P) {
        self.profiles.get_mut(at as usize).into_iter().for_each(|own| std::mem::swap(own, profile));
    }

    /// Every profile with its place and key.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Name, &P)> {
        (0..).zip(self.keys.entries()).zip(&self.profiles).map(|((at, key), profile)| (at, key, profile))
    }
}

impl<P> Default for Profiles<P> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}
