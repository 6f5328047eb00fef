//! Which groups a row belongs to: one for its decision, and one more if that has changed.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use foldhash::quality::RandomState;

use super::Group;
use super::verdicts::Judgement;
use crate::engine::{Facts, Mode, Policy, Status, Verdict};
use crate::files::PolicyFile;
use crate::table::{Change, Filter, Filters, Row, signature};

/// Stands for a group or a section within one process: a hash, seeded at random.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// A million of them may be held at once, each beside a `u16`.
#[repr(Rust, packed(2))]
pub struct Key(pub(super) u64);

static HASHER: LazyLock<RandomState> = LazyLock::new(Default::default);

impl Key {
    #[inline]
    fn of(value: impl Hash) -> Self {
        Self(HASHER.hash_one(value))
    }

    /// The key of what a request fails when it is enforced, and that verdict.
    #[inline(always)]
    fn of_failures(policy: &Policy, facts: Facts, as_if: Option<Mode>, known: Option<&Verdict>) -> (Self, Verdict) {
        let mut hasher = HASHER.build_hasher();
        let verdict = policy.causes(
            facts,
            as_if,
            known,
            #[inline(always)]
            |cause| {
                signature::add(
                    cause,
                    #[inline(always)]
                    |piece| hasher.write(piece),
                )
            },
        );
        (Self(hasher.finish()), verdict)
    }

    /// Admitted requests are one group, but for those that a verdict's query sets apart.
    #[inline]
    fn of_admitted(query: Option<&String>) -> Self {
        query.map_or_default(Self::of)
    }
}

/// A row as one of its groups sees it.
pub struct Member<'a> {
    pub row: &'a Row<'a>,
    pub key: Key,
    /// As if enforced.
    pub verdict: &'a Verdict,
    /// The policy whose checks its group fails.
    pub failing: &'a Arc<PolicyFile>,
    /// For admitted requests that a verdict sets apart: the query that finds them.
    pub query: Option<&'a String>,
    /// What kind of change it has seen, and its status and code before.
    pub change: Option<(Change, Status, &'a str)>,
}

impl Member<'_> {
    /// Admitted requests have two codes, but are one section.
    #[inline]
    pub fn section(&self) -> Key {
        let code = if self.verdict.status == Status::Allowed { u32::MAX } else { self.verdict.code_index() as u32 };
        self.change.map_or(Key(code.into()), |change| Key::of((code, change)))
    }
}

/// Sorts rows into groups.
#[derive(Default)]
pub struct Sorter {
    /// The traffic of the refusals that were judged and have since been let in. It stays a group of its own.
    let_in: Filters<String>,
}

impl Sorter {
    /// Sets apart the traffic of the verdicts that has been let in since. Gives the group that each is about now.
    pub fn heeding(judgements: &[Judgement], policy: &Policy) -> (Self, Vec<Key>) {
        let mut let_in = Vec::new();
        let heed = |judgement: &Judgement| {
            let (key, verdict) = Key::of_failures(policy, judgement.request.facts(), Some(Mode::Enforce), None);
            if verdict.status != Status::Allowed {
                return key;
            }
            let traffic =
                judgement.traffic.as_ref().and_then(|query| Some((query.parse::<Filter>().ok()?, query.clone())));
            let key = Key::of_admitted(traffic.as_ref().map(|(_, query)| query));
            let_in.extend(traffic);
            key
        };
        let keys = judgements.iter().map(heed).collect();
        // The narrowest query has the first claim on a request.
        let_in.sort_by_key(|(_, query)| Reverse(query.matches(' ').count()));
        (Self { let_in: let_in.into() }, keys)
    }

    /// One of a row's groups, as yet with no rows.
    pub fn group(&self, key: Key, row: &Row, file: usize) -> Option<Group> {
        let mut group = None;
        self.sort(row, |member| {
            if member.key == key {
                group = Some(Group::new(member, file));
            }
        });
        group
    }

    /// Shows `join` the row as a member of each of its groups.
    #[inline]
    pub fn sort(&self, row: &Row, mut join: impl FnMut(&Member)) {
        let (lens, written) = (row.lens(), &row.verdict());
        let (failures, verdict) = &match written.status {
            Status::Allowed => (Key::default(), *written),
            _ => failures_of(row, row.policy(), Some(written)),
        };
        let is_admitted = verdict.status == Status::Allowed;
        let query = if is_admitted { self.let_in.find(row) } else { None };
        let key = if is_admitted { Key::of_admitted(query) } else { *failures };
        join(&Member { row, key, verdict, failing: &lens.policy, query, change: None });

        let change @ Some(_) = change(row, verdict) else { return };
        // Requests that now pass are told apart by what used to stop them.
        let failing = if is_admitted { &lens.baseline } else { &lens.policy };
        let failures = if is_admitted { failures_of(row, &failing.policy, None).0 } else { *failures };
        let key = Key::of((failures, is_admitted, change, row.code()));
        join(&Member { row, key, verdict, failing, query: None, change });
    }
}

fn failures_of(row: &Row, policy: &Policy, known: Option<&Verdict>) -> (Key, Verdict) {
    Key::of_failures(policy, row.facts(), row.enforced(), known)
}

/// How a row's decision differs from the baseline's or, with no other baseline, from the one that the log recorded.
/// A dry run hides what an edit loosens, so the two are compared as if enforced first.
#[inline(always)]
fn change<'t>(row: &Row<'t>, enforced: &Verdict) -> Option<(Change, Status, &'t str)> {
    let lens = row.lens();
    let differs = |(before, code): (Status, &'t str), now: &Verdict| {
        let same_code = code.is_empty() || code == now.code_text(row.policy());
        Change::between(before, now.status, same_code).map(|change| (change, before, code))
    };
    if Arc::ptr_eq(&lens.policy, &lens.baseline) {
        let recorded = row.recorded()?;
        let code = recorded.code.as_ref().map_or("", |code| code.as_str());
        return differs((recorded.status, code), &row.verdict()).map(|as_written| {
            differs((recorded.status.enforced(), code), enforced)
                .map_or(as_written, |(change, ..)| (change, recorded.status, code))
        });
    }
    let (written, code) = row.before();
    let before = if written.status == Status::Allowed {
        written
    } else {
        lens.baseline.policy.judge(row.facts(), row.enforced())
    };
    differs((before.status, before.code_text(&lens.baseline.policy)), enforced)
        .or_else(|| differs((written.status, code), &row.verdict()))
}
