//! The least and the most of each number in a group's requests.

use hashbrown::HashMap;

use crate::engine::{Attribute, Fact, Facts, Name, Number, Subject};
use crate::files::PolicyFile;

#[derive(Clone)]
pub struct Ranges {
    tokens: Option<(u64, u64)>,
    seconds: Option<(Number, Number)>,
    attributes: HashMap<Name, (Number, Number)>,
}

#[inline(always)]
fn widen<T: Ord + Copy>(range: Option<&mut (T, T)>, more: Option<(T, T)>) {
    if let (Some(range), Some((least, most))) = (range, more) {
        *range = (range.0.min(least), range.1.max(most));
    }
}

fn point<T: Copy>(value: T) -> (T, T) {
    (value, value)
}

fn number(attribute: &Attribute) -> Option<Number> {
    if let Attribute::Number(number) = attribute { Some(*number) } else { None }
}

impl Ranges {
    /// Those of one request. A number that has a part in a group's failures is in all its requests, so no others are kept.
    pub fn of(facts: Facts, policy: &PolicyFile) -> Self {
        let numbers = facts.extras.attributes.iter().filter_map(|(name, it)| Some((name, number(it)?)));
        let tested = numbers.filter(|(name, _)| policy.tests_attribute(name));
        Self {
            tokens: facts.tokens.map(point),
            seconds: facts.seconds.and_then(Number::from_f64).map(point),
            attributes: tested.map(|(name, number)| (name.clone(), point(number))).collect(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, facts: Facts) {
        widen(self.tokens.as_mut(), facts.tokens.map(point));
        widen(self.seconds.as_mut(), facts.seconds.and_then(Number::from_f64).map(point));
        if !self.attributes.is_empty() {
            for (name, attribute) in facts.extras.attributes.iter() {
                widen(self.attributes.get_mut(name), number(attribute).map(point));
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        widen(self.tokens.as_mut(), other.tokens);
        widen(self.seconds.as_mut(), other.seconds);
        other.attributes.iter().for_each(|(name, more)| widen(self.attributes.get_mut(name), Some(*more)));
    }

    /// That of a subject which has a part in the group's failures.
    pub fn get(&self, subject: &Subject) -> Option<(Number, Number)> {
        match subject {
            Subject::Fact(Fact::Tokens) => self.tokens.map(|(least, most)| (least.into(), most.into())),
            Subject::Fact(Fact::Seconds) => self.seconds,
            Subject::Fact(_) => None,
            Subject::Attribute(name) => self.attributes.get(name).copied(),
        }
    }
}
