//! Summing up the rules for requests that fire many. Mostly they leave out the same facts, and so fire the same.

use hashbrown::{HashMap, HashSet};

use super::evaluator::EVERY_RULE;
use super::failures::Nameless;
use super::{Case, Facts, Key, Mode, Name, NameList, Number, Policy, Rule, Sign, Subject, Value};

/// Requests that the rules cannot tell apart are put to them once.
pub(crate) struct Alike<'a> {
    policy: &'a Policy,
    known: HashMap<Key, Nameless>,
}

impl<'a> Alike<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, known: HashMap::new() }
    }

    /// The key of all the rules that a request fires.
    #[inline]
    pub fn key(&mut self, facts: Facts) -> Key {
        let (policy, case) = (self.policy, &Case::for_stages(self.policy, facts, 0));
        let class = policy.rules.classes().of_request(&case.facts);
        self.known.entry(class).or_insert_with(|| policy.fired(case, None, EVERY_RULE).1).named(&case.facts)
    }
}

/// What some rules compare each subject with.
#[derive(Clone, Debug, Default)]
pub(super) struct Classes {
    facts: Vec<(Subject, Compared)>,
    attributes: HashMap<Name, Compared>,
}

#[derive(Clone, Debug)]
struct Compared {
    names: NameList,
    /// In order.
    numbers: Vec<Number>,
}

impl Classes {
    pub fn of(rules: &[Rule]) -> Self {
        let mut tested = HashMap::<_, (HashSet<_>, Vec<_>)>::new();
        for test in rules.iter().filter(|rule| rule.mode != Mode::Disabled).flat_map(Rule::tests) {
            let (names, numbers) = tested.entry(&test.subject).or_default();
            names.extend(test.kind.names().into_iter().flat_map(NameList::entries));
            numbers.extend(test.kind.numbers());
        }
        let mut classes = Self::default();
        for (subject, (names, mut numbers)) in tested {
            numbers.sort_unstable();
            numbers.dedup();
            let names = NameList::new(names.into_iter().cloned().collect(), subject.is_caseless());
            match subject {
                Subject::Fact(_) => classes.facts.push((subject.clone(), Compared { names, numbers })),
                Subject::Attribute(name) => _ = classes.attributes.insert(name.clone(), Compared { names, numbers }),
            }
        }
        classes
    }

    /// All that the rules can see of a request whose gaps have been filled, and all but names that their causes can.
    #[inline(always)]
    fn of_request(&self, facts: &Facts) -> Key {
        let mut class = Key::default();
        for (subject, compared) in &self.facts {
            match subject.value(facts) {
                None => class.bits(0),
                Some(Value::Number(rank)) if subject.level(rank).is_some() => class.bits(1 + rank.as_f64() as u64),
                Some(value) => compared.sign(value, &mut class),
            }
        }
        for (name, attribute) in facts.extras.attributes.iter() {
            if let Some(compared) = self.attributes.get(name) {
                class.name(name);
                compared.sign(attribute.value(), &mut class);
            }
        }
        facts.approved_rules().iter().for_each(|rule| class.name(rule));
        class
    }
}

impl Compared {
    #[inline(always)]
    fn sign(&self, value: Value, class: &mut Key) {
        let mut place = |kind: u64, at: usize| class.bits(kind << 32 | at as u64);
        match value {
            Value::Flag(flag) => place(1, flag.into()),
            Value::Number(number) => match self.numbers.binary_search(&number) {
                Ok(at) => place(2, at),
                Err(before) => place(3, before),
            },
            Value::Text(name) => {
                self.names.each_match(name, |at| place(4, at as usize));
                place(5, 0);
            }
        }
    }
}
