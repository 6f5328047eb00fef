//! Making a witness small.

use crate::engine::{Fact, Request, TargetLimits, Word};

/// The request less every part that `shows` can do without.
pub fn shrink(mut request: Request, shows: impl Fn(&Request) -> bool) -> Request {
    let nothing = Request::default();
    loop {
        let before = request.clone();
        // An attribute is put back in place of copying the request, since there may be hundreds.
        for at in (0..request.extras.attributes.len()).rev() {
            let attribute = request.extras.attributes.remove(at);
            if !shows(&request) {
                request.extras.attributes.insert(at, attribute);
            }
        }
        let mut attempt = |drop: &dyn Fn(&mut Request)| {
            let mut smaller = request.clone();
            drop(&mut smaller);
            smaller.extras.target.take_if(|limits| **limits == TargetLimits::default());
            if smaller != request && shows(&smaller) {
                request = smaller;
            }
        };
        for &fact in Fact::ALL.iter().filter(|fact| before.shown(**fact).is_some()) {
            attempt(&|request| request.copy_fact(fact, &nothing));
        }
        if before.extras.environment.is_some() {
            attempt(&|request| request.extras.environment = None);
        }
        if before.extras.target.is_some() {
            attempt(&|request| request.set_name(Fact::Target, None));
            attempt(&|request| request.extras.target.iter_mut().for_each(|limits| limits.capabilities = None));
            attempt(&|request| request.extras.target.iter_mut().for_each(|limits| limits.min_schema_version = None));
            attempt(&|request| request.extras.target.iter_mut().for_each(|limits| limits.max_tokens = None));
            attempt(&|request| request.extras.target.iter_mut().for_each(|limits| limits.max_seconds = None));
        }
        if let Some(approval) = &before.extras.approval {
            attempt(&|request| request.extras.approval.iter_mut().for_each(|approval| approval.environment_id = None));
            attempt(&|request| request.extras.approval.iter_mut().for_each(|approval| approval.effect = None));
            for id in &approval.rules {
                attempt(&|request| request.extras.approval.iter_mut().for_each(|a| a.rules.retain(|rule| rule != id)));
            }
        }
        // Dropping one fact can free another.
        if request == before {
            // A request must state something, and no decision reads its id.
            return if request == nothing { Request { id: Some("empty".into()), ..nothing } } else { request };
        }
    }
}
