//! Which groups a row belongs to: one for its decision, and one more if that has changed.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use foldhash::quality::RandomState;

use super::Group;
use super::verdicts::Judgement;
use crate::engine::{Mode, Policy, Status, Verdict};
use crate::files::PolicyFile;
use crate::table::signature::Signature;
use crate::table::{Change, Filter, Filters, Row};

/// Stands for a group or a section within one process: 80 bits of hash, seeded at random.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
// A million of them may be held at once.
#[repr(Rust, packed(2))]
pub struct Key(u64, u16);

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.short());
    }
}

impl Key {
    #[inline]
    fn of(value: impl Hash) -> Self {
        static HASHERS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
        let [first, second] = HASHERS.each_ref().map(|hasher| hasher.hash_one(&value));
        Self(first, second as u16)
    }

    /// Most requests fail nothing, and need no hashing.
    #[inline]
    fn of_signature(signature: &Signature) -> Self {
        if signature.bytes.is_empty() { Self::default() } else { Self::of(&signature.bytes) }
    }

    /// Enough of it to place it in a hash table.
    pub(super) fn short(self) -> u64 {
        self.0
    }
}

/// A row as one of its groups sees it.
pub struct Member<'a> {
    pub row: &'a Row<'a>,
    pub key: Key,
    pub signature: &'a Signature,
    /// As if enforced.
    pub verdict: &'a Verdict,
    /// The policy that the signature is from.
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
        self.change.map_or(Key(code.into(), 0), |change| Key::of((code, change)))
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
            let mut signature = Signature::default();
            if signature.add(policy, judgement.request.facts(), Some(Mode::Enforce), None).status == Status::Allowed
                && let Some(query) = &judgement.traffic
                && let Ok(filter) = query.parse::<Filter>()
            {
                signature.push(query);
                let_in.push((filter, query.clone()));
            }
            Key::of_signature(&signature)
        };
        let keys = judgements.iter().map(heed).collect();
        // The narrowest query has the first claim on a request.
        let_in.sort_by_key(|(_, query)| Reverse(query.matches(' ').count()));
        (Self { let_in: let_in.into() }, keys)
    }

    /// One of a row's groups, as yet with no rows.
    pub fn group(&self, key: Key, row: &Row, file: usize) -> Option<Group> {
        let mut group = None;
        self.sort(row, &mut Signature::default(), |member| {
            if member.key == key {
                group = Some(Group::new(member, file));
            }
        });
        group
    }

    /// Shows `join` the row as a member of each of its groups. `signature` is only room to work in.
    #[inline]
    pub fn sort(&self, row: &Row, signature: &mut Signature, mut join: impl FnMut(&Member)) {
        let (lens, verdict) = (row.lens(), &signature.take(row));
        let is_admitted = verdict.status == Status::Allowed;
        let query = if is_admitted { self.let_in.find(row) } else { None };
        query.into_iter().for_each(|query| signature.push(query));
        let key = Key::of_signature(signature);
        join(&Member { row, key, signature, verdict, failing: &lens.policy, query, change: None });

        let change @ Some(_) = change(row, verdict) else { return };
        // Requests that now pass are told apart by what used to stop them.
        let failing = if is_admitted { &lens.baseline } else { &lens.policy };
        if is_admitted {
            signature.clear();
            signature.add(&failing.policy, row.facts(), row.enforced(), None);
        }
        let key = Key::of((&signature.bytes, is_admitted, change, row.code()));
        join(&Member { row, key, signature, verdict, failing, query: None, change });
    }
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
