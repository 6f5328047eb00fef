//! The least and the most of each number in a group's requests.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::engine::{Attribute, Cause, Fact, Facts, Name, Number, Seen, Subject};
use crate::files::PolicyFile;
use crate::table::Row;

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
    /// Those of one row. Of its attributes, only those that have a part in what it is `failing` are kept.
    pub fn of(row: &Row, failing: &Arc<PolicyFile>) -> Self {
        let (facts, mut attributes) = (row.facts(), HashMap::new());
        if facts.extras.attributes.iter().any(|(_, attribute)| number(attribute).is_some()) {
            let known = Arc::ptr_eq(failing, &row.lens().policy).then(|| row.verdict());
            failing.policy.causes(facts, row.enforced(), known.as_ref(), |cause| {
                if let Cause::Fact(Subject::Attribute(name), Seen::Number(number, _)) = cause {
                    attributes.insert(name.clone(), point(number));
                }
            });
        }
        Self {
            tokens: facts.tokens.map(point),
            seconds: facts.seconds.and_then(Number::from_f64).map(point),
            attributes,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, facts: Facts) {
        widen(self.tokens.as_mut(), facts.tokens.map(point));
        widen(self.seconds.as_mut(), facts.seconds.and_then(Number::from_f64).map(point));
        if !self.attributes.is_empty() {
            for (name, range) in &mut self.attributes {
                widen(Some(range), facts.attribute(name).and_then(number).map(point));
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
