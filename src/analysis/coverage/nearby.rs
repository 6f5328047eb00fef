//! Showing that a change to a rule matters, without a request that is as long as the policy.
//!
//! Take a request that the policy allows, and alter some of its attributes. Only the rules that test those can object
//! now. So if the change alters the decision of those rules alone, it alters that of the whole policy.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::pair::Pair;
use crate::analysis::mentions;
use crate::engine::{Extras, Facts, Name, Policy, Request, Setting, Subject};

pub struct Nearby {
    /// For each attribute, the setting of each test of it.
    readers: HashMap<Name, Vec<Setting>>,
}

impl Nearby {
    pub fn new(policy: &Policy) -> Self {
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (condition, setting) in mentions::conditions(policy) {
            for name in condition.tests().filter_map(|test| attribute(&test.subject)) {
                readers.entry_ref(name).or_default().push(setting);
            }
        }
        Self { readers }
    }

    /// The part of a witness that some rules read. The witness is an `allowed` request with the attributes of `hint`,
    /// and without those that it `lacks`. `None` if that is no witness, or if the whole would be as quick to try.
    pub fn witness(
        &self,
        changed: Setting,
        allowed: &Request,
        hint: &Request,
        lacks: &[Subject],
        pair: Pair,
    ) -> Option<Request> {
        let stated = hint.extras.attributes.iter().map(|(name, _)| name);
        let altered: Vec<_> = stated.chain(lacks.iter().filter_map(attribute)).collect();
        let most = allowed.extras.attributes.len();
        let readers = altered.iter().filter_map(|name| self.readers.get(*name)).flatten().chain([&changed]);
        let rules: BTreeSet<_> = fewer_than(most, readers)?.into_iter().map(|it| it.rule()).collect::<Option<_>>()?;
        let tests = fewer_than(most, rules.iter().flat_map(|at| pair.policy.rules[*at as usize].tests()))?;

        let extras = &Extras { approval: allowed.extras.approval.clone(), ..Extras::default() };
        let mut request = Facts { extras, ..pair.policy.fill(allowed.facts()) }.to_request();
        tests
            .into_iter()
            .filter(|test| attribute(&test.subject).is_some())
            .for_each(|test| request.copy(&test.subject, allowed));
        altered.into_iter().for_each(|name| request.set_attribute(name, hint.facts().attribute(name).cloned()));
        let [policy, mutant] =
            &[pair.policy, pair.mutant].map(|whole| Policy { rules: whole.rules.only(&rules), ..Policy::default() });
        Pair { policy, mutant, ..pair }.differ(&request).then_some(request)
    }
}

fn attribute(subject: &Subject) -> Option<&Name> {
    if let Subject::Attribute(name) = subject { Some(name) } else { None }
}

fn fewer_than<T>(most: usize, items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items.take(most))).filter(|items| items.len() < most)
}
