//! A policy before and after one change, and how a request fares under the two.

use super::mutation::Mutation;
use super::variants::Dropped;
use crate::analysis::Undecided;
use crate::analysis::proof::{Bit, Formula, Reading, Space};
use crate::engine::{
    Attribute, Case, Fact, Facts, Mode, Name, Need, Outcome, Policy, Request, Setting, Stage, Status, Value, Verdict,
    Word,
};

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub policy: &'a Policy,
    pub mutant: &'a Policy,
    pub as_if: Option<Mode>,
}

impl<'a> Pair<'a> {
    pub fn formulas(self, space: &'a Space) -> [Formula<'a>; 2] {
        [self.policy, self.mutant].map(|policy| Reading::new(space, policy).formula(self.as_if))
    }

    pub fn verdicts(self, request: &Request) -> [Verdict; 2] {
        [self.policy, self.mutant].map(|policy| policy.judge(request.facts(), self.as_if))
    }

    /// The two verdicts, if their statuses or the codes of their findings differ.
    fn differing(self, request: &Request) -> Option<[Verdict; 2]> {
        let [before, after] = self.verdicts(request);
        let other_code =
            before.status != Status::Allowed && before.code_text(self.policy) != after.code_text(self.mutant);
        (before.status != after.status || other_code).then_some([before, after])
    }

    pub fn differ(self, request: &Request) -> bool {
        self.differing(request).is_some()
    }

    /// If the change alters the request's decision, how much else is wrong with it. Nothing is, if it gets in before
    /// or after, or fails only the setting that changed. Otherwise, that is the stages it fails before and after.
    pub fn faults(self, request: &Request) -> Option<usize> {
        let [before, after] = self.differing(request)?;
        let failed = |verdict: &Verdict| Stage::ALL.iter().filter(|it| verdict.outcome(**it) == Outcome::Fail).count();
        let is_plain = [before.status, after.status].contains(&Status::Allowed)
            || before.setting == after.setting && failed(&before) == 1;
        Some(if is_plain { 0 } else { failed(&before) + failed(&after) })
    }

    /// Whether the change alters the decision of a request that has no more faults than this.
    pub fn shows(self, request: &Request, most: usize) -> bool {
        self.faults(request).is_some_and(|faults| faults <= most)
    }

    /// A witness, from `among` some requests, that passes every check that the change leaves alone.
    pub fn faultless(self, before: &Formula, after: &Formula, among: Bit) -> Result<Option<Request>, Undecided> {
        let (space, [kept, old], [_, new]) = (before.space, before.split(after), after.split(before));
        // As one gate, the kept checks would be new to the solver for each change. As goals, they are not.
        let passes = kept.failures.iter().map(|failure| !space.all(failure.requests));
        let goals: Vec<_> = [old.decides_otherwise(&new), among].into_iter().chain(passes).collect();
        Ok(space.example(&goals, |_| true)?.filter(|request| self.differ(request)))
    }

    /// The key of the profile or boundary that holds a setting, and the fact that selects it.
    pub fn owner(self, setting: Setting) -> Option<(Fact, &'a Name)> {
        let (fact, key) = match setting {
            Setting::Agent(at, key) if key.is_of_callers() => (Fact::Caller, self.policy.agents.key(at)),
            Setting::Agent(at, _) => (Fact::Target, self.policy.agents.key(at)),
            Setting::Environment(at, _) => (Fact::Environment, self.policy.environments.key(at)),
            Setting::Boundary(at, _) => (Fact::Effect, self.policy.environment.as_ref()?.boundaries.key(at)),
            _ => return None,
        };
        Some((fact, key?))
    }

    /// A quick test that is false only for requests that the change cannot touch.
    pub fn reach(self, mutation: &Mutation) -> impl Fn(Facts) -> bool {
        let Self { policy, mutant, .. } = self;
        let pattern = mutation.dropped.as_ref().and_then(Dropped::pattern);
        let matches_entry = move |facts: Facts| {
            let Some(dropped) = &mutation.dropped else { return true };
            match (dropped.subject.value(&facts), &dropped.entry, &pattern) {
                (Some(Value::Text(name)), _, Some(pattern)) => pattern.matches(name.folded().as_str()),
                (Some(Value::Text(name)), Attribute::Text(entry), _) => name.folded() == entry.folded(),
                (Some(Value::Number(number)), Attribute::Number(entry), _) => number == *entry,
                _ => true,
            }
        };
        move |facts| {
            matches_entry(facts)
                && match mutation.setting {
                    Setting::Agent(at, _) => profiles(policy, facts).any(|own| own == at),
                    Setting::Rule(at) => {
                        let case = Case::new(policy, facts);
                        [policy, mutant].iter().any(|policy| !Need::Spared(&policy.rules[at as usize]).holds(&case))
                    }
                    setting => self.owner(setting).is_none_or(|(fact, key)| facts.name(fact) == Some(key)),
                }
        }
    }
}

/// The places of the caller's and the target's profiles.
pub fn profiles(policy: &Policy, facts: Facts) -> impl Iterator<Item = u32> {
    [Fact::Caller, Fact::Target].map(|fact| policy.agents.get(facts.name(fact)).map(|(at, _)| at)).into_iter().flatten()
}
