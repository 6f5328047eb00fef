//! Deciding many requests under many rules, without asking each rule about each request.

use hashbrown::HashMap;

use super::verdict::evaluate;
use super::{Case, Condition, Facts, Mode, Name, Policy, Subject, TestKind, Value, Values, Verdict};

/// More subjects than this would cost more to look up than they save.
const SUBJECTS: usize = 4;
/// So few rules are quicker asked than looked up.
const FEW_RULES: usize = 6;

/// A bit for each rule. A rule past the end has its bit set.
type Bits = Vec<u64>;

/// A list of names for each clause of a condition.
type Lists<'p> = Vec<&'p [Name]>;

/// The rules to ask about one request: those whose bit is set in every mask.
#[derive(Clone, Copy, Default)]
pub(super) struct Shortlist<'a> {
    masks: [&'a [u64]; SUBJECTS],
    is_empty: bool,
}

impl Shortlist<'_> {
    /// No rule, if an earlier verdict on the request shows that none objects. Else all.
    pub fn after(verdict: Option<&Verdict>) -> Self {
        Self {
            is_empty: verdict.is_some_and(|verdict| verdict.outcome(super::Stage::Rules) != super::Outcome::Fail),
            ..Self::default()
        }
    }

    /// The first rule on the list from `from` on. It may be past the last rule.
    #[inline]
    pub fn next(&self, from: usize) -> usize {
        let word = |at: usize| self.masks.iter().fold(u64::MAX, |bits, mask| bits & mask.get(at).unwrap_or(&u64::MAX));
        let (mut at, mut bits) = (from / 64, word(from / 64) & u64::MAX << (from % 64));
        while bits == 0 {
            (at, bits) = (at + 1, word(at + 1));
        }
        if self.is_empty { usize::MAX } else { at * 64 + bits.trailing_zeros() as usize }
    }
}

/// A policy with its rules indexed by the names that their `when` lists. It gives the verdicts of [`Policy::judge`].
pub struct Decider<'p> {
    policy: &'p Policy,
    indexes: Vec<Index<'p>>,
}

/// The rules that can fire for each name of one subject, and for any other name.
struct Index<'p> {
    subject: &'p Subject,
    listed: HashMap<&'p Name, Bits>,
    others: Bits,
}

fn key<'n>(subject: &Subject, name: &'n Name) -> &'n Name {
    if matches!(subject, Subject::Fact(fact) if fact.is_caseless()) { name.folded() } else { name }
}

/// The names of a subject outside which the condition is sure to be no, if every clause lists some.
fn listed<'p>(when: &'p Condition, subject: &Subject) -> Option<Lists<'p>> {
    let of_clause = |clause: &'p Vec<super::Test>| {
        clause.iter().filter(|test| test.subject == *subject).find_map(|test| match &test.kind {
            TestKind::Is(Values::Names(names)) if names.patterns().is_empty() => Some(names.entries()),
            _ => None,
        })
    };
    when.clauses.iter().map(of_clause).collect()
}

impl<'p> Decider<'p> {
    /// Indexing takes about as long as deciding a hundred requests.
    pub fn new(policy: &'p Policy) -> Self {
        let rules = if policy.rules.len() > FEW_RULES { &policy.rules[..] } else { &[] };
        // The first rule that is on is always asked, since that is what turns the stage on.
        let first = rules.iter().position(|rule| rule.mode != Mode::Disabled).unwrap_or(0);
        let mut lists = HashMap::<_, Vec<_>>::new();
        for (at, when) in
            rules.iter().enumerate().skip(first + 1).filter_map(|(at, rule)| Some((at, rule.when.as_ref()?)))
        {
            for test in when.clauses.iter().take(1).flatten() {
                listed(when, &test.subject)
                    .into_iter()
                    .for_each(|names| lists.entry(&test.subject).or_default().push((at, names)));
            }
        }
        let mut lists: Vec<_> = lists.into_iter().collect();
        lists.sort_by_key(|(_, rules)| std::cmp::Reverse(rules.len()));
        let index = |(subject, lists): (&'p Subject, Vec<(usize, Lists<'p>)>)| {
            let (mut listed, mut others) = (HashMap::new(), vec![u64::MAX; rules.len().div_ceil(64)]);
            lists.iter().for_each(|(at, _)| others[at / 64] &= !(1 << (at % 64)));
            for (at, names) in lists {
                for name in names.into_iter().flatten() {
                    listed.entry(key(subject, name)).or_insert_with(|| others.clone())[at / 64] |= 1 << (at % 64);
                }
            }
            Index { subject, listed, others }
        };
        Self { policy, indexes: lists.into_iter().take(SUBJECTS).map(index).collect() }
    }

    /// See [`Policy::judge`].
    pub fn judge(&self, facts: Facts, as_if: Option<Mode>) -> Verdict {
        let (case, mut shortlist) = (Case::new(self.policy, facts), Shortlist::default());
        for (mask, Index { subject, listed, others }) in shortlist.masks.iter_mut().zip(&self.indexes) {
            // A missing name, or a value of another type, rules nothing out.
            if let Some(Value::Text(name)) = subject.value(&case.facts) {
                *mask = listed.get(key(subject, name)).unwrap_or(others);
            }
        }
        evaluate(self.policy, &case, as_if, shortlist, |_, _| {})
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
            let policy = PolicyFile::parse(Source::new("policy.yaml", text)).unwrap().policy;
            let decider = Decider::new(&policy);
            for _ in 0..500 {
                let [intent, caller, risk, a] =
                    [(); 4].map(|()| pick(&["a", "A", "b", "B", "c", "d", "q", "1", "null"]));
                let text = format!(
                    "{{intent: {intent}, caller: {caller}, risk: {risk}, target: q, effect: {}, attributes: {{a: {a}}}}}",
                    pick(&["x", "y", "q"])
                );
                let request = Source::new("request.yaml", &text).request().unwrap();
                assert_eq!(decider.judge(request.facts(), None), policy.judge(request.facts(), None), "{text}");
            }
        }
    }
}
