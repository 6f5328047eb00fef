//! The groups of one code, or of one kind of change.

use rayon::prelude::*;
use smol_str::SmolStr;

use super::callers::Callers;
use super::verdicts::Ruling;
use super::{Group, Timeline};
use crate::engine::{Stage, Status};
use crate::files::emit;
use crate::table::Change;
use crate::text::brief;

pub struct Section {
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
    pub groups: Vec<Box<Group>>,
}

impl Section {
    pub(super) fn of(mut groups: Vec<Box<Group>>) -> Option<Self> {
        groups.par_sort_by_cached_key(|group| group.rank());
        let (first, mut timeline) = (groups.first()?, Timeline::default());
        groups.iter().for_each(|group| timeline.merge(&group.timeline));
        Some(Self {
            status: first.status,
            stage: first.stage,
            code: first.code.clone(),
            change: first.change.clone(),
            count: groups.iter().map(|group| group.count).sum(),
            callers: Callers::distinct(groups.iter().map(|group| &group.callers)),
            timeline,
            judged: groups.iter().filter(|group| group.ruling().is_some()).count(),
            ruling: first.ruling().filter(|ruling| groups.iter().all(|group| group.ruling() == Some(*ruling))),
            groups,
        })
    }

    /// Its group, if it has no other.
    pub fn only_group(&self) -> Option<&Group> {
        if let [only] = &self.groups[..] { Some(only) } else { None }
    }

    /// `blocked / TrustLevelTooLow`, or `▲ allowed, was blocked / TrustLevelTooLow`.
    pub fn title(&self) -> String {
        let decision = brief(&emit::expectation(self.status, &self.code)).into_owned();
        self.change
            .as_ref()
            .map_or(decision.clone(), |(change, before)| format!("{} {decision}, was {before}", change.words().0))
    }
}
