//! Summing up the failures of requests that fire many rules. Mostly they leave out the same facts, and so fire the same.

use hashbrown::HashMap;

use super::{Facts, Failures, Key, Number, Policy, Rule, Sign, Stage, Subject, Value, Verdict};

/// Requests that the rules cannot tell apart are put to them once.
pub(crate) struct Alike<'a> {
    policy: &'a Policy,
    /// What the rules test, each with the numbers that they compare it with, in order.
    tested: Vec<(&'a Subject, Vec<Number>)>,
    known: HashMap<Key, Failures>,
}

impl<'a> Alike<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let mut tested = HashMap::<_, Vec<_>>::new();
        for test in policy.rules.iter().flat_map(Rule::tests) {
            tested.entry(&test.subject).or_default().extend(test.kind.numbers());
        }
        for numbers in tested.values_mut() {
            numbers.sort_unstable();
            numbers.dedup();
        }
        Self { policy, tested: tested.into_iter().collect(), known: HashMap::new() }
    }

    /// The same as [`Policy::failures`], for a request whose verdict shows that it fails a rule.
    pub fn failures(&mut self, facts: Facts, verdict: &Verdict) -> Failures {
        let (policy, rules) = (self.policy, Stage::Rules.bit());
        let class = self.class(&policy.fill(facts));
        let of_rules = *self.known.entry(class).or_insert_with(|| policy.failures_in(rules, facts, None));
        policy.failures_in(verdict.failed & !rules, facts, None).then(of_rules)
    }

    /// All that the rules, and the causes that they give, can see of a request.
    fn class(&self, facts: &Facts) -> Key {
        let mut class = Key::default();
        for (subject, numbers) in &self.tested {
            let (kind, bits) = match subject.value(facts) {
                None => (0, 0),
                Some(Value::Flag(flag)) => (1, flag.into()),
                Some(Value::Text(name)) => (2, name.hashed()),
                Some(Value::Number(rank)) if subject.level(rank).is_some() => (3, rank.as_f64() as u64),
                Some(Value::Number(number)) => match numbers.binary_search(&number) {
                    Ok(at) => (4, at as u64),
                    Err(before) => (5, before as u64),
                },
            };
            class = class.and(kind).and(bits);
        }
        facts.approved_rules().iter().for_each(|rule| class.name(rule));
        class
    }
}
