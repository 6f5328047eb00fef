//! The names that a policy uses, and the slips of the fingers that are near them.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::mentions;
use crate::engine::{
    AgentKey, Condition, EnvironmentGateKey, Fact, Name, NameList, Pattern, Policy, Setting, Subject, same_word,
};

/// The kinds of place that a name can stand in. One kind uses the names that those before it introduce.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Gate,
    Profile,
    MayRequest,
    Approval,
    Condition,
    Invariant,
}

/// A name in its place.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub name: &'a Name,
    pub role: Role,
    fact: Fact,
}

impl<'a> Use<'a> {
    fn new(fact: Fact, role: Role, name: &'a Name) -> Self {
        // Callers and targets are all agents.
        Self { name, role, fact: if fact == Fact::Target { Fact::Caller } else { fact } }
    }

    fn of_list(fact: Fact, role: Role, list: &'a NameList) -> impl Iterator<Item = Self> {
        list.entries().iter().map(move |name| Self::new(fact, role, name))
    }

    pub fn of_condition(condition: &'a Condition, role: Role) -> impl Iterator<Item = Self> {
        let lists = condition.tests().filter_map(move |test| match test.subject {
            Subject::Fact(fact) => Some(Self::of_list(fact, role, test.kind.names()?)),
            Subject::Attribute(_) => None,
        });
        lists.flatten()
    }

    /// Numbered names differ on purpose, so only those with the same digits are taken for each other.
    fn family(&self) -> (Fact, Vec<u8>) {
        (self.fact, self.name.as_str().bytes().filter(u8::is_ascii_digit).collect())
    }
}

pub struct Spelling<'a> {
    pub uses: Vec<(Use<'a>, Setting)>,
    lists: BTreeMap<(Fact, Role), NameList>,
    families: HashMap<(Fact, Vec<u8>), Vec<Use<'a>>>,
}

impl<'a> Spelling<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let mut uses = Vec::new();
        for mentions::Mention { fact, names, setting } in mentions::lists(policy) {
            let role = match setting {
                Setting::EnvironmentGate(EnvironmentGateKey::ApprovalEffects) => Role::Approval,
                Setting::Agent(_, AgentKey::MayRequest) => Role::MayRequest,
                Setting::Agent(..) | Setting::Environment(..) => Role::Profile,
                _ => Role::Gate,
            };
            uses.extend(Use::of_list(fact, role, names).map(|one| (one, setting)));
        }
        for (condition, setting) in mentions::conditions(policy) {
            uses.extend(Use::of_condition(condition, Role::Condition).map(|one| (one, setting)));
        }
        for (at, name, _) in policy.agents.iter() {
            uses.push((Use::new(Fact::Caller, Role::Profile, name), Setting::Agent(at, AgentKey::Lint)));
        }

        let (mut names, mut families) = (BTreeMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (one, _) in uses.iter().filter(|(one, _)| one.name.as_str() != "*") {
            names.entry((one.fact, one.role)).or_default().push(one.name.clone());
            families.entry(one.family()).or_default().push(*one);
        }
        families.values_mut().for_each(|family| family.sort_by_key(|one| one.role));
        let lists = names.into_iter().map(|(key @ (fact, _), names)| (key, NameList::new(names, fact.is_caseless())));
        Self { uses, lists: lists.collect(), families }
    }

    /// Whether it is a plain name that nothing in another kind of place matches.
    pub fn is_stray(&self, Use { name, role, fact }: Use) -> bool {
        let mut others = self.lists.iter().filter(|((of, other), _)| *of == fact && *other != role);
        Pattern::parse(name.as_str()).is_none() && !others.any(|(_, list)| list.admits(Some(name)))
    }

    /// Its words, if it has several and each is a name by itself, as if commas were missing.
    pub fn names_in<'n>(&self, Use { name, fact, .. }: Use<'n>) -> Option<Vec<&'n str>> {
        let lists = self.lists.iter().filter(|((of, _), _)| *of == fact);
        let is_name =
            |word: Name| lists.clone().any(|(_, list)| list.find(&word).is_some_and(|it| it.folded() == word.folded()));
        let words: Vec<_> = name.as_str().split_whitespace().filter(|word| !["or", "and"].contains(word)).collect();
        (words.len() > 1 && words.iter().copied().map(Name::new).all(is_name)).then_some(words)
    }

    /// The names that are introduced for it.
    pub fn introduced(&self, Use { role, fact, .. }: Use) -> impl Iterator<Item = &str> {
        self.lists.range((fact, Role::Gate)..(fact, role)).flat_map(|(_, list)| list.entries()).map(Name::as_str)
    }

    /// The first of those that it is one slip away from.
    pub fn meant(&self, typed: Use) -> Option<&'a Name> {
        let introduced = self.families.get(&typed.family())?.iter().take_while(|known| known.role < typed.role);
        introduced.map(|known| known.name).find(|known| is_slip(typed.name.as_str(), known.as_str()))
    }
}

/// One slip of the fingers apart, or apart only in case and punctuation.
fn is_slip(typed: &str, known: &str) -> bool {
    same_word(typed, known)
        || (4..=200).contains(&known.len())
            && typed.len().abs_diff(known.len()) <= 2
            && !known.contains('*')
            && strsim::osa_distance(typed, known) == 1
}
