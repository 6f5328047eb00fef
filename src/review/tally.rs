//! Folding rows into a review, on all cores and in any order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::{Equivalent, HashMap, HashSet};

use super::verdicts::Judgement;
use super::{Group, Period, Review, Section, Timeline};
use crate::engine::{Mode, Policy, Status, Verdict, Word};
use crate::files::Diagnostic;
use crate::table::signature::Signature;
use crate::table::{Change, Filter, Row};
use crate::text::same_bytes;

/// Invalid lines past these are only counted.
const MOST_INVALID: usize = 1000;

/// Counts by status and by code.
#[derive(Default)]
pub struct Breakdown {
    pub statuses: BTreeMap<Status, usize>,
    pub codes: BTreeMap<String, usize>,
}

impl Breakdown {
    fn add(&mut self, status: Status, code: &str, count: usize) {
        *self.statuses.entry(status).or_default() += count;
        *self.codes.entry(code.into()).or_default() += count;
    }

    pub fn status(&self, status: Status) -> usize {
        self.statuses.get(&status).copied().unwrap_or(0)
    }
}

type Groups = HashMap<Box<[u8]>, Group>;

/// Finds a group without `memcmp`, which is slowest on the empty signature that most requests have.
#[derive(Hash)]
struct Key<'a>(&'a [u8]);

impl Equivalent<Box<[u8]>> for Key<'_> {
    fn equivalent(&self, other: &Box<[u8]>) -> bool {
        same_bytes(self.0, other)
    }
}

#[derive(Default)]
struct Tally {
    total: usize,
    invalid: usize,
    invalid_lines: BTreeMap<(usize, u64), Diagnostic>,
    written: HashMap<Verdict, usize>,
    newly_refused: usize,
    groups: Groups,
    changes: Groups,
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
        Self { judgements, let_in, tallies: (0..=rayon::current_num_threads()).map(|_| Mutex::default()).collect() }
    }

    /// Takes rows of the file with this number.
    pub fn add<'t>(&self, file: usize, rows: impl Iterator<Item = Row<'t>>) {
        let own = rayon::current_thread_index().map_or(0, |thread| thread + 1);
        let mut tally = self.tallies[own % self.tallies.len()].lock().unwrap_or_else(PoisonError::into_inner);
        rows.for_each(|row| tally.add(&row, file, &self.let_in));
    }

    pub fn finish(self, policy: &Policy) -> Review {
        let tallies = self.tallies.into_iter().map(|tally| tally.into_inner().unwrap_or_else(PoisonError::into_inner));
        let mut all = tallies.reduce(Tally::merge).unwrap_or_default();
        let mut review =
            Review { total: all.total, invalid: all.invalid, newly_refused: all.newly_refused, ..Review::default() };
        for (judgement, signature) in self.judgements {
            match all.groups.get_mut(&*signature) {
                Some(group) => group.judgements.push(judgement),
                None => review.stray_verdicts += 1,
            }
        }
        all.written
            .iter()
            .for_each(|(verdict, count)| review.written.add(verdict.status, verdict.code_text(policy), *count));
        for group in all.groups.values() {
            review.period = Period::join(review.period, group.timeline.period);
        }
        let refused = all.groups.values().filter(|group| !group.status.admitted());
        review.refused_callers = refused.flat_map(|group| group.callers.keys()).collect::<HashSet<_>>().len();
        review.invalid_lines = all.invalid_lines.into_values().take(MOST_INVALID).collect();
        (review.sections, review.changes) = (sections(all.groups), sections(all.changes));
        // Admitted requests are one group, but have two codes. Those are the same as written.
        let admitted = all.written.iter().filter(|(verdict, _)| verdict.status == Status::Allowed);
        admitted.for_each(|(verdict, count)| review.enforced.add(verdict.status, verdict.code_text(policy), *count));
        for section in review.sections.iter().filter(|section| section.status != Status::Allowed) {
            review.enforced.add(section.status, &section.code, section.count);
        }
        review
    }
}

/// Gathers groups under their code: refusals first, the largest first, and ties in the order of the log.
fn sections(groups: Groups) -> Vec<Section> {
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|group| (Reverse(group.count), group.place));
    let mut sections = Vec::<Section>::new();
    let mut places = HashMap::new();
    for group in groups {
        let code = if group.status == Status::Allowed { "" } else { &group.code };
        let at = *places.entry((code.to_owned(), group.change.clone())).or_insert(sections.len());
        if at == sections.len() {
            let Group { status, stage, code, change, .. } = &group;
            let (code, change) = (code.clone(), change.clone());
            sections.push(Section {
                status: *status,
                stage: *stage,
                code,
                change,
                count: 0,
                callers: 0,
                timeline: Timeline::default(),
                groups: Vec::new(),
            });
        }
        sections[at].count += group.count;
        sections[at].timeline.merge(&group.timeline);
        sections[at].groups.push(group);
    }
    for section in &mut sections {
        section.callers = section.groups.iter().flat_map(|group| group.callers.keys()).collect::<HashSet<_>>().len();
    }
    sections.sort_by_key(|section| {
        (section.change.as_ref().map(|(change, _)| *change), section.status.admitted(), Reverse(section.count))
    });
    sections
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
        *self.written.entry(*row.verdict()).or_default() += 1;
        let verdict = self.signature.take(row);
        self.newly_refused += usize::from(row.verdict().status.is_dry_run());
        let query = let_in
            .iter()
            .find(|(filter, _)| verdict.status == Status::Allowed && filter.matches(row))
            .map(|(_, query)| query);
        query.into_iter().for_each(|query| self.signature.push(query));

        let Self { groups, signature, .. } = self;
        match groups.get_mut(&Key(&signature.bytes)) {
            Some(group) => group,
            None => groups
                .entry(signature.bytes.as_slice().into())
                .or_insert(Group { query: query.cloned(), ..Group::new(row, file, signature, &verdict) }),
        }
        .add(row, file, &signature.numbers);
        if let Some((change, status, code)) = change(row, &verdict) {
            self.add_change(row, file, &verdict, (change, status, code));
        }
    }

    fn add_change(
        &mut self,
        row: &Row,
        file: usize,
        verdict: &Verdict,
        (change, status, code): (Change, Status, &str),
    ) {
        let (lens, signature) = (row.lens(), &mut self.signature);
        // Requests that now pass are told apart by what used to stop them.
        let failing = if verdict.status == Status::Allowed { &lens.baseline } else { &lens.policy };
        signature.clear();
        signature.add(&failing.policy, row.facts(), row.enforced(), None);
        let key =
            [&signature.bytes, status.text().as_bytes(), &[0xFF], code.as_bytes(), &[0xFF], row.code().as_bytes()]
                .concat();
        let new = || {
            let before = if code.is_empty() || status == Status::Allowed {
                status.to_string()
            } else {
                format!("{status} / {}", crate::text::brief(code))
            };
            Group {
                change: Some((change, before)),
                failing: (failing.clone(), row.enforced()),
                ..Group::new(row, file, signature, verdict)
            }
        };
        self.changes.entry(key.into()).or_insert_with(new).add(row, file, &signature.numbers);
    }

    fn merge(mut self, mut other: Self) -> Self {
        if self.groups.len() < other.groups.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.total += other.total;
        self.invalid += other.invalid;
        self.newly_refused += other.newly_refused;
        self.invalid_lines.append(&mut other.invalid_lines);
        other.written.into_iter().for_each(|(verdict, count)| *self.written.entry(verdict).or_default() += count);
        for (mine, theirs) in [(&mut self.groups, other.groups), (&mut self.changes, other.changes)] {
            for (signature, group) in theirs {
                match mine.get_mut(&signature) {
                    Some(known) => known.merge(group),
                    None => _ = mine.insert(signature, group),
                }
            }
        }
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
