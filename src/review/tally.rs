//! Folding rows into a review, on all cores and in any order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::callers::Roster;
use super::groups::Groups;
use super::verdicts::Judgement;
use super::{Group, Review};
use crate::engine::{Fact, Mode, Policy, Status, Verdict, Word};
use crate::files::{Diagnostic, emit};
use crate::table::signature::Signature;
use crate::table::{Change, Filter, Row};
use crate::text::brief;

/// Invalid lines past these are only counted.
const MOST_INVALID: usize = 1000;

#[derive(Default)]
struct Tally {
    total: usize,
    invalid: usize,
    invalid_lines: BTreeMap<(usize, u64), Diagnostic>,
    /// For each of the policy's codes, how many have each status as it is written.
    written: Vec<[usize; Status::ALL.len()]>,
    groups: Groups,
    changes: Groups,
    roster: Roster,
    signature: Signature,
}

/// Takes rows from any thread.
pub struct Reviewer {
    /// Each verdict, and the signature of the group that it is about now.
    judgements: Vec<(Arc<Judgement>, Vec<u8>)>,
    /// The traffic of the refusals that were judged and have since been let in. It stays a group of its own.
    let_in: Vec<(Filter, String)>,
    /// One for each thread.
    tallies: Vec<Mutex<Tally>>,
}

impl Reviewer {
    pub fn new(policy: &Policy, judgements: Vec<Judgement>) -> Self {
        let mut let_in = Vec::new();
        let attach = |judgement: Judgement| {
            let mut signature = Signature::default();
            if signature.add(policy, judgement.request.facts(), Some(Mode::Enforce), None).status == Status::Allowed
                && let Some((query, Ok(filter))) =
                    judgement.traffic.as_ref().map(|query| (query, query.parse::<Filter>()))
            {
                signature.push(query);
                let_in.push((filter, query.clone()));
            }
            (Arc::new(judgement), signature.bytes)
        };
        let judgements = judgements.into_iter().map(attach).collect();
        // The narrowest query has the first claim on a request.
        let_in.sort_by_key(|(_, query)| Reverse(query.matches(' ').count()));
        let tally = |_| Mutex::new(Tally { written: policy.codes().map(|_| [0; _]).collect(), ..Tally::default() });
        Self { judgements, let_in, tallies: (0..=rayon::current_num_threads()).map(tally).collect() }
    }

    /// Takes rows of the file with this number.
    pub fn add<'t>(&self, file: usize, rows: impl Iterator<Item = Row<'t>>) {
        let own = rayon::current_thread_index().map_or(0, |thread| thread + 1);
        let mut tally = self.tallies[own % self.tallies.len()].lock().unwrap_or_else(PoisonError::into_inner);
        rows.for_each(|row| tally.add(&row, file, &self.let_in));
    }

    pub fn finish(self, policy: &Policy) -> Review {
        let tallies = self.tallies.into_iter().map(|tally| tally.into_inner().unwrap_or_else(PoisonError::into_inner));
        let mut all = tallies.filter(|tally| tally.total > 0).reduce(Tally::merge).unwrap_or_default();
        let mut review = Review { total: all.total, invalid: all.invalid, ..Review::default() };
        for (judgement, signature) in self.judgements {
            match all.groups.get_mut(&signature) {
                Some(group) => group.judgements.push(judgement),
                None => review.stray_verdicts += 1,
            }
        }
        review.invalid_lines = all.invalid_lines.into_values().take(MOST_INVALID).collect();
        for (code, counts) in policy.codes().zip(all.written) {
            for (&status, count) in Status::ALL.iter().zip(counts).filter(|(_, count)| *count > 0) {
                review.written.add(status, code, count);
                // Admitted requests are one group, but have two codes. Those are the same as written.
                if status == Status::Allowed {
                    review.enforced.add(status, code, count);
                }
            }
        }
        let callers = Arc::new(all.roster.into_names());
        review.with_sections(all.groups.into_sections(&callers), all.changes.into_sections(&callers))
    }
}

impl Tally {
    #[inline]
    fn add(&mut self, row: &Row, file: usize, let_in: &[(Filter, String)]) {
        self.total += 1;
        if let Some(problem) = row.problem() {
            self.invalid += 1;
            self.invalid_lines.insert((file, row.line()), problem.clone());
            if self.invalid_lines.len() > MOST_INVALID {
                self.invalid_lines.pop_last();
            }
            return;
        }
        self.written[row.verdict().code_index()][row.verdict().status.index()] += 1;
        let verdict = self.signature.take(row);
        let query = let_in
            .iter()
            .find(|(filter, _)| verdict.status == Status::Allowed && filter.matches(row))
            .map(|(_, query)| query);
        query.into_iter().for_each(|query| self.signature.push(query));

        let caller = row.name_of(Fact::Caller).map(|caller| self.roster.number(caller));
        let Self { groups, signature, .. } = self;
        let new = || Group { query: query.cloned(), ..Group::new(row, file, signature, &verdict) };
        groups.get_or_add(&signature.bytes, new).add(row, file, caller, &signature.numbers);
        if let Some((change, status, code)) = change(row, &verdict) {
            self.add_change(row, (file, caller), &verdict, (change, status, code));
        }
    }

    fn add_change(
        &mut self,
        row: &Row,
        (file, caller): (usize, Option<u32>),
        verdict: &Verdict,
        (change, status, code): (Change, Status, &str),
    ) {
        let (lens, signature) = (row.lens(), &mut self.signature);
        // Requests that now pass are told apart by what used to stop them.
        let failing = if verdict.status == Status::Allowed { &lens.baseline } else { &lens.policy };
        signature.clear();
        signature.add(&failing.policy, row.facts(), row.enforced(), None);
        let key = [
            &signature.bytes,
            &[change as u8][..],
            status.text().as_bytes(),
            &[0xFF],
            code.as_bytes(),
            &[0xFF],
            row.code().as_bytes(),
        ]
        .concat();
        let new = || {
            let before = if code.is_empty() { status.to_string() } else { emit::expectation(status, &brief(code)) };
            Group {
                change: Some((change, before)),
                failing: (failing.clone(), row.enforced()),
                ..Group::new(row, file, signature, verdict)
            }
        };
        self.changes.get_or_add(&key, new).add(row, file, caller, &signature.numbers);
    }

    fn merge(mut self, mut other: Self) -> Self {
        self.total += other.total;
        self.invalid += other.invalid;
        self.invalid_lines.append(&mut other.invalid_lines);
        let written = self.written.as_flattened_mut().iter_mut().zip(other.written.as_flattened());
        written.for_each(|(count, more)| *count += more);
        let callers: Vec<_> = other.roster.into_names().iter().map(|caller| self.roster.number(caller)).collect();
        self.groups.merge(other.groups, &callers);
        self.changes.merge(other.changes, &callers);
        self
    }
}

/// How a row's decision differs from the baseline's or, with no other baseline, from the one that the log recorded.
/// A dry run hides what an edit loosens, so the two are compared as if enforced first.
fn change<'t>(row: &Row<'t>, enforced: &Verdict) -> Option<(Change, Status, &'t str)> {
    let lens = row.lens();
    let differs = |(before, code): (Status, &'t str), now: &Verdict| {
        let same_code = code.is_empty() || code == now.code_text(row.policy());
        Change::between(before, now.status, same_code).map(|change| (change, before, code))
    };
    if Arc::ptr_eq(&lens.policy, &lens.baseline) {
        let recorded = row.recorded()?;
        let code = recorded.code.as_ref().map_or("", |code| code.as_str());
        return differs((recorded.status, code), row.verdict()).map(|as_written| {
            differs((recorded.status.enforced(), code), enforced)
                .map_or(as_written, |(change, ..)| (change, recorded.status, code))
        });
    }
    let (written, code) = row.before();
    let before = if written.status == Status::Allowed {
        *written
    } else {
        lens.baseline.policy.judge(row.facts(), row.enforced())
    };
    differs((before.status, before.code_text(&lens.baseline.policy)), enforced)
        .or_else(|| differs((written.status, code), row.verdict()))
}
