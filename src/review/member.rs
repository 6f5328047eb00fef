//! Which groups a row belongs to: one for its decision, and one more if that has changed.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Group;
use super::verdicts::Judgement;
use crate::engine::{Answer, Failures, Key, Mode, Name, Policy, Status};
use crate::files::PolicyFile;
use crate::table::{Change, Filter, Filters, Row};

/// What kind of change a row has seen, and its status and code before.
type Changed<'a> = (Change, Status, &'a str);

/// A row as one of its groups sees it.
pub struct Member<'a> {
    pub row: &'a Row<'a>,
    pub section: Key,
    pub key: Key,
    pub enforced: Answer,
    /// The policy whose checks its group fails.
    pub failing: &'a Arc<PolicyFile>,
    /// For admitted requests that a verdict sets apart: the query that finds them.
    pub query: Option<&'a String>,
    pub change: Option<Changed<'a>>,
    /// For a change to a refusal: the section and the key of that refusal's group, which has all the same rows and
    /// perhaps more. It is the row's next group.
    pub within: Option<(Key, Key)>,
}

/// Admitted requests are one group, but for those that a verdict's query sets apart.
#[inline]
fn key_of_admitted(query: Option<&String>) -> Key {
    query.map_or_default(|query| Key(Name::hash_of(query)))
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
            let Failures { key, enforced } = policy.failures(judgement.request.facts(), Some(Mode::Enforce));
            if enforced.status != Status::Allowed {
                return key;
            }
            let traffic =
                judgement.traffic.as_ref().and_then(|query| Some((query.parse::<Filter>().ok()?, query.clone())));
            let key = key_of_admitted(traffic.as_ref().map(|(_, query)| query));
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

    /// Shows `join` the row as a member of each of its groups: first that of its change, if it has one.
    #[inline(always)]
    pub fn sort(&self, row: &Row, mut join: impl FnMut(&Member)) {
        let (lens, Failures { key: failures, enforced }) = (row.lens(), row.failures());
        let is_admitted = enforced.status == Status::Allowed;
        let query = if is_admitted { self.let_in.find(row) } else { None };
        // Admitted requests have two codes, but are one section.
        let (section, key) = if is_admitted {
            (Key(u64::MAX), key_of_admitted(query))
        } else {
            (Key(enforced.code_index() as u64), failures)
        };
        if let change @ Some((kind, status, code)) = change(row, enforced) {
            let within = (!is_admitted).then_some((section, key));
            let section = section.and((kind as u64) << 8 | status as u64).and(Name::hash_of(code));
            // Requests that now pass are told apart by what used to stop them.
            let (failing, failures) =
                if is_admitted { (&lens.baseline, row.failures_before().key) } else { (&lens.policy, failures) };
            let key = section.and(failures.0).and(row.answer().code_index() as u64);
            join(&Member { row, section, key, enforced, failing, query: None, change, within });
        }
        join(&Member { row, section, key, enforced, failing: &lens.policy, query, change: None, within: None });
    }
}

/// How a row's decision differs from the baseline's or, with no other baseline, from the one that the log recorded.
/// A dry run hides what an edit loosens, so the two are compared as if enforced first.
#[inline(always)]
fn change<'t>(row: &Row<'t>, enforced: Answer) -> Option<Changed<'t>> {
    let lens = row.lens();
    if Arc::ptr_eq(&lens.policy, &lens.baseline) {
        let recorded = row.recorded()?;
        let code = recorded.code.as_ref().map_or("", |code| code.as_str());
        let since = |before: Status, now: Answer| {
            Change::between(before, now.status, code.is_empty() || code == now.code_text(row.policy()))
        };
        let as_written = since(recorded.status, row.answer())?;
        return Some((since(recorded.status.enforced(), enforced).unwrap_or(as_written), recorded.status, code));
    }
    let before = row.failures_before().enforced;
    let (change, before) = match lens.change(before, enforced) {
        Some(change) => (change, before),
        None => (row.change()?, row.before().0.answer()),
    };
    Some((change, before.status, before.code_text(&lens.baseline.policy)))
}
