//! A policy's own rules, indexed so that a request is put only to those that could fire on it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Deref;

use hashbrown::{HashMap, HashSet};

use super::{Condition, Facts, Mode, Name, Subject, Test, TestKind, Value, Values, words};

/// More subjects than this would cost more to look up than they save.
const SUBJECTS: usize = 3;
/// So few rules are quicker asked than looked up.
const FEW_RULES: usize = 6;

/// A restriction that fires unless its `when` is no or its `unless` is yes.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The code of the decisions it makes.
    pub id: Name,
    /// The requests it is about.
    pub when: Option<Condition>,
    /// The requests it spares.
    pub unless: Option<Condition>,
    /// What it does.
    pub then: Action,
    /// The author's words for why.
    pub reason: Option<String>,
    /// Whether it is enforced.
    pub mode: Mode,
}

words! {
    /// What a rule does when it fires.
    pub enum Action {
        /// Block the request.
        Block = "block",
        /// Ask for an approval that lists the rule.
        RequireApproval = "require_approval",
    }
}

/// The rules in the order written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    all: Vec<Rule>,
    /// The places of the rules that are in no index.
    always: Vec<u32>,
    indexes: Vec<Index>,
}

/// The rules whose `when` is no unless one subject has a name that it lists.
#[derive(Clone, Debug, PartialEq)]
struct Index {
    subject: Subject,
    by_name: HashMap<Name, Vec<u32>>,
    /// Those that may fire if the subject is missing.
    if_missing: Vec<u32>,
    all: Vec<u32>,
}

fn key<'n>(subject: &Subject, name: &'n Name) -> &'n Name {
    if matches!(subject, Subject::Fact(fact) if fact.is_caseless()) { name.folded() } else { name }
}

fn plain_names(test: &Test) -> Option<&[Name]> {
    match &test.kind {
        TestKind::Is(Values::Names(names)) if !names.has_patterns() => Some(names.entries()),
        _ => None,
    }
}

/// The names of a subject outside which the rule's `when` is sure to be no, if every clause lists some.
fn listed<'r>(rule: &'r Rule, subject: &Subject) -> Option<Vec<&'r [Name]>> {
    let of_clause = |clause: &'r Vec<Test>| clause.iter().filter(|test| test.subject == *subject).find_map(plain_names);
    rule.when.as_ref()?.clauses.iter().map(of_clause).collect()
}

/// Whether the rule's `when` is sure to be no if a subject is missing.
fn needs(rule: &Rule, subject: &Subject) -> bool {
    let rules_out = |test: &Test| test.subject == *subject && test.kind == TestKind::Present(true);
    rule.when.as_ref().is_some_and(|when| when.clauses.iter().all(|clause| clause.iter().any(rules_out)))
}

/// The subjects with the most names, which tell rules apart best.
fn telling_subjects(rules: &[Rule]) -> Vec<&Subject> {
    let mut names = HashMap::<_, (usize, HashSet<_>)>::new();
    for (at, test) in rules.iter().flat_map(|rule| &rule.when).flat_map(Condition::tests).enumerate() {
        if let Some(listed) = plain_names(test) {
            names.entry(&test.subject).or_insert((at, HashSet::new())).1.extend(listed);
        }
    }
    let mut subjects: Vec<_> = names.into_iter().collect();
    subjects.sort_by_key(|(_, (first, names))| (Reverse(names.len()), *first));
    subjects.into_iter().map(|(subject, _)| subject).take(SUBJECTS).collect()
}

impl Rules {
    /// Indexes the rules by the names that their `when` lists.
    pub fn new(all: Vec<Rule>) -> Self {
        let subjects = if all.len() > FEW_RULES { telling_subjects(&all) } else { Vec::new() };
        let blank = |subject: &Subject| Index {
            subject: subject.clone(),
            by_name: HashMap::new(),
            if_missing: Vec::new(),
            all: Vec::new(),
        };
        let (mut always, mut indexes) = (Vec::new(), subjects.into_iter().map(blank).collect::<Vec<_>>());
        for (at, rule) in (0..).zip(&all).filter(|(_, rule)| rule.mode != Mode::Disabled) {
            match indexes.iter_mut().find_map(|index| Some((listed(rule, &index.subject)?, index))) {
                Some((lists, index)) => {
                    index.all.push(at);
                    index.if_missing.extend((!needs(rule, &index.subject)).then_some(at));
                    for name in lists.into_iter().flatten() {
                        let rules = index.by_name.entry(key(&index.subject, name).clone()).or_default();
                        rules.extend((rules.last() != Some(&at)).then_some(at));
                    }
                }
                None => always.push(at),
            }
        }
        indexes.retain(|index| !index.all.is_empty());
        Self { all, always, indexes }
    }

    /// Just the rules at some places.
    pub(crate) fn only(&self, places: &BTreeSet<u32>) -> Self {
        Self::new(places.iter().map(|at| self.all[*at as usize].clone()).collect())
    }

    /// Whether some rule is not Disabled.
    pub(super) fn any_is_on(&self) -> bool {
        !self.always.is_empty() || !self.indexes.is_empty()
    }

    /// The places of the rules that could fire on a request whose gaps have been filled, in order.
    #[inline]
    pub(super) fn shortlist(&self, facts: &Facts) -> impl Iterator<Item = u32> + use<'_> {
        let mut lists: [&[u32]; SUBJECTS + 1] = Default::default();
        lists[SUBJECTS] = &self.always;
        for (list, Index { subject, by_name, if_missing, all }) in lists.iter_mut().zip(&self.indexes) {
            *list = match subject.value(facts) {
                Some(Value::Text(name)) => by_name.get(key(subject, name)).map_or(&[], Vec::as_slice),
                None => if_missing,
                // A value of another type rules nothing out.
                _ => all,
            };
        }
        std::iter::from_fn(move || {
            lists.iter_mut().min_by_key(|list| list.first().map_or(u32::MAX, |at| *at))?.split_off_first().copied()
        })
    }

    /// Exchanges the rule at a place for another. The indexes stay as they are, so one that they could miss is always
    /// asked, and perhaps twice, which changes no verdict.
    pub(crate) fn swap(&mut self, at: u32, rule: &mut Rule) {
        let Some(own) = self.all.get_mut(at as usize) else { return };
        std::mem::swap(own, rule);
        // A list that has dropped an entry still shares them all with the original, and may be long.
        let shape = |rule, Index { subject, .. }: &Index| {
            (needs(rule, subject), listed(rule, subject).map(|all| Vec::from_iter(all.into_iter().map(<[_]>::as_ptr))))
        };
        if self.indexes.iter().all(|index| shape(own, index) == shape(rule, index)) {
            return;
        }
        let finds = |Index { subject, by_name, if_missing, .. }: &Index| {
            let leads_here = |name| by_name.get(key(subject, name)).is_some_and(|it| it.binary_search(&at).is_ok());
            (needs(own, subject) || if_missing.binary_search(&at).is_ok())
                && listed(own, subject).is_some_and(|lists| lists.into_iter().flatten().all(leads_here))
        };
        let mut indexes = self.indexes.iter().filter(|index| index.all.binary_search(&at).is_ok());
        match (indexes.any(finds), self.always.binary_search(&at)) {
            (true, Ok(place)) => _ = self.always.remove(place),
            (false, Err(place)) => self.always.insert(place, at),
            _ => {}
        }
    }
}

impl Deref for Rules {
    type Target = [Rule];

    fn deref(&self) -> &[Rule] {
        &self.all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Policy;
    use crate::files::{PolicyFile, Source};

    #[test]
    fn indexed_rules_give_the_same_verdicts() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pick = |choices: &[&'static str]| random.choice(choices).copied().unwrap();
        let subjects = ["intent", "caller", "risk", "target", "attributes.a"];
        let tests = ["a", "[B, c]", "d", "e", "f", "'c*'", "{not: a}", "{is: b, present: true}"];
        for count in [7, 20, 70, 140] {
            let mut rule = |id| {
                let mut clause =
                    || format!("{{{}: {}, effect: {}}}", pick(&subjects), pick(&tests), pick(&["x", "y", "z", "w"]));
                let (first, second) = (clause(), clause());
                let when = if id % 5 == 0 { format!("[{first}, {second}]") } else { first };
                format!("{{id: r{id}, when: {when}, then: block, mode: {}}}", pick(&["Enforce", "DryRun", "Disabled"]))
            };
            let text = format!(
                "{{assume: {{risk: a}}, rules: [{}]}}",
                (0..count).map(&mut rule).collect::<Vec<_>>().join(", ")
            );
            let mut policy = PolicyFile::parse(Source::new("policy.yaml", text)).unwrap().policy;
            let rules = Rules { always: (0..count).collect(), indexes: Vec::new(), ..policy.rules.clone() };
            let mut unindexed = Policy { rules, ..policy.clone() };
            // Some rules give way to others that the indexes do not know in those places.
            let on = Vec::from_iter((0..count).filter(|at| policy.rules[*at as usize].mode != Mode::Disabled));
            for &[at, other] in on.as_chunks().0.iter().step_by(3) {
                unindexed.rules.all[at as usize] = policy.rules[other as usize].clone();
                policy.rules.swap(at, &mut unindexed.rules[at as usize].clone());
            }
            for _ in 0..500 {
                let [intent, caller, risk, a] =
                    [(); 4].map(|()| pick(&["a", "A", "b", "B", "c", "d", "q", "1", "null"]));
                let text = format!(
                    "{{intent: {intent}, caller: {caller}, risk: {risk}, target: q, effect: {}, attributes: {{a: {a}}}}}",
                    pick(&["x", "y", "q"])
                );
                let request = Source::new("request.yaml", &text).request().unwrap();
                assert_eq!(unindexed.judge(request.facts(), None), policy.judge(request.facts(), None), "{text}");
            }
        }
    }
}
