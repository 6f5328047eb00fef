//! The clauses that are no unless one subject has a value that they ask for.

use hashbrown::HashMap;

use super::key::Key;
use super::spans::{Span, Spans};
use super::{Clauses, FEW, file, places};
use crate::engine::pattern::Patterns;
use crate::engine::{Facts, Name, Subject, Test, Truth, Value};

#[derive(Clone, Debug)]
pub struct Index {
    subject: Subject,
    by: By,
    all: Vec<u32>,
    /// Those that may hold if the subject is missing.
    if_missing: Vec<u32>,
    /// The same by another subject, if they are many and all test one.
    fallback: Option<Box<Index>>,
}

#[derive(Clone, Debug)]
enum By {
    Name(HashMap<Name, Vec<u32>>, Patterns),
    Number(Spans),
}

impl Index {
    /// `None` unless the key is of a subject. It must take all the clauses.
    pub fn new<'a>(key: Key<'a>, mut clauses: Clauses<'a>, others: &[Key<'a>]) -> Option<Self> {
        let (subject, by) = match key {
            Key::Names(subject) => (subject, by_name(subject, &clauses)),
            Key::Numbers(subject) => {
                let span = |&(at, clause)| Some((at, key.tests(clause).filter_map(Span::of).reduce(Span::overlap)?));
                (subject, By::Number(Spans::new(clauses.iter().filter_map(span).collect())))
            }
            Key::Attributes => return None,
        };
        let all = places(&clauses);
        clauses.retain(|(_, clause)| !clause.iter().any(|test| test.needs(subject)));
        let if_missing = places(&clauses);
        let takes_all = |other: &Key<'a>| clauses.len() > FEW && clauses.iter().all(|(_, clause)| other.takes(clause));
        let next = others.iter().position(takes_all);
        let fallback = next.and_then(|at| Self::new(others[at], clauses, &others[at + 1..])).map(Box::new);
        Some(Self { subject: subject.clone(), by, all, if_missing, fallback })
    }

    /// The places whose clauses could be `floor` or better. Those that come in no order are added to `strays`.
    #[inline(always)]
    pub fn find(&self, floor: Truth, facts: &Facts, strays: &mut Vec<u32>) -> &[u32] {
        let mut index = self;
        loop {
            return match (index.subject.value(facts), &index.by, &index.fallback) {
                (Some(Value::Text(name)), By::Name(plain, patterns), _) => {
                    let name = compared(&index.subject, name);
                    if !patterns.all.is_empty() {
                        patterns.each(name.as_str(), |at| strays.push(at));
                    }
                    plain.get(name).map_or(&[], Vec::as_slice)
                }
                (Some(Value::Number(number)), By::Number(spans), _) => {
                    let places = spans.around(number.as_f64());
                    if !spans.is_as_written {
                        strays.extend(places);
                        return &[];
                    }
                    places
                }
                _ if floor == Truth::Yes => &[],
                (None, _, None) => &index.if_missing,
                (None, _, Some(fallback)) => {
                    index = fallback;
                    continue;
                }
                // A value of another type rules nothing out.
                _ => &index.all,
            };
        }
    }
}

fn by_name(subject: &Subject, clauses: &Clauses) -> By {
    let (mut plain, mut patterns) = (HashMap::new(), Vec::new());
    for &(at, clause) in clauses {
        if let Some(list) = Key::Names(subject).tests(clause).find_map(Test::names) {
            list.names().for_each(|(_, name)| file(plain.entry_ref(compared(subject, name)).or_default(), at));
            patterns.extend(list.patterns().map(|(pattern, _)| (pattern.clone(), at)));
        }
    }
    By::Name(plain, Patterns::new(patterns))
}

#[inline]
fn compared<'n>(subject: &Subject, name: &'n Name) -> &'n Name {
    if let Subject::Fact(fact) = subject { fact.compared(name) } else { name }
}
