//! Finding a request whose decision a change alters, or proving that there is none.
//!
//! A large policy has thousands of changes, too many for a proof over the whole of it each. So the [`Guesser`] goes
//! first. Failing that, the solver that already holds the policy is asked, and only then is a new proof built.

use super::Keep;
use super::guess::{Guesser, Lead};
use super::mutation::Mutation;
use super::pair::Pair;
use crate::analysis::proof::{Bit, Formula, Reading, Space, shrink};
use crate::analysis::{Budget, Undecided};
use crate::engine::{Mode, Policy, Request, Status};

pub struct Search<'a> {
    pub guesser: Guesser,
    unchanged: Formula<'a>,
    budget: Budget,
}

impl<'a> Search<'a> {
    pub fn new(space: &'a Space, policy: &'a Policy, as_if: Option<Mode>, keep: Keep, budget: Budget) -> Self {
        let unchanged = Reading::new(space, policy).formula(as_if);
        let is_allowed = |request: &Request| policy.judge(request.facts(), as_if).status == Status::Allowed;
        let allowed = space.find(&[unchanged.allowed()], is_allowed).ok().flatten();
        Self { guesser: Guesser::new(policy, allowed, keep, budget), unchanged, budget }
    }

    pub fn witness(&mut self, mutation: &Mutation, lead: Lead, pair: Pair) -> Result<Option<Request>, Undecided> {
        // More may be known by now than when the hint was first tried.
        match if let Lead::Hint(hint) = lead { self.guesser.follow(hint, pair) } else { lead } {
            Lead::Equivalent => return Ok(None),
            Lead::Witness(witness) => return Ok(Some(witness)),
            Lead::Hint(_) => self.budget.check()?,
        }
        let witness = self.prove(mutation, pair)?.map(|request| {
            let most = pair.faults(&request).unwrap_or(0);
            shrink(request, self.budget, |smaller| pair.shows(smaller, most))
        });
        self.guesser.remember(&witness, pair);
        Ok(witness)
    }

    fn prove(&self, mutation: &Mutation, pair: Pair) -> Result<Option<Request>, Undecided> {
        // The policy's own space may lack a class for a limit that has moved, so finding nothing there proves nothing.
        let after = Reading::new(self.unchanged.space, pair.mutant).formula(pair.as_if);
        if let found @ Some(_) = pair.faultless(&self.unchanged, &after, Bit::YES)? {
            return Ok(found);
        }
        let space = Space::narrow(&[pair.policy, pair.mutant], mutation.pin(), self.budget);
        let [before, after] = pair.formulas(&space);
        match pair.faultless(&before, &after, Bit::YES)? {
            None => space.example(&[before.decides_otherwise(&after)], |request| pair.differ(request)),
            found => Ok(found),
        }
    }
}
