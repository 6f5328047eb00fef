//! The values worth trying for each fact: those that a policy names, and those that rows have.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::engine::{
    Attribute, Environment, Extras, Fact, Name, NameList, Number, Policy, Side, Subject, TargetLimits, TestKind,
    Values, Word, version,
};
use crate::table::Sheet;

/// Rows may hold millions of different names. More than this helps no one choose.
const MOST_SEEN: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// In the order met, and as a set.
    values: HashMap<Subject, (Vec<Attribute>, HashSet<Attribute>)>,
    attributes: Vec<Subject>,
}

impl Vocabulary {
    /// What the policy names, and the values on either side of its limits.
    pub fn of(policy: &Policy) -> Self {
        let mut all = Self::default();
        for subject in [Fact::Trust, Fact::Classification].map(Subject::Fact) {
            (0..subject.levels().unwrap_or_default().len() as u64)
                .for_each(|rank| all.add(&subject, Attribute::Number(rank.into())));
        }
        all.add(&Subject::Fact(Fact::Approval), Attribute::Flag(true));
        if let Some(gate) = &policy.trust {
            gate.peers.iter().for_each(|peers| all.add_list(Fact::Caller, peers));
            all.add_list(Fact::Intent, &gate.intents);
            all.add_list(Fact::Risk, &gate.risk_levels);
        }
        for (_, name, agent) in policy.agents.iter() {
            let is_target = agent.limits != TargetLimits::default();
            let is_caller = agent.may_request.is_some() || agent.trust_level.is_some();
            [(Fact::Target, is_target || !is_caller), (Fact::Caller, is_caller)]
                .into_iter()
                .filter(|(_, is)| *is)
                .for_each(|(fact, _)| all.add_name(fact, name));
            agent.may_request.iter().for_each(|intents| all.add_list(Fact::Intent, intents));
            all.add_limits(&agent.limits);
        }
        if let Some(gate) = &policy.environment {
            all.add_list(Fact::Effect, gate.boundaries.keys());
            all.add_list(Fact::Effect, &gate.approval_effects);
        }
        all.add_list(Fact::Environment, policy.environments.keys());
        policy.environments.iter().for_each(|(_, _, environment)| all.add_environment(environment));
        for test in policy.conditions().flat_map(|condition| condition.tests()) {
            let subject = &test.subject;
            match &test.kind {
                TestKind::Is(values) | TestKind::Not(values) => match values {
                    Values::Names(names) => {
                        names.entries().iter().for_each(|name| all.add(subject, Attribute::Text(name.clone())))
                    }
                    Values::Numbers(numbers) => {
                        numbers.entries().iter().for_each(|number| all.add_around(subject, *number))
                    }
                    Values::Flags(_) => {
                        [false, true].into_iter().for_each(|flag| all.add(subject, Attribute::Flag(flag)))
                    }
                },
                TestKind::Compare(_, limit) => all.add_around(subject, *limit),
                TestKind::Present(_) => drop(all.entry(subject)),
            }
        }
        all
    }

    /// The names and attributes that rows have.
    pub fn of_rows(sheets: &[Arc<Sheet>]) -> Self {
        let mut all = Self::default();
        let batches = || sheets.iter().flat_map(|sheet| &sheet.batches);
        for fact in Fact::NAMED {
            let mut seen = HashSet::new();
            let names = batches().flat_map(|batch| batch.names_of(fact)).filter(|name| seen.insert(*name));
            names.take(MOST_SEEN).for_each(|name| all.add_name(fact, name));
        }
        batches().flat_map(|batch| batch.extras().iter().take(64)).for_each(|extras| all.add_extras(extras));
        all
    }

    /// These values, and after them those of `more`.
    #[must_use]
    pub fn and(mut self, more: &Self) -> Self {
        more.subjects()
            .for_each(|subject| more.get(&subject).iter().for_each(|value| self.add(&subject, value.clone())));
        self
    }

    /// A request's attributes, and what its own profiles name.
    pub fn add_extras(&mut self, extras: &Extras) {
        for (name, value) in extras.attributes.iter().take(64) {
            let subject = Subject::Attribute(name.clone());
            if self.attributes.len() < 200 && self.get(&subject).len() < 50 {
                self.add(&subject, value.clone());
            }
        }
        extras.target.iter().for_each(|limits| self.add_limits(limits));
        extras.environment.iter().for_each(|environment| self.add_environment(environment));
    }

    pub fn get(&self, subject: &Subject) -> &[Attribute] {
        self.values.get(subject).map_or(&[], |(list, _)| list)
    }

    /// The values and one more, in their own order if they have one, and else as they were met.
    pub fn sorted_with(&self, subject: &Subject, more: Option<&Attribute>) -> Vec<Attribute> {
        let mut values = self.get(subject).to_vec();
        values.extend(more.filter(|more| !values.contains(more)).cloned());
        values.sort_by_key(|value| match value {
            Attribute::Number(number) => (Some(*number), None),
            Attribute::Text(name) if *subject == Subject::Fact(Fact::SchemaVersion) => {
                (None, version::numeric(name.as_str()))
            }
            _ => (None, None),
        });
        values
    }

    /// Every fact that can sway a decision, then the attributes.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        let facts = Fact::ALL.iter().filter(|fact| fact.is_testable() || **fact == Fact::SchemaVersion);
        facts.map(|fact| Subject::Fact(*fact)).chain(self.attributes.iter().cloned())
    }

    /// The states that environments are in, or are required to be in.
    pub fn states(policy: &Policy, side: Side) -> impl Iterator<Item = &Name> {
        let required = policy
            .environment
            .iter()
            .flat_map(|gate| gate.boundaries.iter())
            .flat_map(move |(_, _, boundary)| boundary.side(side).entries());
        required.chain(policy.environments.iter().filter_map(move |(_, _, environment)| environment.side(side)))
    }

    fn entry(&mut self, subject: &Subject) -> &mut (Vec<Attribute>, HashSet<Attribute>) {
        self.values.entry(subject.clone()).or_insert_with(|| {
            self.attributes.extend(matches!(subject, Subject::Attribute(_)).then(|| subject.clone()));
            Default::default()
        })
    }

    fn add(&mut self, subject: &Subject, value: Attribute) {
        // An approval that is not valid is one that is left out.
        if (subject, &value) != (&Subject::Fact(Fact::Approval), &Attribute::Flag(false)) {
            self.extend(subject, [value]);
        }
    }

    fn extend(&mut self, subject: &Subject, values: impl IntoIterator<Item = Attribute>) {
        let (list, set) = self.entry(subject);
        list.extend(values.into_iter().filter(|value| !set.contains(value) && set.insert(value.clone())));
    }

    fn add_name(&mut self, fact: Fact, name: &Name) {
        self.add(&Subject::Fact(fact), Attribute::Text(name.clone()));
    }

    fn add_list(&mut self, fact: Fact, names: &NameList) {
        self.extend(&Subject::Fact(fact), names.entries().iter().cloned().map(Attribute::Text));
    }

    fn add_around(&mut self, subject: &Subject, limit: Number) {
        let step = |by: i128| {
            limit.as_whole().map_or_else(
                || Number::from_f64((limit.as_f64() + by as f64 / 2.0).round()),
                |whole| Number::from_whole(whole + by),
            )
        };
        let is_count = *subject == Subject::Fact(Fact::Tokens);
        let possible = |number: &Number| {
            subject.levels().is_none() && (!is_count || number.as_whole().is_some_and(|whole| whole >= 0))
        };
        [step(-1), Some(limit), step(1)]
            .into_iter()
            .flatten()
            .filter(possible)
            .for_each(|number| self.add(subject, Attribute::Number(number)));
    }

    fn add_limits(&mut self, limits: &TargetLimits) {
        limits.capabilities.iter().for_each(|intents| self.add_list(Fact::Intent, intents));
        limits.max_tokens.iter().for_each(|limit| self.add_around(&Subject::Fact(Fact::Tokens), (*limit).into()));
        limits.max_seconds.iter().for_each(|limit| self.add_around(&Subject::Fact(Fact::Seconds), *limit));
        if let Some(minimum) = &limits.min_schema_version {
            self.add_name(Fact::SchemaVersion, minimum);
            let older = match version::numeric(minimum.as_str()) {
                Some((major, minor @ 1..)) => format!("{major}.{}", minor - 1),
                Some((major @ 1.., 0)) => format!("{}.9", major - 1),
                _ => return,
            };
            self.add_name(Fact::SchemaVersion, &Name::new(&older));
        }
    }

    fn add_environment(&mut self, environment: &Environment) {
        self.add_list(Fact::Effect, &environment.allowed_effects);
        self.add_list(Fact::TargetScope, &environment.target_scopes);
        self.add_list(Fact::CredentialScope, &environment.credential_scopes);
    }
}
