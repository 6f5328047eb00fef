//! Every request, as it is sent, in the classes that some policies and conditions can tell apart.

use std::ops::Deref;

use hashbrown::{HashMap, HashSet};

use super::approval::Approvals;
use super::circuit::{Bit, Circuit};
use super::compared::{Compared, count};
use super::domain::Domain;
use super::in_place::InPlace;
use super::{classes, shrink};
use crate::analysis::{Budget, Undecided, mentions};
use crate::engine::{
    Action, Attribute, Classification, Condition, Fact, Name, Number, Policy, Request, Subject, Trust, Word,
};

/// The facts that stages hold to a limit.
pub(super) const LIMITED: [Fact; 4] = [Fact::Classification, Fact::SchemaVersion, Fact::Tokens, Fact::Seconds];

/// Something that a witness had better do without, as a request and as the solver sees it.
type Wish = (fn(&Request) -> bool, Bit);

pub struct Space {
    circuit: Circuit,
    /// Each of the facts in order, then the attributes.
    domains: Vec<(Subject, Domain)>,
    attributes: HashMap<Name, usize>,
    /// For each of [`LIMITED`], a request from each class that states nothing else.
    pub(super) samples: [Vec<Request>; 4],
    pub(super) approvals: Approvals,
    pub(super) in_place: InPlace,
}

impl Space {
    /// It holds every request that these policies and conditions can tell apart, so it proves nothing of others.
    pub fn new(policies: &[&Policy], conditions: &[&Condition], budget: Budget) -> Self {
        Self::build(policies, conditions, budget, |circuit, subject, compared, versions| {
            compared.domain(circuit, subject, versions)
        })
    }

    /// A space that may be quicker to build, since it abridges each subject's longest list of names. No other policy
    /// can be read in it.
    /// With a `pin`, it lacks the requests that give that subject any other value.
    pub fn narrow(policies: &[&Policy], pin: Option<(&Subject, &Attribute)>, budget: Budget) -> Self {
        Self::build(policies, &[], budget, |circuit, subject, compared, versions| match pin {
            Some((pinned, value)) if pinned == subject => Domain::pinned(circuit, value),
            _ => compared.abridged().domain(circuit, subject, versions),
        })
    }

    fn build(
        policies: &[&Policy],
        conditions: &[&Condition],
        budget: Budget,
        domain: impl Fn(&Circuit, &Subject, Compared, &[Name]) -> Domain,
    ) -> Self {
        let (circuit, credentials) = (Circuit::new(budget), InPlace::credentials(policies));
        let mut all: Vec<_> = Fact::ALL.iter().map(|fact| (Subject::Fact(*fact), Compared::default())).collect();
        let (mut attributes, mut minimums) = (HashMap::new(), Vec::new());
        for policy in policies {
            mentions::lists(policy).iter().for_each(|list| all[list.fact.index()].1.lists.push(list.names));
            for (fact, keys) in mentions::tables(policy) {
                all[fact.index()].1.tables.push(keys);
            }
            for limits in policy.agents.iter().map(|(.., agent)| &agent.limits) {
                minimums.extend(limits.min_schema_version.clone());
                all[Fact::Tokens.index()].1.limits.extend(limits.max_tokens.map(Number::from));
                let seconds = limits.max_seconds.and_then(|limit| Number::from_f64(limit.as_f64()));
                all[Fact::Seconds.index()].1.limits.extend(seconds);
            }
        }
        let conditions = policies.iter().flat_map(|policy| policy.conditions()).chain(conditions.iter().copied());
        for test in conditions.flat_map(Condition::tests) {
            let at = match &test.subject {
                Subject::Fact(fact) => fact.index(),
                Subject::Attribute(name) => *attributes.entry_ref(name).or_insert_with(|| {
                    all.push((test.subject.clone(), Compared::default()));
                    all.len() - 1
                }),
            };
            all[at].1.lists.extend(test.kind.names());
            all[at].1.tested.push(test.kind.numbers());
        }
        all[Fact::CredentialScope.index()].1.lists.extend(&credentials);
        all[Fact::Tokens.index()].1.limits.push(InPlace::FEWEST_TOKENS.into());
        all[Fact::Seconds.index()].1.limits.push(0.into());
        let versions = classes::versions(distinct(minimums.into_iter().chain(InPlace::minimums(policies))));

        let domain = |(subject, compared): (Subject, Compared)| {
            let domain = domain(&circuit, &subject, compared, &versions);
            (subject, domain)
        };
        let domains: Vec<_> = all.into_iter().map(domain).collect();
        let samples = LIMITED.map(|fact| {
            let (subject, domain) = &domains[fact.index()];
            domain.values().iter().map(|value| with(Request::default(), subject, value.clone())).collect()
        });
        let rules =
            policies.iter().flat_map(|policy| policy.rules.iter()).filter(|rule| rule.then == Action::RequireApproval);
        let approvals = Approvals::new(&circuit, distinct(rules.map(|rule| rule.id.clone())));
        let in_place = InPlace::new(&circuit, policies, &domains[Fact::Seconds.index()].1);
        Self { circuit, domains, attributes, samples, approvals, in_place }
    }

    pub(super) fn fact(&self, fact: Fact) -> &Domain {
        &self.domains[fact.index()].1
    }

    pub(super) fn domain(&self, subject: &Subject) -> &Domain {
        match subject {
            Subject::Fact(fact) => self.fact(*fact),
            Subject::Attribute(name) => &self.domains[self.attributes[name]].1,
        }
    }

    /// A request that meets the goals, with no fact that `shows` can do without.
    ///
    /// `shows` asks the evaluator what the goals ask the solver. If the two disagree, nothing is claimed.
    pub(in crate::analysis) fn find(
        &self,
        goals: &[Bit],
        shows: impl Fn(&Request) -> bool,
    ) -> Result<Option<Request>, Undecided> {
        Ok(self.example(goals, &shows)?.map(|request| shrink(request, self.budget, shows)))
    }

    /// As [`Space::find`], but not yet made small.
    pub(in crate::analysis) fn example(
        &self,
        goals: &[Bit],
        shows: impl Fn(&Request) -> bool,
    ) -> Result<Option<Request>, Undecided> {
        if !self.solve(goals)? {
            return Ok(None);
        }
        let mut request = self.chosen();
        let mut goals = goals.to_vec();
        // Some facts drag others in, so that none can be dropped alone. Only the solver can steer round those.
        let missing = |fact| !self.fact(fact).given();
        let wishes: [Wish; 4] = [
            (
                |request| request.extras.target.is_none() && request.extras.environment.is_none(),
                self.in_place.none(self),
            ),
            (|request| request.name(Fact::Environment).is_none(), missing(Fact::Environment)),
            (|request| request.extras.approval.is_none(), !self.approvals.given()),
            (|request| request.name(Fact::SchemaVersion).is_none(), missing(Fact::SchemaVersion)),
        ];
        for (is_met, wish) in wishes {
            goals.push(wish);
            if is_met(&request) {
                continue;
            } else if self.solve(&goals) == Ok(true) {
                request = self.chosen();
            } else {
                goals.pop();
            }
        }
        debug_assert!(shows(&request), "the evaluator disagrees about {request:?}");
        if shows(&request) { Ok(Some(request)) } else { Err(Undecided) }
    }

    /// The request in the last answer.
    pub fn chosen(&self) -> Request {
        let mut request = (self.domains.iter())
            .fold(Request::default(), |request, (subject, domain)| with(request, subject, domain.chosen(self)));
        request.extras.approval = self.approvals.chosen(self, &request).map(Box::new);
        self.in_place.choose(self, &mut request);
        request
    }
}

impl Deref for Space {
    type Target = Circuit;

    fn deref(&self) -> &Circuit {
        &self.circuit
    }
}

fn distinct(names: impl Iterator<Item = Name>) -> Vec<Name> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}

/// The request with one more fact, given as a condition sees it.
fn with(mut request: Request, subject: &Subject, value: Option<Attribute>) -> Request {
    match (subject, value) {
        (Subject::Attribute(name), Some(value)) => request.extras.attributes.insert(name.clone(), value),
        (Subject::Fact(fact), Some(Attribute::Text(name))) => request.set_name(*fact, Some(name)),
        (Subject::Fact(fact), Some(Attribute::Number(number))) => match fact {
            Fact::Trust => request.trust = Trust::ALL.get(number.as_f64() as usize).copied(),
            Fact::Classification => request.classification = Classification::ALL.get(number.as_f64() as usize).copied(),
            Fact::Tokens => request.tokens = count(number),
            _ => request.seconds = Some(number.as_f64()),
        },
        _ => {}
    }
    request
}
