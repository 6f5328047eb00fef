//! What would enforcing do? Every request, folded into groups that a person can judge.

// Groups are boxed in their lists, since a million of them are gathered, merged and sorted.
#![allow(clippy::vec_box)]

mod callers;
mod group;
mod groups;
mod section;
mod tally;
mod timeline;
mod traits;
pub mod verdicts;

use std::collections::BTreeMap;

pub use callers::BUSIEST;
use callers::Callers;
pub use group::Group;
pub use section::Section;
pub use tally::Reviewer;
pub use timeline::{Period, Timeline};

use crate::engine::{Stage, Status, Word};
use crate::files::Diagnostic;
use crate::text::{counted, grouped, percent};

#[derive(Default)]
pub struct Review {
    /// Invalid lines too.
    pub total: usize,
    pub invalid: usize,
    /// The first of them.
    pub invalid_lines: Vec<Diagnostic>,
    pub written: Breakdown,
    pub enforced: Breakdown,
    pub refused_callers: usize,
    /// By code as if enforced: refusals first, and the largest first.
    pub sections: Vec<Section>,
    /// Decisions that differ from the baseline's, or else from those that the log recorded.
    pub changes: Vec<Section>,
    pub period: Option<Period>,
    /// The verdicts about requests that are in no group here.
    pub stray_verdicts: usize,
    /// Among the refusals, and among admitted groups that have a verdict.
    pub progress: Progress,
}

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
}

/// How much has been judged.
#[derive(Default)]
pub struct Progress {
    pub groups: (usize, usize),
    pub requests: (usize, usize),
}

impl Review {
    /// Takes the sections in, and works out all that follows from them.
    fn with_sections(mut self, sections: Vec<Section>, changes: Vec<Section>) -> Self {
        let refusals = || sections.iter().filter(|section| !section.status.admitted());
        refusals().for_each(|section| self.enforced.add(section.status, &section.code, section.count));
        self.refused_callers =
            Callers::distinct(refusals().flat_map(|section| &section.groups).map(|group| &group.callers));
        self.period = sections.iter().map(|section| section.timeline.period).fold(None, Period::join);
        let groups = sections.iter().flat_map(|section| &section.groups);
        for group in groups.filter(|group| !group.status.admitted() || group.ruling().is_some()) {
            let (judged, Progress { groups, requests }) = (usize::from(group.ruling().is_some()), &mut self.progress);
            *groups = (groups.0 + judged, groups.1 + 1);
            *requests = (requests.0 + judged * group.count, requests.1 + group.count);
        }
        Self { sections, changes, ..self }
    }

    pub fn requests(&self) -> usize {
        self.total - self.invalid
    }

    pub fn refused(&self) -> usize {
        self.requests() - self.enforced.statuses.get(&Status::Allowed).unwrap_or(&0)
    }

    /// Admitted as the policy is written, and refused if it is enforced.
    pub fn newly_refused(&self) -> usize {
        self.written.statuses.iter().filter(|(status, _)| status.is_dry_run()).map(|(_, count)| count).sum()
    }

    pub fn headline(&self) -> String {
        let requests = counted(self.requests(), "request");
        if self.refused() == 0 {
            return format!("Enforcing would refuse none of {requests}");
        }
        let callers = if self.refused_callers > 0 {
            format!(", from {}", counted(self.refused_callers, "caller"))
        } else {
            String::new()
        };
        format!("Enforcing would refuse {} of {requests}{callers}", percent(self.refused(), self.requests()))
    }

    /// The stages that stop requests, in order, with how many reach each and how many it stops.
    pub fn funnel(&self) -> Vec<(Stage, usize, usize)> {
        let mut left = self.requests();
        let stopped = |stage: Stage| {
            self.sections.iter().filter(|section| section.stage == Some(stage)).map(|section| section.count).sum()
        };
        let stages = Stage::ALL.iter().map(|stage| (*stage, stopped(*stage))).filter(|(_, stopped)| *stopped > 0);
        let step = |(stage, stopped): (Stage, usize)| {
            left -= stopped;
            (stage, left + stopped, stopped)
        };
        stages.map(step).collect()
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (judged, groups) = self.groups;
        write!(
            f,
            "{} of {} judged, {} of their traffic",
            grouped(judged),
            counted(groups, "group"),
            percent(self.requests.0, self.requests.1)
        )
    }
}
