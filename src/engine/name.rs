//! Names, the lists that match them, and tables keyed by them.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use serde::{Serialize, Serializer};
use smol_str::SmolStr;

use super::pattern::{Pattern, Patterns};
use crate::text;

/// A name, hashed and case-folded once so that looking it up again is cheap.
#[derive(Clone)]
pub struct Name {
    text: SmolStr,
    hash: u64,
    folded: Option<Box<Name>>,
}

impl Name {
    /// Any text can be a name.
    pub fn new(text: &str) -> Self {
        let plain = |text: &str| Self { text: text.into(), hash: FixedState::default().hash_one(text), folded: None };
        let mut name = plain(text);
        if text.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii()) {
            let folded =
                if text.is_ascii() { text.to_ascii_lowercase() } else { caseless::default_case_fold_str(text) };
            name.folded = (folded != text).then(|| Box::new(plain(&folded)));
        }
        name
    }

    /// The name as written.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub(super) fn hashed(&self) -> u64 {
        self.hash
    }

    /// The name as it stands in a reason: in quotes if it has spaces, which would pass for the sentence's own.
    pub(crate) fn set_off(&self) -> String {
        if self.text.contains(char::is_whitespace) { format!("“{self}”") } else { self.to_string() }
    }

    /// The name after Unicode case folding.
    #[inline]
    pub fn folded(&self) -> &Name {
        self.folded.as_deref().unwrap_or(self)
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.text == other.text
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// Shows the name escaped and shortened, as it stands in a sentence.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::brief(&self.text))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// Names and patterns in the order written, indexed for matching.
#[derive(Clone, Debug, Default)]
pub struct NameList {
    entries: Vec<Name>,
    caseless: bool,
    /// The plain names as they are compared, with their places.
    exact: HashTable<(Name, u32)>,
    /// Longest first, then in the order written.
    patterns: Patterns,
}

impl NameList {
    /// A list that compares exactly or, if `caseless`, after case folding.
    pub fn new(entries: Vec<Name>, caseless: bool) -> Self {
        Self::index(entries, caseless, Pattern::parse)
    }

    fn index(entries: Vec<Name>, caseless: bool, pattern: fn(&str) -> Option<Pattern>) -> Self {
        let key = |at: u32| if caseless { entries[at as usize].folded() } else { &entries[at as usize] };
        let (mut exact, mut patterns) = (HashTable::with_capacity(entries.len()), Vec::new());
        for at in 0..entries.len() as u32 {
            match pattern(key(at).as_str()) {
                Some(pattern) => patterns.push((pattern, at)),
                None => {
                    let entry =
                        exact.entry(key(at).hash, |(name, _)| name == key(at), |(name, _): &(Name, _)| name.hash);
                    entry.or_insert_with(|| (key(at).clone(), at));
                }
            }
        }
        patterns.sort_by_cached_key(|&(_, at)| std::cmp::Reverse(key(at).as_str().chars().count()));
        Self { entries, caseless, exact, patterns: Patterns::new(patterns) }
    }

    /// The entries as written.
    pub fn entries(&self) -> &[Name] {
        &self.entries
    }

    /// The patterns with their places, in the order that they are tried.
    pub(crate) fn patterns(&self) -> &[(Pattern, u32)] {
        &self.patterns.all
    }

    /// Whether the list has no entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The place of the entry that is `name`, else of the longest pattern that matches it.
    #[inline(always)]
    pub fn position(&self, name: &Name) -> Option<u32> {
        let name = if self.caseless { name.folded() } else { name };
        // The common answers take so little code that it can stand in each stage.
        match self.exact.find(name.hash, |(known, _)| known.hash == name.hash) {
            Some((known, at)) if known.text == name.text => Some(*at),
            None if self.patterns.all.is_empty() => None,
            _ => self.search(name),
        }
    }

    #[inline(never)]
    fn search(&self, name: &Name) -> Option<u32> {
        let exact = self.exact.find(name.hash, |(known, _)| known == name);
        exact.map(|(_, at)| *at).or_else(|| self.patterns.find(name.as_str()))
    }

    /// The entry that matches `name`.
    #[inline]
    pub fn find(&self, name: &Name) -> Option<&Name> {
        self.position(name).map(|at| &self.entries[at as usize])
    }

    /// Whether the name is given and in the list.
    #[inline(always)]
    pub fn admits(&self, name: Option<&Name>) -> bool {
        name.is_some_and(|name| self.position(name).is_some())
    }
}

impl PartialEq for NameList {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for NameList {}

impl Hash for NameList {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries.hash(state);
    }
}

/// Shows the first few entries as `a, b or c`.
impl fmt::Display for NameList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::either(self.entries.iter().map(Name::set_off), 5))
    }
}

impl Serialize for NameList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.entries.serialize(serializer)
    }
}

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
        Self { keys: NameList::index(keys, false, |_| None), profiles }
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
        self.keys.entries.get(at as usize)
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

    /// Exchanges the profile at a place for another.
    pub(crate) fn swap(&mut self, at: u32, profile: &mut P) {
        self.profiles.get_mut(at as usize).into_iter().for_each(|own| std::mem::swap(own, profile));
    }

    /// Every profile with its place and key.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Name, &P)> {
        (0..).zip(&self.keys.entries).zip(&self.profiles).map(|((at, key), profile)| (at, key, profile))
    }
}

impl<P> Default for Profiles<P> {
    fn default() -> Self {
        Self::new(Vec::new())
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
        let [a, b, c] = ["a", "b", "c"].map(|text| Name { hash: 7, ..Name::new(text) });
        let list = NameList::new(vec![a.clone(), b.clone()], false);
        assert_eq!([a, b, c].map(|name| list.position(&name)), [Some(0), Some(1), None]);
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
