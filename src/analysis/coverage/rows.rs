//! The rows that pass, indexed so that only those that a change can reach are decided again.

use hashbrown::HashMap;

use super::mutation::Mutation;
use super::pair::{Pair, profiles};
use crate::engine::{Fact, Name, Policy, Setting, Subject, Word};
use crate::table::Row;

pub struct Rows<'t> {
    all: Vec<Row<'t>>,
    by_agent: HashMap<u32, Vec<Row<'t>>>,
    /// By each name that they have once their gaps are filled, after case folding.
    by_name: HashMap<(Fact, Name), Vec<Row<'t>>>,
}

impl<'t> Rows<'t> {
    pub fn new(policy: &Policy, all: Vec<Row<'t>>) -> Self {
        let (mut by_agent, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for row in &all {
            let facts = policy.fill(row.facts());
            profiles(policy, facts).for_each(|at| by_agent.entry(at).or_default().push(*row));
            for (fact, name) in Fact::ALL.iter().filter_map(|fact| Some((*fact, facts.name(*fact)?))) {
                by_name.entry((fact, name.folded().clone())).or_default().push(*row);
            }
        }
        Self { all, by_agent, by_name }
    }

    fn naming(&self, fact: Fact, name: &Name) -> &[Row<'t>] {
        self.by_name.get(&(fact, name.folded().clone())).map_or(&[], Vec::as_slice)
    }

    /// Whether a row fails once the change is made. Each index holds all the rows that [`Pair::reach`] lets through,
    /// but for those that lack a dropped entry's fact, which no entry matches.
    pub fn notice(&self, mutation: &Mutation, pair: Pair) -> bool {
        let of_profile = match mutation.setting {
            Setting::Agent(at, _) => Some(self.by_agent.get(&at).map_or(&[][..], Vec::as_slice)),
            setting => pair.owner(setting).map(|(fact, name)| self.naming(fact, name)),
        };
        let of_entry = match mutation.pin() {
            Some((Subject::Fact(fact), name)) => Some(self.naming(*fact, name)),
            _ => None,
        };
        let rows = of_profile.into_iter().chain(of_entry).min_by_key(|rows| rows.len()).unwrap_or(&self.all);
        let (can_feel, mutant) = (pair.reach(mutation), pair.mutant);
        rows.iter().filter(|row| can_feel(row.facts())).any(|row| {
            row.expectation().is_some_and(|expect| !expect.is_met(&mutant.judge(row.facts(), row.as_if()), mutant))
        })
    }
}
