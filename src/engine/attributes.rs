//! A request's own facts, beyond those that the stages know.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use hashbrown::HashTable;
use serde::{Serialize, Serializer};

use super::{Name, Number, Value};

/// Up to so many attributes are quicker compared in turn than looked up.
const FEW: usize = 32;

/// An attribute's value, typed as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Attribute {
    /// Text, which a reason never repeats.
    Text(Name),
    /// A number.
    Number(Number),
    /// True or false.
    Flag(bool),
}

/// Attributes by name, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    entries: Vec<(Name, Attribute)>,
    /// Only for more than a few.
    places: Option<Box<HashTable<usize>>>,
}

impl Attributes {
    /// No attributes.
    pub const NONE: Self = Self { entries: Vec::new(), places: None };

    #[inline]
    fn position(&self, name: &Name) -> Option<usize> {
        match &self.places {
            None => self.entries.iter().position(|(key, _)| key == name),
            Some(places) => places.find(name.hashed(), |at| self.entries[*at].0 == *name).copied(),
        }
    }

    /// Indexes the entries that are not yet, if there are more than a few.
    fn index(&mut self) {
        if self.entries.len() > FEW {
            let places = self.places.get_or_insert_with(|| HashTable::with_capacity(self.entries.len()).into());
            let hash = |at: &usize| self.entries[*at].0.hashed();
            (places.len()..self.entries.len()).for_each(|at| _ = places.insert_unique(hash(&at), at, hash));
        }
    }

    /// The value of one.
    #[inline]
    pub fn get(&self, name: &Name) -> Option<&Attribute> {
        self.position(name).map(|at| &self.entries[at].1)
    }

    /// Adds one, or replaces its value.
    pub fn insert(&mut self, name: Name, value: Attribute) {
        match self.position(&name) {
            Some(at) => self.entries[at].1 = value,
            None => self.entries.push((name, value)),
        }
        self.index();
    }

    /// Keeps those whose names pass.
    pub fn retain(&mut self, mut keep: impl FnMut(&Name) -> bool) {
        self.entries.retain(|(name, _)| keep(name));
        self.places = None;
        self.index();
    }
}

impl Deref for Attributes {
    type Target = [(Name, Attribute)];

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl Extend<(Name, Attribute)> for Attributes {
    fn extend<I: IntoIterator<Item = (Name, Attribute)>>(&mut self, more: I) {
        more.into_iter().for_each(|(name, value)| self.insert(name, value));
    }
}

impl PartialEq for Attributes {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for Attributes {}

impl Hash for Attributes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries.hash(state);
    }
}

impl Serialize for Attributes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, value)| (name, value)))
    }
}

impl Attribute {
    /// The attribute as a condition sees it.
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(text),
            Self::Number(number) => Value::Number(*number),
            Self::Flag(flag) => Value::Flag(*flag),
        }
    }
}

impl From<Value<'_>> for Attribute {
    fn from(value: Value) -> Self {
        match value {
            Value::Text(text) => Self::Text(text.clone()),
            Value::Number(number) => Self::Number(number),
            Value::Flag(flag) => Self::Flag(flag),
        }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text.as_str()),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_are_found_as_few_are() {
        let (name, value) = (|n| Name::new(&format!("k{n}")), |n: u64| Attribute::Number(n.into()));
        for count in [3, FEW as u64 + 1, 200] {
            let mut all = Attributes::default();
            all.extend((0..count).chain(0..count).zip(0..).map(|(n, at)| (name(n), value(at))));
            all.retain(|known| *known != name(1));
            assert_eq!(all.len() as u64, count - 1);
            for n in 0..=count {
                assert_eq!(all.get(&name(n)), (n != 1 && n < count).then(|| value(count + n)).as_ref());
            }
        }
    }
}
