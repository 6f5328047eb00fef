//! Showing what a rule does, without a request that is as long as the policy.
//!
//! Take a request that the policy allows, and alter some of its attributes. Only the rules that test those can object
//! now. So what those rules alone make of it is what the whole policy does.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::mentions;
use crate::engine::{Extras, Facts, Name, Policy, Request, Setting};

pub struct Nearby {
    /// For each attribute, the setting of each test of it.
    readers: HashMap<Name, Vec<Setting>>,
}

/// Some rules, and as much of a request as they read.
pub struct Vicinity {
    pub rules: BTreeSet<u32>,
    pub request: Request,
}

impl Vicinity {
    /// Just its rules.
    pub fn part_of(&self, policy: &Policy) -> Policy {
        Policy { rules: policy.rules.only(&self.rules), ..Policy::default() }
    }
}

impl Nearby {
    pub fn new(policy: &Policy) -> Self {
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (condition, setting) in mentions::conditions(policy) {
            for name in condition.tests().filter_map(|test| test.subject.attribute()) {
                readers.entry_ref(name).or_default().push(setting);
            }
        }
        Self { readers }
    }

    /// One rule, and the others that could object to an `allowed` request once the `altered` attributes are as in
    /// `source`. `None` if a gate could too, or if the whole would be as quick to try.
    pub fn around(
        &self,
        policy: &Policy,
        rule: Setting,
        allowed: &Request,
        altered: &[&Name],
        source: &Request,
    ) -> Option<Vicinity> {
        let most = allowed.extras.attributes.len();
        let readers = altered.iter().filter_map(|name| self.readers.get(*name)).flatten().chain([&rule]);
        let rules: BTreeSet<_> = fewer_than(most, readers)?.into_iter().map(|it| it.rule()).collect::<Option<_>>()?;
        let tests = fewer_than(most, rules.iter().flat_map(|at| policy.rules[*at as usize].tests()))?;

        let extras = &Extras { approval: allowed.extras.approval.clone(), ..Extras::default() };
        let mut request = Facts { extras, ..policy.fill(allowed.facts()) }.to_request();
        let read = tests.into_iter().map(|test| &test.subject).filter(|subject| subject.attribute().is_some());
        read.for_each(|subject| request.copy(subject, allowed));
        altered.iter().for_each(|name| request.set_attribute(name, source.facts().attribute(name).cloned()));
        Some(Vicinity { rules, request })
    }
}

fn fewer_than<T>(most: usize, items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items.take(most))).filter(|items| items.len() < most)
}
