//! What clauses can be filed under.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::Clauses;
use super::spans::Span;
use crate::engine::{Name, Subject, Test};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    /// The names and patterns that they list for a subject.
    Names(&'a Subject),
    /// The numbers or levels that they ask of a subject.
    Numbers(&'a Subject),
    /// An attribute that they need stated.
    Attributes,
}

impl<'a> Key<'a> {
    /// A test's key, and the names that it would be found by.
    fn of(test: &'a Test) -> Option<(Self, &'a [Name])> {
        let names = test.names().map(|names| (Self::Names(&test.subject), names.entries()));
        let numbers = || Span::of(test).map(|_| (Self::Numbers(&test.subject), &[][..]));
        names.or_else(numbers).or_else(|| Some((Self::Attributes, std::slice::from_ref(test.needed_attribute()?))))
    }

    /// The tests of a clause that it can be filed by.
    pub fn tests(self, clause: &'a [Test]) -> impl Iterator<Item = &'a Test> {
        clause.iter().filter(move |test| Self::of(test).is_some_and(|(key, _)| key == self))
    }

    pub fn takes(self, clause: &'a [Test]) -> bool {
        self.tests(clause).next().is_some()
    }

    /// Those of some clauses, from the one that tells them apart best.
    pub fn ranked(clauses: &Clauses<'a>) -> Vec<Self> {
        #[derive(Default)]
        struct Use<'a> {
            first: usize,
            tests: usize,
            names: HashSet<&'a Name>,
        }
        let mut uses = HashMap::new();
        for (first, (key, names)) in clauses.iter().flat_map(|(_, clause)| *clause).filter_map(Self::of).enumerate() {
            let own = uses.entry(key).or_insert(Use { first, ..Use::default() });
            own.tests += 1;
            own.names.extend(names);
        }
        let mut keys: Vec<_> = uses.into_iter().collect();
        // A limit leaves about half of all numbers in, as one name of two would.
        let ways = |key: &Key, own: &Use| if let Key::Numbers(_) = key { 2 } else { own.names.len() };
        keys.sort_by_key(|(key, own)| (Reverse((ways(key, own), own.tests)), own.first));
        keys.into_iter().map(|(key, _)| key).collect()
    }
}
