//! Finding the requests that one difference between two policies can matter to.

use crate::engine::{Case, Classification, Fact, Facts, Name, NameList, Need, Policy, Rules, Trust};

pub struct Touch {
    pub requests: Requests,
    /// A bit for each.
    pub stages: u16,
}

/// All but `Lacking` go by the facts once their gaps are filled.
pub enum Requests {
    All,
    /// Those that do not state the fact.
    Lacking(Fact),
    /// Those whose fact is in the list.
    Naming(Fact, NameList),
    /// Those that meet just one of two floors.
    TrustBetween([Trust; 2]),
    /// Those that meet just one of two ceilings.
    ClassifiedBetween([Classification; 2]),
    /// Those that one of the rules fires on.
    Firing(Box<Rules>),
}

/// Some requests, as they are stated.
pub trait RequestList {
    fn len(&self) -> usize;
    fn facts(&self, at: usize) -> Facts<'_>;
    /// What a request's name in one slot of [`Fact::NAMED`] maps to. Each distinct name need be mapped only once.
    fn map_names<T: Copy>(&self, slot: usize, map: impl Fn(Option<&Name>) -> T) -> impl Fn(usize) -> T;
}

impl Touch {
    /// Adds its stages to the reach of each of its requests. A loop for each kind unpacks only the facts that it reads.
    pub fn mark(&self, policy: &Policy, list: &impl RequestList, reaches: &mut [u16]) {
        match &self.requests {
            Requests::All => self.mark_if(reaches, |_| true),
            Requests::Lacking(fact) => match fact.slot() {
                Some(slot) => self.mark_if(reaches, list.map_names(slot, |name| name.is_none())),
                None => self.mark_if(reaches, |at| list.facts(at).value(*fact).is_none()),
            },
            Requests::Naming(fact, names) => {
                let is_listed = |name: Option<&Name>| names.admits(name.or(policy.assume.name(*fact)));
                fact.slot().into_iter().for_each(|slot| self.mark_if(reaches, list.map_names(slot, is_listed)));
            }
            Requests::TrustBetween(floors) => {
                self.mark_if(reaches, |at| differ(floors.map(Need::TrustAtLeast), policy, list.facts(at)));
            }
            Requests::ClassifiedBetween(ceilings) => {
                self.mark_if(reaches, |at| differ(ceilings.map(Need::ClassificationAtMost), policy, list.facts(at)));
            }
            Requests::Firing(rules) => self.mark_if(reaches, |at| {
                let case = Case::for_stages(policy, list.facts(at), 0);
                rules.shortlisted(&case.facts, |_, rule| !Need::Spared(rule).holds(&case))
            }),
        }
    }

    #[inline(always)]
    fn mark_if(&self, reaches: &mut [u16], includes: impl Fn(usize) -> bool) {
        for (at, reach) in reaches.iter_mut().enumerate() {
            *reach |= self.stages * u16::from(includes(at));
        }
    }
}

#[inline(always)]
fn differ([old, new]: [Need; 2], policy: &Policy, stated: Facts) -> bool {
    let case = Case::for_stages(policy, stated, 0);
    old.holds(&case) != new.holds(&case)
}
