//! Finding a request whose decision a change alters, or proving that there is none.
//!
//! A large policy has thousands of changes, too many for a proof over the whole of it each. So an excerpt
//! around the change is tried first. If that finds nothing new, the change is equivalent. If it does, the request
//! that shows it is laid over ones that are known to get in, and the evaluator says whether that is a witness.
//! Failing that, the solver that already holds the policy is asked, and only then is a new proof built.

use hashbrown::HashMap;

use super::Pair;
use super::excerpt::Excerpt;
use super::mutation::Mutation;
use crate::analysis::proof::{Formula, Reading, Space, shrink};
use crate::analysis::{Budget, Undecided};
use crate::engine::{Fact, Mode, Name, Outcome, Policy, Request, Stage, Status, Verdict, Word};

/// How far the search has come.
pub(super) enum Lead {
    Equivalent,
    Witness(Request),
    /// Some facts that a witness may state.
    Hint(Option<Request>),
}

/// The part of the search that needs no proof over the whole policy, and that threads can share.
pub(super) struct Quick {
    budget: Budget,
    /// The last witness that took a whole proof. The next change is often to the same setting.
    last: Option<Request>,
    /// Requests that the policy allows: the latest few, and one for each intent.
    latest: Vec<Request>,
    by_intent: HashMap<Name, Request>,
}

pub(super) struct Search<'a> {
    pub quick: Quick,
    unchanged: Formula<'a>,
}

impl<'a> Search<'a> {
    pub fn new(space: &'a Space, policy: &'a Policy, as_if: Option<Mode>, budget: Budget) -> Self {
        let unchanged = Reading::new(space, policy).formula(as_if);
        let is_allowed = |request: &Request| policy.judge(request.facts(), as_if).status == Status::Allowed;
        let latest = space.find(&[unchanged.allowed()], is_allowed).ok().flatten().into_iter().collect();
        Self { quick: Quick { budget, last: None, latest, by_intent: HashMap::new() }, unchanged }
    }

    pub fn witness(&mut self, lead: Lead, pair: Pair) -> Result<Option<Request>, Undecided> {
        // More may be known by now than when the hint was first tried.
        match if let Lead::Hint(hint) = lead { self.quick.follow(hint, pair) } else { lead } {
            Lead::Equivalent => return Ok(None),
            Lead::Witness(witness) => return Ok(Some(witness)),
            Lead::Hint(_) => self.quick.budget.check()?,
        }
        let witness = self.prove(pair)?.map(|request| {
            let most = faults(pair, &request);
            shrink(request, self.quick.budget, |smaller| faults(pair, smaller).is_some_and(|n| Some(n) <= most))
        });
        self.quick.remember(&witness, pair);
        Ok(witness)
    }

    fn prove(&self, pair: Pair) -> Result<Option<Request>, Undecided> {
        // The policy's own space may lack a class for a limit that has moved, so finding nothing there proves nothing.
        let after = Reading::new(self.unchanged.space, pair.mutant).formula(pair.as_if);
        if let found @ Some(_) = faultless(&self.unchanged, &after, pair)? {
            return Ok(found);
        }
        let space = Space::new(&[pair.policy, pair.mutant], &[], self.quick.budget);
        let [before, after] = pair.formulas(&space);
        match faultless(&before, &after, pair)? {
            None => space.example(&[before.decides_otherwise(&after)], |request| pair.differ(request)),
            found => Ok(found),
        }
    }
}

/// A witness that passes every check that the change leaves alone.
fn faultless(before: &Formula, after: &Formula, pair: Pair) -> Result<Option<Request>, Undecided> {
    let (space, [kept, old], [_, new]) = (before.space, before.split(after), after.split(before));
    // As one gate, the kept checks would be new to the solver for each change. As goals, they are not.
    let passes = kept.failures.iter().map(|failure| !space.all(failure.requests));
    let goals: Vec<_> = std::iter::once(old.decides_otherwise(&new)).chain(passes).collect();
    Ok(space.example(&goals, |_| true)?.filter(|request| pair.differ(request)))
}

impl Quick {
    pub fn lead(&self, mutation: &Mutation, pair: Pair) -> Result<Lead, Undecided> {
        let mut lead =
            self.follow(mutation.entry.as_ref().map(|(fact, entry)| naming(pair.policy, *fact, entry)), pair);
        for excerpt in [Excerpt::Alone, Excerpt::InGate] {
            if let Lead::Hint(_) = lead
                && let Some([policy, mutant]) = excerpt.of(pair, mutation.setting)
            {
                lead = match self.local(Pair { policy: &policy, mutant: &mutant, ..pair }, excerpt)? {
                    None => Lead::Equivalent,
                    hint => self.follow(hint, pair),
                };
            }
        }
        Ok(lead)
    }

    fn follow(&self, hint: Option<Request>, pair: Pair) -> Lead {
        match hint.as_ref().and_then(|hint| self.complete(hint, pair)) {
            Some(request) => Lead::Witness(shrink(request, self.budget, |request| shows_plainly(pair, request))),
            None => Lead::Hint(hint),
        }
    }

    fn remember(&mut self, witness: &Option<Request>, pair: Pair) {
        let allowed = |request: &&Request| pair.policy.judge(request.facts(), pair.as_if).status == Status::Allowed;
        if let Some(request) = witness.as_ref().filter(allowed) {
            self.by_intent.extend(request.name(Fact::Intent).map(|intent| (intent.clone(), request.clone())));
            self.latest.insert(0, request.clone());
            self.latest.truncate(4);
        }
        self.last.clone_from(witness);
    }

    /// A request that differs between two excerpts, and if possible has nothing else wrong with it.
    fn local(&self, pair: Pair, excerpt: Excerpt) -> Result<Option<Request>, Undecided> {
        let space = Space::new(&[pair.policy, pair.mutant], &[], self.budget);
        let [before, after] = pair.formulas(&space);
        let unlike = excerpt.differing(&before, &after);
        let one_passes = space.any([before.allowed(), after.allowed()]);
        match space.find(&[unlike, one_passes], |request| shows_plainly(pair, request))? {
            None => space.example(&[unlike], |_| true),
            plain => Ok(plain),
        }
    }

    fn complete(&self, hint: &Request, pair: Pair) -> Option<Request> {
        let same_intent = hint.name(Fact::Intent).and_then(|intent| self.by_intent.get(intent));
        let bases = same_intent.into_iter().chain(&self.latest).chain(&self.last);
        // The hint's intent or caller may be an arbitrary one that the rest of the policy refuses.
        let laid_over = [None, Some(Fact::Intent), Some(Fact::Caller)].into_iter().flat_map(|kept| {
            bases.clone().map(move |base| {
                let mut request = base.clone();
                for &fact in Fact::ALL.iter().filter(|fact| Some(**fact) != kept && hint.shown(**fact).is_some()) {
                    request.copy_fact(fact, hint);
                }
                request.extras.attributes.extend(hint.extras.attributes.iter().cloned());
                request
            })
        });
        // A target with no profile has no limits to get in the way.
        let mut candidates =
            laid_over.flat_map(|request| [request.clone(), request.with(Fact::Target, "other-target")]);
        candidates.find(|request| shows_plainly(pair, request))
    }
}

/// How many stages the request fails, before and after together, if the change alters its decision.
fn faults(pair: Pair, request: &Request) -> Option<usize> {
    let failed = |verdict: &Verdict| Stage::ALL.iter().filter(|s| verdict.outcome(**s) == Outcome::Fail).count();
    pair.verdicts(request).map(|verdicts| verdicts.iter().map(failed).sum())
}

/// Whether the change alters the decision of a request that has nothing else wrong with it.
fn shows_plainly(pair: Pair, request: &Request) -> bool {
    let is_only_fault = |verdict: &Verdict, stage| {
        Stage::ALL.iter().all(|other| Some(*other) == stage || verdict.outcome(*other) != Outcome::Fail)
    };
    pair.verdicts(request).is_some_and(|[before, after]| {
        [before.status, after.status].contains(&Status::Allowed)
            || before.setting == after.setting && is_only_fault(&before, before.stage())
    })
}

/// A request that names a list's entry and, if that is a caller, something it may ask for.
fn naming(policy: &Policy, fact: Fact, entry: &Name) -> Request {
    let mut request = Request::default().with(fact, &entry.as_str().replace('*', "x"));
    let caller = policy.agents.get(request.name(Fact::Caller));
    if let Some(intent) = caller.and_then(|(_, agent)| agent.may_request.as_ref()?.entries().first()) {
        request = request.with(Fact::Intent, &intent.as_str().replace('*', "x"));
    }
    request
}
