//! The rows that pass, indexed so that only those that a change can reach are decided again.

use hashbrown::HashMap;

use super::mutation::Mutation;
use super::pair::{Pair, profiles};
use super::part::{Part, Site};
use crate::engine::{Attribute, Fact, Name, Policy, Setting, Subject, Test};
use crate::table::Row;

pub struct Rows<'t> {
    all: Vec<Row<'t>>,
    by_key: HashMap<Key, Vec<Row<'t>>>,
}

/// Something that a row has, once its gaps are filled.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Agent(u32),
    /// A name after case folding, or none.
    Name(Fact, Option<Name>),
    Attribute(Name),
}

impl Key {
    fn name(fact: Fact, name: Option<&Name>) -> Self {
        Self::Name(fact, name.map(|name| name.folded().clone()))
    }
}

/// Rows in some lists, which may overlap.
type Lists<'r, 't> = Vec<&'r [Row<'t>]>;

impl<'t> Rows<'t> {
    pub fn new(policy: &Policy, all: Vec<Row<'t>>) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for row in &all {
            let facts = policy.fill(row.facts());
            let names = Fact::NAMED.map(|fact| Key::name(fact, facts.name(fact)));
            let attributes = facts.extras.attributes.iter().map(|(name, _)| Key::Attribute(name.clone()));
            for key in profiles(policy, facts).map(Key::Agent).chain(names).chain(attributes) {
                by_key.entry(key).or_default().push(*row);
            }
        }
        Self { all, by_key }
    }

    /// Whether a row fails once the change is made.
    pub fn notice(&self, mutation: &Mutation, pair: Pair) -> bool {
        let (can_feel, mutant) = (pair.reach(mutation), pair.mutant);
        self.near(mutation, pair).into_iter().flatten().filter(|row| can_feel(row.facts())).any(|row| {
            row.expectation().is_some_and(|expect| !expect.is_met(&mutant.judge(row.facts(), row.as_if()), mutant))
        })
    }

    /// Some rows that include all whose decisions the change can alter.
    fn near(&self, mutation: &Mutation, pair: Pair) -> Lists<'_, 't> {
        // No entry matches a missing fact.
        let of_entry = mutation.pin().and_then(|pin| match pin {
            (Subject::Fact(fact), Attribute::Text(entry)) => Some(self.with([Key::name(*fact, Some(entry))])),
            (Subject::Attribute(name), _) => Some(self.with([Key::Attribute(name.clone())])),
            _ => None,
        });
        let of_setting = match (mutation.setting, &mutation.part) {
            (Setting::Agent(at, _), _) => Some(self.with([Key::Agent(at)])),
            // A clause takes as long to look up as its lists are.
            (Setting::Rule(_), _) if of_entry.is_some() => None,
            (_, &Part::Clause(Site::When(at), clause, _)) => {
                let sides = [pair.policy, pair.mutant].map(|it| &it.rules[at as usize].clauses()[clause as usize]);
                Some(sides.into_iter().flat_map(|clause| self.meeting(clause)).collect())
            }
            (Setting::Rule(at), _) => {
                Some(pair.policy.rules[at as usize].clauses().iter().flat_map(|it| self.meeting(it)).collect())
            }
            (setting, _) => pair.owner(setting).map(|(fact, name)| self.with([Key::name(fact, Some(name))])),
        };
        self.fewest(of_entry.into_iter().chain(of_setting))
    }

    /// Some rows that include all for which a clause is not no.
    fn meeting(&self, clause: &[Test]) -> Lists<'_, 't> {
        self.fewest(clause.iter().filter_map(|test| {
            let Subject::Fact(fact) = test.subject else {
                return Some(self.with([Key::Attribute(test.needed_attribute()?.clone())]));
            };
            let is_needed = clause.iter().any(|other| other.needs(&test.subject));
            let names = test.names().filter(|names| !names.has_patterns())?.entries();
            let names = names.iter().map(Some).chain((!is_needed).then_some(None));
            Some(self.with(names.map(|name| Key::name(fact, name))))
        }))
    }

    fn with(&self, keys: impl IntoIterator<Item = Key>) -> Lists<'_, 't> {
        keys.into_iter().filter_map(|key| self.by_key.get(&key)).map(Vec::as_slice).collect()
    }

    fn fewest<'r>(&'r self, choices: impl Iterator<Item = Lists<'r, 't>>) -> Lists<'r, 't> {
        let count = |lists: &Lists| lists.iter().map(|rows| rows.len()).sum::<usize>();
        choices.min_by_key(count).filter(|lists| count(lists) < self.all.len()).unwrap_or_else(|| vec![&self.all])
    }
}
