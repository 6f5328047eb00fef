//! What one fact or attribute is compared with, and the domain that tells all of that apart.

use super::circuit::Circuit;
use super::classes;
use super::domain::Domain;
use crate::engine::{Attribute, Fact, Name, NameList, Number, Subject};

#[derive(Default)]
pub struct Compared<'a> {
    pub lists: Vec<&'a NameList>,
    /// The keys of the tables that it selects from. Each needs a class of its own.
    pub tables: Vec<&'a NameList>,
    /// The numbers of profiles, and those of conditions, which may be too many to copy for a subject that is pinned.
    pub limits: Vec<Number>,
    pub tested: Vec<&'a [Number]>,
    /// A list whose names need no class each, since only the other lists tell them apart.
    long: Option<&'a NameList>,
}

impl Compared<'_> {
    /// Sets the longest list apart, unless a pattern in another might match some of its names and not the rest.
    pub fn abridged(mut self) -> Self {
        let lists = self.lists.iter().copied().filter(|list| !self.tables.contains(list));
        let longest = lists.max_by_key(|list| list.entries().len());
        let others: Vec<_> = self.lists.iter().copied().filter(|list| Some(*list) != longest).collect();
        let mut patterns = others.iter().chain(&self.tables).flat_map(|list| list.patterns());
        if patterns.all(|(pattern, _)| pattern.core.is_empty()) {
            (self.lists, self.long) = (others, longest);
        }
        self
    }

    pub fn domain(self, circuit: &Circuit, subject: &Subject, versions: &[Name]) -> Domain {
        let limits = [self.limits, self.tested.concat()].concat();
        let numbers =
            |exists: fn(Number) -> bool| classes::numbers(limits.clone(), exists).into_iter().map(Attribute::Number);
        let open = |values, caseless, plain: &str| {
            Domain::open(circuit, values, &[&self.lists[..], &self.tables].concat(), self.long, caseless, plain)
        };
        match (subject, subject.levels()) {
            (_, Some(levels)) => {
                Domain::closed(circuit, (0..levels.len() as u64).map(|rank| Attribute::Number(rank.into())))
            }
            (Subject::Fact(Fact::SchemaVersion), _) => {
                Domain::closed(circuit, versions.iter().cloned().map(Attribute::Text))
            }
            (Subject::Fact(Fact::Tokens), _) => Domain::closed(circuit, numbers(|number| count(number).is_some())),
            (Subject::Fact(Fact::Seconds), _) => {
                Domain::closed(circuit, numbers(|number| Number::from_f64(number.as_f64()) == Some(number)))
            }
            (Subject::Fact(fact), _) if fact.slot().is_some() => {
                open(Vec::new(), fact.is_caseless(), &format!("other-{fact}"))
            }
            (Subject::Fact(_), _) => Domain::closed(circuit, []),
            // An attribute can be of any type, whatever it is tested as.
            (Subject::Attribute(_), _) => {
                let values = numbers(|_| true).filter(|_| !limits.is_empty());
                open(values.chain([false, true].map(Attribute::Flag)).collect(), false, "other")
            }
        }
    }
}

/// A number of tokens.
pub fn count(number: Number) -> Option<u64> {
    number.as_whole()?.try_into().ok()
}
