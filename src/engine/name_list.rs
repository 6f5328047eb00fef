//! Lists of names and patterns.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use hashbrown::hash_table::Entry;
use hashbrown::{HashSet, HashTable};
use serde::{Serialize, Serializer};

use super::Name;
use super::pattern::{Pattern, Patterns};
use crate::text;

/// Names and patterns in the order written, indexed for matching. Copies share the index.
#[derive(Clone, Debug, Default)]
pub struct NameList {
    index: Arc<Index>,
    caseless: bool,
    /// The place of an entry that matches nothing in this copy.
    dropped: Option<u32>,
}

#[derive(Debug, Default)]
struct Index {
    /// The plain names as they are compared, each with its first place.
    exact: HashTable<(Name, u32)>,
    /// Longest first, then in the order written.
    patterns: Patterns,
    entries: Vec<Name>,
    /// The first places of the plain names that stand twice.
    repeated: HashSet<u32>,
    /// As reasons show it.
    shown: OnceLock<String>,
}

impl NameList {
    /// A list that compares exactly or, if `caseless`, after case folding.
    pub fn new(entries: Vec<Name>, caseless: bool) -> Self {
        Self::index(entries, caseless, Pattern::parse)
    }

    /// A list in which a star is only a star.
    pub(super) fn plain(entries: Vec<Name>) -> Self {
        Self::index(entries, false, |_| None)
    }

    fn index(entries: Vec<Name>, caseless: bool, pattern: fn(&str) -> Option<Pattern>) -> Self {
        let key = |at: u32| if caseless { entries[at as usize].folded() } else { &entries[at as usize] };
        let mut exact = HashTable::<(Name, u32)>::with_capacity(entries.len());
        let (mut patterns, mut repeated) = (Vec::new(), HashSet::new());
        for (at, name) in (0..entries.len() as u32).map(|at| (at, key(at))) {
            match pattern(name.as_str()) {
                Some(pattern) => patterns.push((pattern, at)),
                None => match exact.entry(name.hashed(), |(known, _)| known == name, |(known, _)| known.hashed()) {
                    Entry::Occupied(first) => _ = repeated.insert(first.get().1),
                    Entry::Vacant(new) => _ = new.insert((name.clone(), at)),
                },
            }
        }
        patterns.sort_by_cached_key(|&(_, at)| std::cmp::Reverse(key(at).as_str().chars().count()));
        let index = Index { exact, patterns: Patterns::new(patterns), entries, repeated, shown: OnceLock::new() };
        Self { index: index.into(), caseless, dropped: None }
    }

    /// Matches as if the list lacked one entry, which [`NameList::entries`] still shows. Nothing is indexed again.
    pub(crate) fn without(&self, at: u32) -> Self {
        match self.entries() {
            [_] => Self::new(Vec::new(), self.caseless),
            _ => Self { dropped: (!self.index.repeated.contains(&at)).then_some(at), ..self.clone() },
        }
    }

    /// The entries as written.
    pub fn entries(&self) -> &[Name] {
        &self.index.entries
    }

    /// The entries that are not patterns, with their places.
    pub(crate) fn names(&self) -> impl Iterator<Item = (u32, &Name)> {
        let is_plain = |name: &Name| !self.has_patterns() || Pattern::parse(name.as_str()).is_none();
        (0..).zip(self.entries()).filter(move |(at, name)| Some(*at) != self.dropped && is_plain(name))
    }

    /// The patterns with their places, in the order that they are tried.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &(Pattern, u32)> {
        self.index.patterns.all.iter().filter(|(_, at)| Some(*at) != self.dropped)
    }

    #[inline]
    pub(crate) fn has_patterns(&self) -> bool {
        !self.index.patterns.all.is_empty()
    }

    /// Whether the list has no entry.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// The place of the entry that is `name`, else of the longest pattern that matches it.
    #[inline(always)]
    pub fn position(&self, name: &Name) -> Option<u32> {
        let name = self.compared(name);
        // The common answers take so little code that it can stand in each stage.
        match self.index.exact.find(name.hashed(), |(known, _)| known.hashed() == name.hashed()) {
            Some((known, at)) if known == name && self.dropped.is_none() => Some(*at),
            None if !self.has_patterns() => None,
            _ => self.search(name),
        }
    }

    #[inline(always)]
    fn compared<'n>(&self, name: &'n Name) -> &'n Name {
        if self.caseless { name.folded() } else { name }
    }

    /// The place of the plain entry that is `name`, as it is compared.
    #[inline]
    fn exact(&self, name: &Name) -> Option<u32> {
        self.index
            .exact
            .find(name.hashed(), |(known, at)| known == name && Some(*at) != self.dropped)
            .map(|(_, at)| *at)
    }

    #[inline(never)]
    fn search(&self, name: &Name) -> Option<u32> {
        self.exact(name).or_else(|| self.index.patterns.find(name.as_str(), |at| Some(at) != self.dropped))
    }

    /// Visits the places of all the entries that match `name`, some perhaps twice.
    #[inline]
    pub(super) fn each_match(&self, name: &Name, mut visit: impl FnMut(u32)) {
        let name = self.compared(name);
        self.exact(name).into_iter().for_each(&mut visit);
        self.index.patterns.each(name.as_str(), visit);
    }

    /// The entry that matches `name`.
    #[inline]
    pub fn find(&self, name: &Name) -> Option<&Name> {
        self.position(name).map(|at| &self.entries()[at as usize])
    }

    #[inline]
    pub(super) fn shown(&self) -> &str {
        self.index.shown.get_or_init(|| text::either(self.entries().iter().map(Name::set_off), 5))
    }

    /// Whether the name is given and in the list.
    #[inline(always)]
    pub fn admits(&self, name: Option<&Name>) -> bool {
        name.is_some_and(|name| self.position(name).is_some())
    }
}

impl PartialEq for NameList {
    fn eq(&self, other: &Self) -> bool {
        self.dropped == other.dropped && (Arc::ptr_eq(&self.index, &other.index) || self.entries() == other.entries())
    }
}

impl Eq for NameList {}

impl Hash for NameList {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries().hash(state);
    }
}

/// Shows the first few entries as `a, b or c`.
impl fmt::Display for NameList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.shown())
    }
}

impl Serialize for NameList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.entries().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(entries: &[&str], caseless: bool, name: &str) -> Option<u32> {
        NameList::new(entries.iter().map(|entry| Name::new(entry)).collect(), caseless).position(&Name::new(name))
    }

    #[test]
    fn the_exact_name_wins_then_the_longest_pattern_then_the_first_written() {
        let entries = ["*", "*-1", "ci*", "ci-1*", "ci-1"];
        assert_eq!(["ci-1", "ci-12", "cid-1", "x"].map(|name| find(&entries, false, name)), [4, 3, 1, 0].map(Some));
    }

    #[test]
    fn names_with_one_hash_are_still_different() {
        let [a, b, c] = ["a", "b", "c"].map(|text| Name::new(text).with_hash(7));
        let list = NameList::new(vec![a.clone(), b.clone()], false);
        assert_eq!([a, b, c].map(|name| list.position(&name)), [Some(0), Some(1), None]);
    }

    #[test]
    fn dropping_an_entry_matches_as_a_list_that_never_had_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let names = ["a", "A", "ab", "ba", "b", "a*", "*a", "*b*", "ab*", "*ab", "bb*"].map(Name::new);
        for length in (1..60).chain([2, 3, 4].repeat(30)) {
            let entries: Vec<_> = (0..length).map(|_| random.choice(&names).unwrap().clone()).collect();
            let list = NameList::new(entries.clone(), length % 2 == 0);
            for at in 0..length {
                let rebuilt = NameList::new([&entries[..at], &entries[at + 1..]].concat(), length % 2 == 0);
                let admitted = |list: NameList| names.each_ref().map(|name| list.admits(Some(name)));
                assert_eq!(admitted(list.without(at as u32)), admitted(rebuilt), "{at} of {entries:?}");
            }
        }
    }

    #[test]
    fn folding_is_unicode_and_only_where_asked() {
        assert_eq!(find(&["STRASSE-*"], true, "Straße-1"), Some(0));
        assert_eq!(find(&["обзор"], true, "ОБЗОР"), Some(0));
        assert_eq!(find(&["deploy"], false, "Deploy"), None);
    }

    #[test]
    fn a_star_may_stand_only_at_the_ends() {
        assert_eq!(["*", "**", "*a*", "a*b", "***"].map(Pattern::is_well_formed), [true, true, true, false, false]);
    }
}
