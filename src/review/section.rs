//! The groups of one code, or of one kind of change.

use std::borrow::Cow;
use std::cmp::Reverse;

use smol_str::SmolStr;

use super::verdicts::Ruling;
use super::{Group, Groups, Timeline};
use crate::engine::{Key, Stage, Status};
use crate::files::emit;
use crate::table::Change;
use crate::text::brief;

pub struct Section {
    pub(super) key: Key,
    pub status: Status,
    pub stage: Option<Stage>,
    pub code: SmolStr,
    pub change: Option<(Change, String)>,
    pub count: usize,
    pub callers: usize,
    pub timeline: Timeline,
    /// How many of its groups have a verdict, and the verdict if all have the same.
    pub judged: usize,
    pub ruling: Option<Ruling>,
    /// Never empty.
    pub groups: Groups,
}

impl Section {
    /// Its callers are not counted yet.
    pub(super) fn of(groups: Groups, timeline: Timeline) -> Option<Self> {
        let first = groups.get(0)?;
        let mut section = Self {
            key: first.section,
            status: first.status,
            stage: first.stage,
            code: first.code.clone(),
            change: first.change.clone(),
            count: groups.requests(),
            callers: 0,
            timeline,
            judged: 0,
            ruling: None,
            groups,
        };
        section.count_verdicts();
        Some(section)
    }

    pub(super) fn count_verdicts(&mut self) {
        let rulings: Vec<_> = self.groups.annotated().filter_map(Group::ruling).collect();
        let is_shared = |ruling: &Ruling| rulings.len() == self.groups.len() && rulings.iter().all(|it| it == ruling);
        (self.judged, self.ruling) = (rulings.len(), rulings.first().copied().filter(is_shared));
    }

    /// Whether all its groups have a verdict, but not the same.
    pub fn is_divided(&self) -> bool {
        self.judged == self.groups.len() && self.ruling.is_none()
    }

    /// Refusals first, the largest first, and ties in the order of the log.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let change = self.change.as_ref().map(|(change, _)| *change);
        (change, self.status.admitted(), Reverse(self.count), self.groups.get(0).map(|group| group.rank()))
    }

    /// Its group, if it has no other.
    pub fn only_group(&self) -> Option<Cow<'_, Group>> {
        (self.groups.len() == 1).then(|| self.groups.get(0))?
    }

    /// `blocked / TrustLevelTooLow`, or `▲ allowed, was blocked / TrustLevelTooLow`.
    pub fn title(&self) -> String {
        let decision = brief(&emit::expectation(self.status, &self.code)).into_owned();
        self.change
            .as_ref()
            .map_or(decision.clone(), |(change, before)| format!("{} {decision}, was {before}", change.words().0))
    }
}
