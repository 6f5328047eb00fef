//! Reading `when` and `unless`.

use hashbrown::{HashMap, HashSet};

use crate::engine::{
    Attribute, Bound, Classification, Condition, Fact, Name, Number, NumberList, Subject, Test, TestKind, Trust,
    Values, Word, words,
};
use crate::files::syntax::{Data, Entry, Mistakes, Node, Read};
use crate::text::brief;

words! {
    pub enum TestKey {
        /// The value is one of these.
        Is = "is",
        /// The value is none of these.
        Not = "not",
        /// This or more.
        AtLeast = "atLeast",
        /// This or less.
        AtMost = "atMost",
        /// More than this.
        Above = "above",
        /// Less than this.
        Below = "below",
        /// The fact is given, or is not.
        Present = "present",
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Text,
    Number,
    Flag,
}

impl Type {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "a number",
            Self::Flag => "true or false",
        }
    }
}

/// Reads the conditions of one policy, in which an attribute has one type.
#[derive(Default)]
pub struct Conditions {
    types: HashMap<Name, Type>,
}

impl Conditions {
    pub fn read(&mut self, node: &Node) -> Read<Condition> {
        Mistakes::map(not_empty(node, "condition")?.items(), |clause| self.clause(clause)).map(Condition::new)
    }

    fn clause(&mut self, node: &Node) -> Read<Vec<Test>> {
        let (mut tests, mut seen) = (Vec::new(), HashSet::new());
        Mistakes::each(not_empty(node, "condition")?.entries()?, |entry| {
            let subject = subject(entry)?;
            if !seen.insert(subject.clone()) {
                return Err(entry.duplicate());
            }
            entry.has_value()?;
            let mut add = |key, node| self.test(&subject, key, node).map(|test| tests.push(test));
            match not_empty(&entry.value, "test")?.data {
                Data::Map(_) => entry.value.settings(|key, test| add(key, &test.value)),
                _ => add(TestKey::Is, &entry.value),
            }
        })?;
        Ok(tests)
    }

    fn test(&mut self, subject: &Subject, key: TestKey, node: &Node) -> Read<Test> {
        let kind = match key {
            TestKey::Is => TestKind::Is(self.values(subject, node)?),
            TestKey::Not => TestKind::Not(self.values(subject, node)?),
            TestKey::AtLeast => self.compare(subject, Bound::AtLeast, node)?,
            TestKey::AtMost => self.compare(subject, Bound::AtMost, node)?,
            TestKey::Above => self.compare(subject, Bound::Above, node)?,
            TestKey::Below => self.compare(subject, Bound::Below, node)?,
            TestKey::Present if matches!(subject, Subject::Fact(Fact::Trust | Fact::Approval)) => {
                let mistake = node.mistake(format!("`{subject}` always has a value, so `present` cannot test it"));
                return Err(mistake.help("missing trust is `Unverified`, and a missing approval is `false`").into());
            }
            TestKey::Present => TestKind::Present(node.flag()?),
        };
        Ok(Test { subject: subject.clone(), kind })
    }

    fn compare(&mut self, subject: &Subject, bound: Bound, node: &Node) -> Read<TestKind> {
        if matches!(subject, Subject::Fact(_)) && self.type_of(subject, node)? != Type::Number {
            let mistake = node.mistake(format!("`{bound}` compares numbers and levels, and `{subject}` is neither"));
            return Err(mistake.help("list the values instead, or use `not`").into());
        }
        let limit = number(subject, node)?;
        self.type_of(subject, node).map(|_| TestKind::Compare(bound, limit))
    }

    fn values(&mut self, subject: &Subject, node: &Node) -> Read<Values> {
        let items = not_empty(node, "list of values")?.items();
        Ok(match Mistakes::map(items, |item| self.type_of(subject, item))?.pop() {
            Some(Type::Number) => Values::Numbers(NumberList::new(Mistakes::map(items, |item| number(subject, item))?)),
            Some(Type::Flag) => Values::Flags(Mistakes::map(items, Node::flag)?),
            _ => Values::Names(node.names(subject.is_caseless())?),
        })
    }

    /// The subject's type. An attribute takes it from the first value that it is tested against.
    fn type_of(&mut self, subject: &Subject, value: &Node) -> Read<Type> {
        let name = match subject {
            Subject::Fact(Fact::Approval) => return Ok(Type::Flag),
            Subject::Fact(fact) => return Ok(if fact.slot().is_some() { Type::Text } else { Type::Number }),
            Subject::Attribute(name) => name,
        };
        let here = match value.attribute()? {
            Attribute::Text(_) => Type::Text,
            Attribute::Number(_) => Type::Number,
            Attribute::Flag(_) => Type::Flag,
        };
        match *self.types.entry(name.clone()).or_insert(here) {
            first if first == here => Ok(here),
            first => Err(value
                .mistake(format!("`{subject}` is tested as {} here and as {} before", here.name(), first.name()))
                .help("an attribute has one type in a policy; quotes make a value text")
                .into()),
        }
    }
}

fn subject(entry: &Entry) -> Read<Subject> {
    let unknown = || entry.mistake(format!("a condition cannot test `{}`", brief(&entry.key)));
    match Subject::parse(&entry.key) {
        Some(Subject::Fact(Fact::Attributes)) => Err(unknown().help("test one attribute as `attributes.NAME`").into()),
        Some(Subject::Fact(fact)) if !fact.is_testable() => Err(unknown().suggest("", testable()).into()),
        Some(subject) => Ok(subject),
        None => Err(unknown().suggest(&entry.key, testable()).into()),
    }
}

fn testable() -> impl Iterator<Item = &'static str> {
    Fact::ALL.iter().filter(|fact| fact.is_testable()).map(|fact| fact.text()).chain(["attributes.NAME"])
}

fn number(subject: &Subject, node: &Node) -> Read<Number> {
    let rank = match subject {
        Subject::Fact(Fact::Trust) => node.word::<Trust>("trust level")?.index(),
        Subject::Fact(Fact::Classification) => node.word::<Classification>("classification")?.index(),
        _ => return node.number(),
    };
    Ok((rank as u64).into())
}

fn not_empty<'a, 't>(node: &'a Node<'t>, what: &str) -> Read<&'a Node<'t>> {
    if node.items().is_empty() || matches!(&node.data, Data::Map(entries) if entries.is_empty()) {
        return Err(node.mistake(format!("an empty {what}")).help("say what to test, or delete it").into());
    }
    Ok(node)
}
