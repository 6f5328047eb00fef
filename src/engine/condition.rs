//! Three-valued conditions over a request's facts.

use std::fmt;

use hashbrown::HashSet;

use super::shortlist::{self, Shortlist};
use super::{Attribute, Classification, Fact, Facts, Name, NameList, Number, NumberList, Trust, Value, Word, words};

/// The answer to a test. The order makes all-of the minimum and any-of the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// It does not hold.
    No,
    /// The fact is missing, or of another type.
    Unknown,
    /// It holds.
    Yes,
}

/// Holds if all the tests of any one clause do.
#[derive(Clone, Debug)]
pub struct Condition {
    clauses: Vec<Vec<Test>>,
    /// Only for more than a few clauses.
    shortlist: Option<Box<Shortlist>>,
}

/// One question about one fact or attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    /// What is tested.
    pub subject: Subject,
    /// How.
    pub kind: TestKind,
}

/// A fact or an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A fact.
    Fact(Fact),
    /// `attributes.NAME`.
    Attribute(Name),
}

/// The kinds of test.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TestKind {
    /// The value is one of these.
    Is(Values),
    /// The value is none of these.
    Not(Values),
    /// The number or level is on one side of a limit.
    Compare(Bound, Number),
    /// The fact is given, or is not.
    Present(bool),
}

/// Values of one type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Values {
    /// Names and patterns.
    Names(NameList),
    /// Numbers, or the ranks of levels.
    Numbers(NumberList),
    /// True, false or both.
    Flags(Vec<bool>),
}

words! {
    /// Which side of a limit a test asks for.
    pub enum Bound {
        /// This or more.
        AtLeast = "atLeast",
        /// This or less.
        AtMost = "atMost",
        /// More than this.
        Above = "above",
        /// Less than this.
        Below = "below",
    }
}

impl Bound {
    /// The other side of the limit.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::AtLeast => Self::Below,
            Self::AtMost => Self::Above,
            Self::Above => Self::AtMost,
            Self::Below => Self::AtLeast,
        }
    }

    /// Whether the values on this side are the greater ones.
    pub fn is_floor(self) -> bool {
        matches!(self, Self::AtLeast | Self::Above)
    }

    /// Whether `value` is on this side of `limit`.
    pub fn holds<T: Ord>(self, value: T, limit: T) -> bool {
        match self {
            Self::AtLeast => value >= limit,
            Self::AtMost => value <= limit,
            Self::Above => value > limit,
            Self::Below => value < limit,
        }
    }
}

impl Condition {
    /// From its alternatives.
    pub fn new(clauses: Vec<Vec<Test>>) -> Self {
        let shortlist = || Shortlist::new((0..).zip(clauses.iter().map(Vec::as_slice)).collect()).into();
        Self { shortlist: (clauses.len() > shortlist::FEW).then(shortlist), clauses }
    }

    /// The alternatives.
    pub fn clauses(&self) -> &[Vec<Test>] {
        &self.clauses
    }

    /// A clause, to change or, the second time, to change back. One can be changed at a time.
    pub(crate) fn edit(&mut self, at: u32) -> &mut Vec<Test> {
        self.shortlist.iter_mut().for_each(|shortlist| shortlist.toggle(at));
        &mut self.clauses[at as usize]
    }

    /// The answer for a request whose gaps have been filled.
    pub fn truth(&self, facts: &Facts) -> Truth {
        self.clauses.iter().map(|clause| Self::clause_truth(clause, facts)).max().unwrap_or(Truth::No)
    }

    /// Whether the answer is `floor` or better, reading no more tests than it must.
    #[inline]
    pub fn reaches(&self, floor: Truth, facts: &Facts) -> bool {
        // Names come last. They cost the most, and a rule that was found by one is sure to pass that test.
        let is_of_names = |test: &Test| matches!(test.kind, TestKind::Is(Values::Names(_)));
        let holds = |clause: &Vec<Test>| {
            clause.iter().all(|test| is_of_names(test) || test.truth(facts) >= floor)
                && clause.iter().all(|test| !is_of_names(test) || test.truth(facts) >= floor)
        };
        match &self.shortlist {
            Some(shortlist) if floor != Truth::No => {
                shortlist.any(floor, facts, |at| holds(&self.clauses[at as usize]))
            }
            _ => self.clauses.iter().any(holds),
        }
    }

    pub(super) fn clause_truth(clause: &[Test], facts: &Facts) -> Truth {
        clause.iter().map(|test| test.truth(facts)).min().unwrap_or(Truth::Yes)
    }

    /// Every test, of every clause.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.clauses.iter().flatten()
    }

    /// Whether one of its tests is of a fact.
    pub(crate) fn reads(&self, fact: Fact) -> bool {
        self.tests().any(|test| test.subject == Subject::Fact(fact))
    }
}

/// A clause's tests are the keys of a map, so their order does not count.
impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        let are_same = |(a, b): (&Vec<_>, &Vec<_>)| a == b || HashSet::<&Test>::from_iter(a) == HashSet::from_iter(b);
        self.clauses.len() == other.clauses.len() && self.clauses.iter().zip(&other.clauses).all(are_same)
    }
}

impl Test {
    /// The answer for a request whose gaps have been filled.
    #[inline]
    pub fn truth(&self, facts: &Facts) -> Truth {
        self.kind.truth(self.subject.value(facts))
    }

    /// Whether its answer is unknown, which a name need not be looked up for.
    #[inline]
    pub(super) fn is_unknown(&self, facts: &Facts) -> bool {
        match (&self.kind, self.subject.value(facts)) {
            (TestKind::Is(Values::Names(_)), Some(Value::Text(_))) => false,
            (kind, value) => kind.truth(value) == Truth::Unknown,
        }
    }

    /// Its limit if it has one, and the side of that which a number is on.
    pub(crate) fn side(&self, number: Number) -> Option<(Bound, Number)> {
        let TestKind::Compare(bound, limit) = self.kind else { return None };
        Some((if bound.holds(number, limit) { bound } else { bound.opposite() }, limit))
    }

    /// The names outside which it is no.
    pub(crate) fn names(&self) -> Option<&NameList> {
        if let TestKind::Is(Values::Names(names)) = &self.kind { Some(names) } else { None }
    }

    /// Whether it is no if a subject is missing.
    pub(crate) fn needs(&self, subject: &Subject) -> bool {
        self.kind == TestKind::Present(true) && self.subject == *subject
    }

    /// The attribute without which it is no.
    pub(crate) fn needed_attribute(&self) -> Option<&Name> {
        self.subject.attribute().filter(|_| self.needs(&self.subject))
    }
}

impl TestKind {
    /// The names that it compares with.
    pub(crate) fn names(&self) -> Option<&NameList> {
        if let Self::Is(Values::Names(names)) | Self::Not(Values::Names(names)) = self { Some(names) } else { None }
    }

    /// The numbers that it compares with.
    pub(crate) fn numbers(&self) -> &[Number] {
        match self {
            Self::Is(Values::Numbers(numbers)) | Self::Not(Values::Numbers(numbers)) => numbers.entries(),
            Self::Compare(_, limit) => std::slice::from_ref(limit),
            _ => &[],
        }
    }

    /// The answer for a value, or for a missing one.
    #[inline]
    pub fn truth(&self, value: Option<Value>) -> Truth {
        let holds = match (self, value) {
            (Self::Present(wanted), _) => Some(value.is_some() == *wanted),
            (Self::Is(values), Some(value)) => values.contain(value),
            (Self::Not(values), Some(value)) => values.contain(value).map(|found| !found),
            (Self::Compare(bound, limit), Some(Value::Number(number))) => Some(bound.holds(number, *limit)),
            _ => None,
        };
        holds.map_or(Truth::Unknown, |holds| if holds { Truth::Yes } else { Truth::No })
    }
}

impl Values {
    /// `None` if the value is of another type.
    #[inline(always)]
    fn contain(&self, value: Value) -> Option<bool> {
        match (self, value) {
            (Self::Names(names), Value::Text(name)) => Some(names.admits(Some(name))),
            (Self::Numbers(numbers), Value::Number(number)) => Some(numbers.admits(number)),
            (Self::Flags(flags), Value::Flag(flag)) => Some(flags.contains(&flag)),
            _ => None,
        }
    }
}

impl Subject {
    /// Reads `trust` or `attributes.amount`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once('.') {
            None => Fact::parse(text).map(Self::Fact),
            Some((head, name)) => (Fact::parse(head) == Some(Fact::Attributes) && !name.is_empty())
                .then(|| Self::Attribute(Name::new(name))),
        }
    }

    /// Its name, if it is an attribute.
    pub(crate) fn attribute(&self) -> Option<&Name> {
        if let Self::Attribute(name) = self { Some(name) } else { None }
    }

    /// Whether its names are compared after case folding.
    #[inline]
    pub(crate) fn is_caseless(&self) -> bool {
        matches!(self, Self::Fact(fact) if fact.is_caseless())
    }

    /// As it is parsed. Displaying it shortens a long name.
    pub fn key(&self) -> String {
        match self {
            Self::Fact(fact) => fact.to_string(),
            Self::Attribute(name) => format!("attributes.{}", name.as_str()),
        }
    }

    /// The subject's value in a request.
    #[inline(always)]
    pub fn value<'a>(&self, facts: &Facts<'a>) -> Option<Value<'a>> {
        match self {
            Self::Fact(fact) => facts.value(*fact),
            Self::Attribute(name) => facts.attribute(name).map(Attribute::value),
        }
    }

    /// The names of the subject's levels, if it has levels.
    pub fn levels(&self) -> Option<Vec<&'static str>> {
        let levels = Vec::from_iter((0..).map_while(|rank: u64| self.level(rank.into())));
        (!levels.is_empty()).then_some(levels)
    }

    /// The level that a number is the rank of, if the subject has levels.
    #[inline]
    pub(super) fn level(&self, number: Number) -> Option<&'static str> {
        match self {
            Self::Fact(Fact::Trust) => Trust::texts().nth(number.as_f64() as usize),
            Self::Fact(Fact::Classification) => Classification::texts().nth(number.as_f64() as usize),
            _ => None,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fact(fact) => fact.fmt(f),
            Self::Attribute(name) => write!(f, "attributes.{name}"),
        }
    }
}
