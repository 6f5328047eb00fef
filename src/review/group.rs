//! Requests that would get the same decision for the same reasons.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use hashbrown::HashSet;
use smol_str::SmolStr;

use super::Timeline;
use super::callers::{Callers, Roster};
use super::member::Member;
use super::ranges::Ranges;
use super::traffic;
use super::traits::{End, Trait};
use super::verdicts::{Judgement, Ruling};
use crate::engine::{
    Attribute, Cause, Fact, Key, Mode, Number, Policy, Request, Seen, Sign, Signature, Stage, Status, Subject, Trust,
    Value,
};
use crate::files::{PolicyFile, emit};
use crate::table::{Change, Filter, Row, RowId};
use crate::text::brief;

/// The largest first, and ties in the order of the log.
pub type Rank = (Reverse<usize>, Place);

/// Where a row stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The number of its file.
    pub file: usize,
    pub line: u64,
    /// The rows of a matrix share a line.
    row: RowId,
}

impl Place {
    #[inline]
    pub(super) fn of(row: &Row, file: usize) -> Self {
        Self { file, line: row.line(), row: row.id }
    }
}

/// Finds a group again, in this review or a later one.
#[derive(Clone, Copy)]
pub struct Handle {
    pub(super) section: Key,
    pub(super) key: Key,
    /// It is found at once unless this has changed.
    pub(super) rank: Rank,
}

#[derive(Clone)]
// The fields that each row touches come first, so that they share a few lines of the cache.
#[repr(C, align(64))]
pub struct Group {
    pub count: usize,
    /// That of its first request.
    pub place: Place,
    ranges: Ranges,
    /// The lowest that any of its requests states.
    pub least_trust: Option<Trust>,
    pub timeline: Timeline,
    pub callers: Callers,

    pub(super) key: Key,
    pub(super) section: Key,
    /// See [`Member::within`].
    within: Option<(Key, Key)>,
    /// As if enforced.
    pub status: Status,
    pub stage: Option<Stage>,
    pub code: SmolStr,
    /// What kind of change its requests have seen, and their decision before it.
    pub change: Option<(Change, String)>,
    /// Its first request.
    pub(super) example: Request,
    /// For admitted requests that a verdict sets apart: the query that finds them.
    pub query: Option<String>,
    pub judgements: Vec<Arc<Judgement>>,
    /// The policy whose checks the group fails, and the mode that shows them on its first request.
    pub(super) failing: (Arc<PolicyFile>, Option<Mode>),
    /// The traits that are ranges, once a verdict is held against them.
    ranged: OnceLock<Vec<Trait>>,
}

impl Group {
    pub(super) fn new(member: &Member, file: usize) -> Self {
        let Member { row, enforced, failing, .. } = member;
        let in_words = |(change, status, code): (Change, Status, &str)| {
            (change, if code.is_empty() { status.to_string() } else { emit::expectation(status, &brief(code)) })
        };
        Self {
            key: member.key,
            section: member.section,
            within: member.within,
            status: enforced.status,
            stage: enforced.code.stage(),
            code: enforced.code_text(row.policy()).into(),
            change: member.change.map(in_words),
            count: 0,
            example: row.request(),
            place: Place::of(row, file),
            ranges: Ranges::of(row, failing),
            ranged: OnceLock::new(),
            least_trust: None,
            callers: Callers::default(),
            timeline: Timeline::default(),
            query: member.query.cloned(),
            judgements: Vec::new(),
            failing: (member.failing.clone(), row.enforced()),
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: &Row, file: usize, roster: &mut Roster) {
        self.count += 1;
        let place = Place::of(row, file);
        if place < self.place {
            std::hint::cold_path();
            (self.example, self.failing.1, self.place) = (row.request(), row.enforced(), place);
        }
        self.ranges.add(row.facts());
        self.least_trust = self.least_trust.into_iter().chain(row.facts().trust).min();
        row.name_of(Fact::Caller).into_iter().for_each(|caller| self.callers.add(roster.number(caller)));
        row.second().into_iter().for_each(|second| self.timeline.add(second));
    }

    /// The same rows as a part of the group that it lies within.
    pub(super) fn outer(&self) -> Option<Self> {
        self.within.map(|(section, key)| Self { section, key, within: None, change: None, ..self.clone() })
    }

    /// `callers` are the numbers that those of `other` have here.
    pub(super) fn merge(&mut self, other: Self, callers: &[u32]) {
        self.count += other.count;
        self.ranges.merge(&other.ranges);
        self.least_trust = self.least_trust.into_iter().chain(other.least_trust).min();
        self.timeline.merge(&other.timeline);
        self.callers.merge(other.callers, callers);
        if other.place < self.place {
            (self.example, self.failing, self.place) = (other.example, other.failing, other.place);
        }
    }

    pub(super) fn rank(&self) -> Rank {
        (Reverse(self.count), self.place)
    }

    pub fn handle(&self) -> Handle {
        Handle { section: self.section, key: self.key, rank: self.rank() }
    }

    pub fn signature(&self) -> Signature {
        let mut signature = self.policy().signature(self.example.facts(), self.failing.1, None);
        self.query.iter().for_each(|query| signature.text(query));
        signature
    }

    pub fn id(&self) -> String {
        self.signature().id()
    }

    /// Tells a filter that asks for this group how to know its rows.
    pub fn introduce_to(&self, filter: &Filter) {
        if self.change.is_none() && self.query.is_none() {
            filter.know_group(&self.id(), self.key);
        }
    }

    /// The id of the group that its requests are in now, whatever set them apart here.
    pub fn present_id(&self) -> String {
        if self.status == Status::Allowed { Signature::default().id() } else { self.id() }
    }

    pub(super) fn policy(&self) -> &Policy {
        &self.failing.0.policy
    }

    /// The stages that fail, and the facts behind them, each once.
    pub fn causes(&self) -> (Vec<Stage>, Vec<Trait>) {
        self.causes_as(Trait::new)
    }

    /// The same, with each fact made into a `T` from what was seen of it and its range.
    pub(super) fn causes_as<T>(
        &self,
        make: impl Fn(&Subject, Seen, Option<(Number, Number)>) -> T,
    ) -> (Vec<Stage>, Vec<T>) {
        let (mut stages, mut traits, mut known) = (Vec::new(), Vec::new(), HashSet::new());
        self.policy().causes(self.example.facts(), self.failing.1, None, |cause| match cause {
            Cause::Check(code, _) => stages.extend(code.stage().filter(|stage| !stages.contains(stage))),
            Cause::Fact(subject, seen) => {
                let range = || self.ranges.get(subject).filter(|_| matches!(seen, Seen::Number(..)));
                traits.extend(known.insert(subject.clone()).then(|| make(subject, seen, range())));
            }
        });
        (stages, traits)
    }

    /// `caller agent/x, tokens 8315–11579 above 8000`
    pub fn label(&self) -> String {
        self.label_of(&self.causes().1)
    }

    /// The same, for a caller that has the group's traits at hand.
    pub fn label_of(&self, traits: &[Trait]) -> String {
        match &self.query {
            Some(query) => traffic::as_label(query),
            None if traits.is_empty() => "no stage fails".into(),
            None => {
                traits.iter().map(|found| format!("{} {}", found.subject, found.value)).collect::<Vec<_>>().join(", ")
            }
        }
    }

    pub fn reason(&self) -> String {
        self.policy().explain(self.example.facts(), self.failing.1).reason()
    }

    /// The example with only the attributes that the policy tests.
    pub fn written_example(&self) -> Request {
        let mut request = self.example.clone();
        request.extras.attributes.retain(|name| self.failing.0.tests_attribute(name));
        request
    }

    /// The same with each number at one end of its range, so that it stands for the whole group.
    pub fn specimen(&self, end: End) -> Request {
        let mut request = self.written_example();
        for (number, Trait { subject, .. }) in self.causes().1.into_iter().map(|found| (found.end(end), found)) {
            match (subject, number) {
                (Subject::Fact(Fact::Tokens), Some(number)) => {
                    request.tokens = number.as_whole().and_then(|whole| whole.try_into().ok())
                }
                (Subject::Fact(Fact::Seconds), Some(number)) => request.seconds = Some(number.as_f64()),
                (Subject::Attribute(name), Some(number)) => {
                    request.set_attribute(&name, Some(Attribute::Number(number)))
                }
                _ => {}
            }
        }
        request
    }

    pub fn ruling(&self) -> Option<Ruling> {
        Ruling::of(&self.judgements, self.status.admitted())
    }

    /// A verdict that does not stand for all of its numbers, as one given under a filter or on a shorter log may not.
    pub fn partial_verdict(&self) -> Option<&Judgement> {
        let (judgement, should_admit) = self.judgements.iter().find_map(|it| Some((it, it.should_admit?)))?;
        let falls_short = |found: &Trait| match found.subject.value(&judgement.request.facts()) {
            Some(Value::Number(judged)) => !found.stands_for_all(judged, End::standing_for(should_admit)),
            _ => false,
        };
        let ranged = || self.causes().1.into_iter().filter(|found| found.range.is_some()).collect();
        self.ranged.get_or_init(ranged).iter().any(falls_short).then_some(judgement)
    }

    /// `wrong` or `partly wrong`. Empty if it has no verdict.
    pub fn verdict(&self) -> String {
        let partly = if self.partial_verdict().is_some() { "partly " } else { "" };
        self.ruling().map_or_default(|ruling| format!("{partly}{ruling}"))
    }

    pub fn note(&self) -> String {
        self.judgements.iter().filter_map(|judgement| judgement.note.as_deref()).collect::<Vec<_>>().join(" ")
    }
}
