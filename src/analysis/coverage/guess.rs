//! The part of the search that needs no proof over the whole policy, and that threads can share.
//!
//! An excerpt around the change is tried. If that finds nothing new, the change is equivalent. If it does, the request
//! that shows it is a hint: it is laid over requests that are known to get in, and the evaluator says whether that gives
//! a witness. A check that gets in the way joins the excerpt, and it is tried again.

use hashbrown::HashMap;

use super::Keep;
use super::excerpt::{Excerpts, Extent, can_join};
use super::mutation::Mutation;
use super::pair::Pair;
use super::variants::edited;
use crate::analysis::nearby::Nearby;
use crate::analysis::proof::{Bit, Reading, Space, shrink_roughly};
use crate::analysis::{Budget, Undecided};
use crate::engine::{Attribute, Fact, Name, NameList, Policy, Request, Rule, Setting, Status, Subject, Word};

/// With so many checks in the way, any witness will do, and the plainest is not looked for.
const FEW_OBSTACLES: usize = 4;
/// How many checks may join an excerpt before the whole policy is the quicker way.
const MOST_OBSTACLES: usize = 24;
/// How many of the latest requests that get in are kept.
const LATEST: usize = 4;

/// How far the search has come.
pub enum Lead {
    Equivalent,
    /// It may be only part of one, unless witnesses are kept.
    Witness(Request),
    Hint(Option<Hint>),
}

/// Some facts that a witness may state.
#[derive(Default)]
pub struct Hint {
    request: Request,
    /// Those that it must leave out.
    lacks: Vec<Subject>,
    /// No witness can be expected to have fewer.
    faults: usize,
}

pub struct Guesser {
    excerpts: Excerpts,
    /// `None` if witnesses are kept.
    nearby: Option<Nearby>,
    budget: Budget,
    /// The last witness that took a whole proof. The next change is often to the same setting.
    last: Option<Request>,
    /// Requests that the policy allows: the latest few, and one for each intent.
    latest: Vec<Request>,
    by_intent: HashMap<Name, Request>,
    /// For each intent that a `mayRequest` names, after case folding, a peer that may ask for it.
    askers: HashMap<Name, Name>,
}

impl Guesser {
    pub fn new(policy: &Policy, allowed: Option<Request>, keep: Keep, budget: Budget) -> Self {
        let nearby = (!keep.witnesses && !keep.scenarios).then(|| Nearby::new(policy));
        let (excerpts, latest) = (Excerpts::new(policy), allowed.into_iter().collect());
        let peers = policy.trust.as_ref().and_then(|gate| gate.peers.as_ref());
        let callers = policy.agents.iter().filter(|(_, key, _)| peers.is_none_or(|peers| peers.admits(Some(key))));
        let askers = callers.flat_map(|(_, key, agent)| {
            agent
                .may_request
                .iter()
                .flat_map(NameList::names)
                .map(|(_, intent)| (intent.folded().clone(), instance(key)))
        });
        Self { excerpts, nearby, budget, last: None, latest, by_intent: HashMap::new(), askers: askers.collect() }
    }

    pub fn lead(&self, mutation: &Mutation, pair: Pair) -> Result<Lead, Undecided> {
        if mutation.dropped.as_ref().is_some_and(|dropped| dropped.is_covered) {
            return Ok(Lead::Equivalent);
        }
        let (mut lead, mut obstacles) = (self.follow_nearby(mutation, naming(mutation, pair), pair), Vec::new());
        for extent in [Extent::Alone, Extent::InGate] {
            while let Lead::Hint(_) = lead
                && let Some([policy, mutant]) = self.excerpts.of(pair, mutation, extent, &obstacles)
            {
                lead = match self.hint(mutation, Pair { policy: &policy, mutant: &mutant, ..pair }, extent)? {
                    None => Lead::Equivalent,
                    hint => self.follow_nearby(mutation, hint, pair),
                };
                let Lead::Hint(Some(hint)) = &mut lead else { break };
                if obstacles.len() >= FEW_OBSTACLES
                    && let Some(faults) = self.candidates(hint, pair).filter_map(|request| pair.faults(&request)).min()
                {
                    return Ok(self.follow(Some(Hint { faults, ..std::mem::take(hint) }), pair));
                }
                if extent == Extent::Alone || obstacles.len() == MOST_OBSTACLES {
                    break;
                }
                let is_new = |it: &Setting| can_join(*it) && *it != mutation.setting && !obstacles.contains(it);
                let Some(obstacle) = self.deciders(hint, pair).find(is_new) else { break };
                obstacles.push(obstacle);
            }
        }
        Ok(lead)
    }

    fn follow_nearby(&self, mutation: &Mutation, hint: Option<Hint>, pair: Pair) -> Lead {
        let part = self.nearby.as_ref().zip(hint.as_ref()).and_then(|(nearby, hint @ Hint { request, lacks, .. })| {
            let stated = request.extras.attributes.iter().map(|(name, _)| name);
            let altered: Vec<_> = stated.chain(lacks.iter().filter_map(Subject::attribute)).collect();
            self.allowed(hint).find_map(|allowed| {
                let near = nearby.around(pair.policy, mutation.setting, allowed, &altered, request)?;
                let [policy, mutant] = &[pair.policy, pair.mutant].map(|whole| near.part_of(whole));
                Pair { policy, mutant, ..pair }.differ(&near.request).then_some(near.request)
            })
        });
        part.map_or_else(|| self.follow(hint, pair), Lead::Witness)
    }

    pub fn follow(&self, hint: Option<Hint>, pair: Pair) -> Lead {
        let witness = hint.as_ref().and_then(|hint| {
            let shows = |request: &Request| pair.shows(request, hint.faults);
            // A change that widens a rule may refuse one that gets in, just as it is.
            self.candidates(hint, pair)
                .chain(self.latest.iter().cloned())
                .find(shows)
                .map(|request| shrink_roughly(request, self.budget, shows))
        });
        witness.map_or(Lead::Hint(hint), Lead::Witness)
    }

    pub fn remember(&mut self, witness: &Option<Request>, pair: Pair) {
        let allowed = |request: &&Request| pair.policy.judge(request.facts(), pair.as_if).status == Status::Allowed;
        if let Some(request) = witness.as_ref().filter(allowed) {
            self.by_intent.extend(request.name(Fact::Intent).map(|intent| (intent.clone(), request.clone())));
            self.latest.insert(0, request.clone());
            self.latest.truncate(LATEST);
        }
        self.last.clone_from(witness);
    }

    /// A request that differs between two excerpts, and if possible has nothing else wrong with it.
    fn hint(&self, mutation: &Mutation, pair: Pair, extent: Extent) -> Result<Option<Hint>, Undecided> {
        let space = Space::narrow(&[pair.policy, pair.mutant], mutation.pin(), self.budget);
        let reading = Reading::new(&space, pair.policy);
        let (before, after) = (reading.formula(pair.as_if), Reading::new(&space, pair.mutant).formula(pair.as_if));
        let differing = extent.differing(&before, &after);
        if !space.solve(&[differing])? {
            return Ok(None);
        }
        let mut request = space.chosen();
        let tested: Vec<_> = pair.policy.rules.iter().flat_map(Rule::tests).map(|test| &test.subject).collect();
        // A request that leaves out what one rule tests is likely to fire many others.
        let states_all = !space.any(tested.iter().map(|subject| reading.lacks(subject)));
        if let Some(best) = pair.faultless(&before, &after, states_all)? {
            request = best;
        } else if !tested.is_empty() {
            if let Some(better) = pair.faultless(&before, &after, Bit::YES)? {
                request = better;
            } else if space.solve(&[differing, states_all])? {
                request = space.chosen();
            }
        }
        let lacks = |request: &Request| -> Vec<_> {
            let facts = pair.policy.fill(request.facts());
            tested.iter().filter(|subject| subject.value(&facts).is_none()).map(|it| (*it).clone()).collect()
        };
        let (faults, lacked) = (pair.faults(&request), lacks(&request));
        if let Some(most) = faults {
            request =
                shrink_roughly(request, self.budget, |smaller| pair.shows(smaller, most) && lacks(smaller) == lacked);
        }
        Ok(Some(Hint { request, lacks: lacked, faults: faults.filter(|_| extent == Extent::InGate).unwrap_or(0) }))
    }

    /// The settings that decide the requests which might have been witnesses.
    fn deciders(&self, hint: &Hint, pair: Pair) -> impl Iterator<Item = Setting> {
        self.candidates(hint, pair)
            .flat_map(move |request| pair.verdicts(&request))
            .filter_map(|verdict| verdict.setting)
    }

    /// Requests that the policy allows, the likeliest to suit a hint first.
    fn allowed(&self, hint: &Hint) -> impl Iterator<Item = &Request> {
        hint.request.name(Fact::Intent).and_then(|intent| self.by_intent.get(intent)).into_iter().chain(&self.latest)
    }

    fn candidates(&self, hint: &Hint, pair: Pair) -> impl Iterator<Item = Request> {
        let [caller, intent] = [Fact::Caller, Fact::Intent].map(|fact| hint.request.name(fact));
        let bases = self.allowed(hint).chain(&self.last);
        // The hint's intent or caller may be an arbitrary one that does not go with the other.
        let asked = pair.policy.agents.get(caller).and_then(|(_, it)| it.may_request.as_ref()?.entries().first());
        let asker = intent.and_then(|intent| self.askers.get(intent.folded()));
        let fitting = [(Fact::Intent, asked.map(instance)), (Fact::Caller, asker.cloned())];
        let laid_over = bases.flat_map(move |base| {
            let own = [Fact::Intent, Fact::Caller].map(|fact| (fact, base.name(fact).cloned()));
            let (request, swaps) =
                (hint.over(base), fitting.clone().into_iter().filter(|it| it.1.is_some()).chain(own));
            std::iter::once(request.clone())
                .chain(swaps.map(move |(fact, name)| edited(&request, &|request| request.set_name(fact, name.clone()))))
        });
        // A target with no profile has no limits to get in the way.
        laid_over.flat_map(|request| [request.clone(), request.with(Fact::Target, "other-target")])
    }
}

impl Hint {
    /// Another request with the hint's facts in place of its own.
    fn over(&self, base: &Request) -> Request {
        let mut request = base.clone();
        self.lacks.iter().for_each(|subject| request.copy(subject, &Request::default()));
        for &fact in Fact::ALL.iter().filter(|fact| self.request.shown(**fact).is_some()) {
            request.copy_fact(fact, &self.request);
        }
        request.extras.attributes.extend(self.request.extras.attributes.iter().cloned());
        request
    }
}

/// A request that names a dropped entry, and the profile that it was in.
fn naming(mutation: &Mutation, pair: Pair) -> Option<Hint> {
    let (dropped, mut request) = (mutation.dropped.as_ref()?, Request::default());
    match (&dropped.subject, &dropped.entry) {
        (Subject::Fact(fact), Attribute::Text(entry)) => request.set_name(*fact, Some(instance(entry))),
        (Subject::Attribute(name), Attribute::Text(entry)) => {
            request.set_attribute(name, Some(Attribute::Text(instance(entry))))
        }
        (Subject::Attribute(name), number) => request.set_attribute(name, Some(number.clone())),
        (Subject::Fact(_), _) => return None,
    }
    if let Some((fact, key)) = pair.owner(mutation.setting) {
        request.set_name(fact, Some(instance(key)));
    }
    Some(Hint { request, ..Hint::default() })
}

/// A name that an entry matches.
fn instance(entry: &Name) -> Name {
    Name::new(&entry.as_str().replace('*', "x"))
}
