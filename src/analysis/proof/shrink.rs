//! Making a witness small.

use hashbrown::HashSet;

use crate::analysis::Budget;
use crate::engine::{Fact, Name, Request, TargetLimits, Word};

/// A list that needs something from each of so many runs is thinned no further: that could take the square of its length.
const MOST_RUNS: usize = 256;

/// The request less every part that `shows` can do without, or as many of them as there is time for.
pub fn shrink(request: Request, budget: Budget, shows: impl Fn(&Request) -> bool) -> Request {
    smallest(Witness { request, budget, shows, longest: usize::MAX })
}

/// The same for one of thousands of witnesses, each made from one that was small already. If it still has a long list,
/// the policy needs about all of that, and to try each item would take the square of its length.
pub fn shrink_roughly(request: Request, budget: Budget, shows: impl Fn(&Request) -> bool) -> Request {
    smallest(Witness { request, budget, shows, longest: 32 })
}

fn smallest(mut witness: Witness<impl Fn(&Request) -> bool>) -> Request {
    let nothing = Request::default();
    loop {
        let before = witness.request.clone();
        witness.thin(
            |request| request.extras.attributes.iter().map(|(name, _)| name.clone()).collect(),
            |request, keep| request.extras.attributes.retain(keep),
        );
        for &fact in Fact::ALL.iter().filter(|fact| before.shown(**fact).is_some()) {
            witness.attempt(|request| request.copy_fact(fact, &nothing));
        }
        if before.extras.environment.is_some() {
            witness.attempt(|request| request.extras.environment = None);
        }
        if before.extras.target.is_some() {
            witness.attempt(|request| request.set_name(Fact::Target, None));
            let mut drop_limit = |drop: fn(&mut TargetLimits)| {
                witness.attempt(|request| request.extras.target.as_deref_mut().into_iter().for_each(drop));
            };
            drop_limit(|limits| limits.capabilities = None);
            drop_limit(|limits| limits.min_schema_version = None);
            drop_limit(|limits| limits.max_tokens = None);
            drop_limit(|limits| limits.max_seconds = None);
        }
        if before.extras.approval.is_some() {
            witness.attempt(|request| request.extras.approval.iter_mut().for_each(|given| given.environment_id = None));
            witness.attempt(|request| request.extras.approval.iter_mut().for_each(|given| given.effect = None));
            witness.thin(
                |request| request.extras.approval.iter().flat_map(|given| given.rules.clone()).collect(),
                |request, keep| request.extras.approval.iter_mut().for_each(|given| given.rules.retain(keep)),
            );
        }
        // Dropping one fact can free another.
        if witness.request == before {
            // A request must state something, and no decision reads its id.
            return if before == nothing { Request { id: Some("empty".into()), ..nothing } } else { before };
        }
    }
}

struct Witness<S> {
    request: Request,
    budget: Budget,
    shows: S,
    /// A longer list is kept or dropped whole.
    longest: usize,
}

impl<S: Fn(&Request) -> bool> Witness<S> {
    fn attempt(&mut self, drop: impl FnOnce(&mut Request)) {
        if self.budget.is_spent() {
            return;
        }
        let mut smaller = self.request.clone();
        drop(&mut smaller);
        smaller.extras.target.take_if(|limits| **limits == TargetLimits::default());
        if smaller != self.request && (self.shows)(&smaller) {
            self.request = smaller;
        }
    }

    /// Drops all of a list, then halves, and so on down to single items, since few of thousands may be needed.
    fn thin(&mut self, names: fn(&Request) -> Vec<Name>, keep: impl Fn(&mut Request, &dyn Fn(&Name) -> bool)) {
        let mut size = names(&self.request).len();
        while size > 0 {
            let before = names(&self.request);
            for run in before.chunks(size).rev() {
                let run: HashSet<_> = run.iter().collect();
                self.attempt(|request| keep(request, &|name| !run.contains(name)));
            }
            let is_dense = before.len() / size >= MOST_RUNS && names(&self.request).len() == before.len();
            size = if size > self.longest || is_dense { 0 } else { size / 2 };
        }
    }
}
