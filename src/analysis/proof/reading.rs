//! Every request as one policy sees it: which of them meet each kind of need.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::in_place::InPlace;
use super::space::LIMITED;
use super::{Bit, Space};
use crate::engine::{
    Action, ApprovalStatus, Attribute, Case, Condition, Fact, Facts, Name, NameList, Need, Number, Policy, Profiles,
    Rule, Side, Subject, Test, TestKind, Trust, Truth, Value, Word,
};

pub struct Reading<'a> {
    pub space: &'a Space,
    pub(super) policy: &'a Policy,
    /// The requests that select each profile and each boundary.
    pub(super) callers: Vec<Bit>,
    pub(super) targets: Vec<Bit>,
    pub(super) environments: Vec<Bit>,
    pub(super) boundaries: Vec<Bit>,
    pub(super) any_environment: Bit,
    /// For each side, the requests that select an environment in each state.
    states: [Profiles<Bit>; 2],
    /// The requests at each level, once trust is lowered and filled.
    trust: Vec<Bit>,
    /// The space's samples, with their gaps filled.
    samples: [Vec<Case<'a>>; 4],
    limits: RefCell<HashMap<(Fact, Attribute), Bit>>,
}

impl<'a> Reading<'a> {
    pub fn new(space: &'a Space, policy: &'a Policy) -> Self {
        let selecting = |fact, keys| space.fact(fact).selecting(space, keys);
        let callers = selecting(Fact::Caller, policy.agents.keys());
        let levels = || [None].into_iter().chain(Trust::ALL.iter().copied().map(Some));
        let mut trust = vec![Bit::NO; Trust::ALL.len()];
        for ceiling in levels() {
            let with = |has: &dyn Fn(Option<Trust>) -> bool| {
                let agents = policy.agents.iter().filter(|(.., agent)| has(agent.trust_level));
                space.any(agents.map(|(at, ..)| callers[at as usize]))
            };
            let capped = if ceiling.is_some() { with(&|own| own == ceiling) } else { !with(&|own| own.is_some()) };
            for (class, stated) in levels().enumerate() {
                let level = &mut trust[policy.trust_of(stated, ceiling).index()];
                *level = space.any([*level, space.all([capped, space.fact(Fact::Trust).class().is(class)])]);
            }
        }
        let environments = selecting(Fact::Environment, policy.environments.keys());
        let states = [Side::Filesystem, Side::Network].map(|side| {
            let mut states = BTreeMap::<_, Vec<_>>::new();
            for (at, state) in policy.environments.iter().filter_map(|(at, _, place)| Some((at, place.side(side)?))) {
                states.entry(state.as_str()).or_default().push(environments[at as usize]);
            }
            Profiles::new(states.into_iter().map(|(state, places)| (Name::new(state), space.any(places))).collect())
        });
        Self {
            any_environment: space.any(environments.iter().copied()),
            environments,
            states,
            targets: selecting(Fact::Target, policy.agents.keys()),
            boundaries: (policy.environment.iter())
                .flat_map(|gate| selecting(Fact::Effect, gate.boundaries.keys()))
                .collect(),
            samples: (space.samples.each_ref())
                .map(|samples| samples.iter().map(|sample| Case::new(policy, sample.facts())).collect()),
            limits: RefCell::default(),
            space,
            policy,
            callers,
            trust,
        }
    }

    /// The requests for which a condition is `floor` or better.
    pub fn reaches(&self, condition: &Condition, floor: Truth) -> Bit {
        let clause = |tests: &Vec<Test>| self.space.all(tests.iter().map(|test| self.test(test, floor)));
        self.space.any(condition.clauses().iter().map(clause))
    }

    /// The requests whose `when` is `floor` or better, and whose `unless` is not yes.
    pub fn covers(&self, when: &Option<Condition>, floor: Truth, unless: &Option<Condition>) -> Bit {
        let when = when.iter().map(|when| self.reaches(when, floor));
        self.space.all(when.chain(unless.iter().map(|unless| !self.reaches(unless, Truth::Yes))))
    }

    /// The requests that a rule fires on, whether or not an approval answers it.
    pub fn fires(&self, rule: &Rule) -> Bit {
        self.covers(&rule.when, Truth::Unknown, &rule.unless)
    }

    /// The requests that lack a fact, even once gaps are filled.
    pub fn lacks(&self, subject: &Subject) -> Bit {
        self.passing(subject, &[], |value| value.is_none())
    }

    fn test(&self, Test { subject, kind }: &Test, floor: Truth) -> Bit {
        let Some(names) = kind.names() else {
            return self.passing(subject, kind.numbers(), |value| kind.truth(value) >= floor);
        };
        let is_text = self.passing(subject, &[], |value| matches!(value, Some(Value::Text(_))));
        let listed = self.listed(subject, names);
        let yes = if matches!(kind, TestKind::Is(_)) { listed } else { self.space.all([is_text, !listed]) };
        if floor == Truth::Yes { yes } else { self.space.any([yes, !is_text]) }
    }

    /// The facts of a request that states none.
    fn assumed(&self) -> &Facts<'a> {
        &self.samples[0][0].facts
    }

    /// The requests whose filled value passes a test that reads no text and compares only with `limits`.
    fn passing(&self, subject: &Subject, limits: &[Number], test: impl Fn(Option<Value>) -> bool) -> Bit {
        let space = self.space;
        match subject {
            Subject::Fact(Fact::Trust) => {
                let levels = (0u64..).zip(&self.trust).filter(|(rank, _)| test(Some(Value::Number((*rank).into()))));
                space.any(levels.map(|(_, level)| *level))
            }
            Subject::Fact(Fact::Approval) => {
                let accepted =
                    space.all([space.approvals.has(ApprovalStatus::Active), self.meets(Need::ApprovalInScope)]);
                space.pick(accepted, test(Some(Value::Flag(true))).into(), test(Some(Value::Flag(false))).into())
            }
            _ => space
                .domain(subject)
                .passing(space, limits, |value| test(value.or_else(|| subject.value(self.assumed())))),
        }
    }

    fn listed(&self, subject: &Subject, list: &NameList) -> Bit {
        let domain = self.space.domain(subject);
        let assumed = matches!(subject.value(self.assumed()), Some(Value::Text(name)) if list.admits(Some(name)));
        self.space.any([domain.listed(self.space, list), if assumed { !domain.given() } else { Bit::NO }])
    }

    /// Asks the evaluator about a request from each class of the one fact that the need reads.
    fn within(&self, fact: Fact, limit: Attribute, need: Need) -> Bit {
        *self.limits.borrow_mut().entry((fact, limit)).or_insert_with_key(|(_, limit)| {
            let domain = self.space.fact(fact);
            let cuts = match limit {
                Attribute::Number(limit) => domain.cuts(&[*limit]),
                minimum => domain.version_cuts(&minimum.to_string()),
            };
            let samples = &self.samples[LIMITED.iter().take_while(|limited| **limited != fact).count()];
            domain.class().among(self.space, cuts, |class| need.holds(&samples[class]))
        })
    }

    pub(super) fn brings_environment(&self) -> Bit {
        self.space.all([self.space.in_place.environment, self.space.fact(Fact::Environment).given()])
    }

    pub(super) fn meets(&self, need: Need) -> Bit {
        let (space, approvals) = (self.space, &self.space.approvals);
        match need {
            Need::Missing(fact) => self.lacks(&Subject::Fact(fact)),
            Need::Naming(_) => Bit::NO,
            Need::Listed(fact, list) => self.listed(&Subject::Fact(fact), list),
            Need::TrustAtLeast(floor) => space.any(self.trust[floor.index()..].iter().copied()),
            Need::ClassificationAtMost(ceiling) => {
                self.within(Fact::Classification, Attribute::Number((ceiling.index() as u64).into()), need)
            }
            Need::VersionAtLeast(minimum) => self.within(Fact::SchemaVersion, Attribute::Text(minimum.clone()), need),
            Need::TokensAtMost(limit) => self.within(Fact::Tokens, Attribute::Number(limit.into()), need),
            Need::SecondsAtMost(limit) => self.within(Fact::Seconds, Attribute::Number(limit), need),
            Need::KnownEnvironment if self.environments.is_empty() => self.brings_environment(),
            Need::KnownEnvironment => self.any_environment,
            Need::KnownBoundary => space.any(self.boundaries.iter().copied()),
            Need::Boundary { side, required, .. } => {
                let states = &self.states[side.index()];
                space.any(states.admitted_by(required).into_iter().filter_map(|at| states.at(at)).map(|(_, bit)| *bit))
            }
            Need::Approval => approvals.given(),
            Need::ApprovalNot(status) => !approvals.has(status),
            Need::ApprovalInScope => approvals.in_scope(space, |fact| space.fact(fact).given()),
            Need::Possibly(condition) => self.reaches(condition, Truth::Unknown),
            Need::Spared(rule) if rule.then == Action::Block => !self.fires(rule),
            Need::Spared(rule) => space.any([!self.fires(rule), approvals.answers(space, &rule.id)]),
        }
    }

    /// As [`Reading::meets`], but the limit is the one that the request brings.
    pub(super) fn meets_in_place(&self, need: Need) -> Bit {
        let (space, brought) = (self.space, &self.space.in_place);
        match need {
            Need::Listed(Fact::Intent, _) => !brought.serves_nothing,
            Need::Listed(fact @ Fact::Effect, _) => space.all([!brought.no_effects, space.fact(fact).given()]),
            Need::Listed(fact @ Fact::TargetScope, _) => space.all([!brought.no_scopes, space.fact(fact).given()]),
            Need::Listed(fact @ Fact::CredentialScope, _) => space.any(
                (brought.credentials.options())
                    .map(|(chosen, list)| space.all([chosen, self.meets(Need::Listed(fact, list))])),
            ),
            Need::VersionAtLeast(_) => space.any(brought.minimum.options().map(|(chosen, minimum)| {
                space.all(minimum.iter().map(|minimum| self.meets(Need::VersionAtLeast(minimum))).chain([chosen]))
            })),
            Need::TokensAtMost(_) => {
                space.any([!brought.limits_tokens, self.meets(Need::TokensAtMost(InPlace::FEWEST_TOKENS))])
            }
            Need::SecondsAtMost(_) => {
                space.any([!brought.limits_seconds, self.meets(Need::SecondsAtMost(brought.shortest))])
            }
            Need::Boundary { side, required, .. } => brought.sides[side.index()].listed(space, required),
            _ => self.meets(need),
        }
    }
}
