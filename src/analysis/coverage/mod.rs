//! Which small changes to a policy no expectation would notice.

mod excerpt;
mod guess;
mod mutation;
mod pair;
mod part;
mod rows;
mod search;
mod variants;

use hashbrown::HashSet;
use rayon::prelude::*;

use self::guess::Lead;
use self::mutation::Mutation;
use self::pair::Pair;
use self::rows::Rows;
use self::search::Search;
use super::proof::Space;
use super::{Budget, Undecided};
use crate::engine::{Mode, Policy, Request, Setting};
use crate::files::PolicyFile;
use crate::files::emit::{self, NewScenario};
use crate::table::{Filter, Sort, Table};

/// How many of the latest new scenarios are tried on a change before it gets its own.
const SHARED_AMONG: usize = 64;

/// How many changes the threads try before they share what was found. The result depends on this, and not on them.
const ROUND: usize = 128;
/// Each thread needs a copy of the policy.
const MOST_THREADS: usize = 8;

/// Which requests to keep. Each may be as long as the policy, and there may be one for each change.
#[derive(Clone, Copy)]
pub struct Keep {
    pub witnesses: bool,
    pub scenarios: bool,
}

#[derive(Default)]
pub struct Coverage {
    pub caught: usize,
    pub missed: Vec<Missed>,
    /// The changes that are proved to alter no status and no code of a refusal.
    pub equivalent: usize,
    /// The changes that there was no time for.
    pub undecided: usize,
    /// The rows that fail already, and so can notice nothing.
    pub failing: usize,
    /// Scenarios that catch all of `missed`, if they are kept.
    pub scenarios: Vec<NewScenario>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Missed {
    pub change: String,
    /// Its line in the policy.
    pub line: u64,
    #[serde(skip)]
    pub setting: Setting,
    /// A request whose decision it alters, if those are kept.
    pub witness: Option<Request>,
}

/// Tries each change on the rows that match `filter` and pass.
pub fn coverage(table: &Table, filter: &Filter, keep: Keep, budget: Budget) -> Coverage {
    let (file, as_if) = (&table.lens.policy, table.lens.as_if());
    let policy = &file.policy;
    let selection = table.select(filter, Sort::File);
    let rows = selection.iter().map(|id| table.row(id));
    let failing = rows.clone().filter(|row| row.passed() == Some(false)).count();
    let rows = Rows::new(policy, rows.filter(|row| row.passed() == Some(true)).collect());
    let space = Space::new(&[policy], &[], budget);
    let mut trial = Trial {
        file,
        as_if,
        keep,
        budget,
        rows,
        search: Search::new(&space, policy, as_if, keep, budget),
        copies: vec![policy.clone(); rayon::current_num_threads().min(MOST_THREADS)],
        names: HashSet::new(),
        coverage: Coverage { failing, ..Coverage::default() },
    };
    let mut round = Vec::new();
    mutation::each(policy, &mut |make| {
        if budget.is_spent() {
            return trial.coverage.undecided += 1;
        }
        round.push(make());
        if round.len() == ROUND {
            trial.run(std::mem::take(&mut round));
        }
    });
    trial.run(round);
    trial.coverage.missed.sort_by_key(|missed| missed.line);
    trial.coverage
}

struct Trial<'a> {
    file: &'a PolicyFile,
    as_if: Option<Mode>,
    keep: Keep,
    budget: Budget,
    rows: Rows<'a>,
    search: Search<'a>,
    /// One for each thread to make its changes in.
    copies: Vec<Policy>,
    /// Those of the new scenarios.
    names: HashSet<String>,
    coverage: Coverage,
}

impl Trial<'_> {
    fn run(&mut self, mut round: Vec<Mutation>) {
        let (policy, as_if, budget, rows, guesser) =
            (&self.file.policy, self.as_if, self.budget, &self.rows, &self.search.guesser);
        let lead = |mutation: &Mutation, mutant: &Policy| -> Result<Option<Lead>, Undecided> {
            budget.check()?;
            let pair = Pair { policy, mutant, as_if };
            (!rows.notice(mutation, pair)).then(|| guesser.lead(mutation, pair)).transpose()
        };
        let shares = round.par_chunks_mut(ROUND.div_ceil(self.copies.len())).zip(&mut self.copies);
        let leads: Vec<_> =
            shares.flat_map_iter(|(share, copy)| share.iter_mut().map(move |one| one.with(copy, lead))).collect();

        let mut copy = std::mem::take(&mut self.copies[0]);
        for (mut mutation, lead) in round.into_iter().zip(leads) {
            match lead {
                Ok(None) => self.coverage.caught += 1,
                Ok(Some(lead)) => mutation.with(&mut copy, |mutation, mutant| {
                    self.settle(mutation, lead, Pair { policy, mutant, as_if });
                }),
                Err(Undecided) => self.coverage.undecided += 1,
            }
        }
        self.copies[0] = copy;
    }

    /// Counts a change that no row noticed.
    fn settle(&mut self, mutation: &Mutation, lead: Lead, pair: Pair) {
        let (coverage, Pair { policy, as_if, .. }) = (&mut self.coverage, pair);
        let witness = match self.search.witness(mutation, lead, pair) {
            Err(Undecided) => return coverage.undecided += 1,
            Ok(None) => return coverage.equivalent += 1,
            Ok(Some(witness)) => witness,
        };
        let can_feel = pair.reach(mutation);
        let mut latest = coverage.scenarios.iter().rev().take(SHARED_AMONG).map(|earlier| &earlier.request);
        if self.keep.scenarios && !latest.any(|request| can_feel(request.facts()) && pair.differ(request)) {
            let mut name = format!("Guards against {}", mutation.change);
            while !self.names.insert(name.clone()) {
                name += " again";
            }
            let verdict = policy.judge(witness.facts(), as_if);
            let expect = emit::expectation(verdict.status, verdict.code_text(policy));
            coverage.scenarios.push(NewScenario { name, mode: as_if, request: witness.clone(), expect });
        }
        let line = self.file.line(mutation.setting).unwrap_or(1);
        coverage.missed.push(Missed {
            change: mutation.change.clone(),
            line,
            setting: mutation.setting,
            witness: self.keep.witnesses.then_some(witness),
        });
    }
}
