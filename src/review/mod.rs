//! What would enforcing do? Every request, folded into groups that a person can judge.

// Groups are large, and their lists are gathered, merged and sorted.
#![allow(clippy::vec_box)]

mod aside;
mod callers;
mod chains;
mod group;
mod groups;
mod member;
mod pile;
mod ranges;
mod reviewer;
mod section;
mod sieve;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod traffic;
mod traits;
pub mod verdicts;

use std::collections::BTreeMap;

use rayon::prelude::*;

pub use callers::BUSIEST;
pub use group::{Group, Handle};
pub use groups::Groups;
pub use reviewer::Reviewer;
pub use section::Section;
pub use timeline::{Period, Timeline};
pub use traits::End;
use verdicts::Mark;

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
    fn with_sections(mut self, mut sections: Vec<Section>) -> Self {
        sections.par_iter_mut().for_each(|section| section.callers = Groups::callers(&[&section.groups]));
        let refusals = Vec::from_iter(sections.iter().filter(|it| it.change.is_none() && !it.status.admitted()));
        self.refused_callers = match refusals[..] {
            [only] => only.callers,
            _ => Groups::callers(&Vec::from_iter(refusals.iter().map(|section| &section.groups))),
        };
        sections.sort_by_cached_key(Section::rank);
        (self.sections, self.changes) = sections.into_iter().partition(|section| section.change.is_none());
        for section in &self.sections {
            self.period = Period::join(self.period, section.timeline.period);
            if !section.status.admitted() {
                self.enforced.add(section.status, &section.code, section.count);
            }
        }
        self.progress = Progress::of(&self.sections);
        self
    }

    /// Takes in the verdicts that have just been written on groups of one section, without grouping the rows again.
    pub fn mark(&mut self, marks: Vec<Mark>) {
        let Some(section) =
            marks.first().and_then(|(group, _)| self.sections.iter_mut().find(|it| it.key == group.section))
        else {
            return;
        };
        for (handle, judgements) in marks {
            if let Some(group) = section.groups.get_mut(handle) {
                group.judgements = judgements;
            }
        }
        section.count_verdicts();
        self.progress = Progress::of(&self.sections);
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

impl Progress {
    fn of(sections: &[Section]) -> Self {
        let mut progress = Self::default();
        sections.iter().for_each(|section| progress.add(section));
        progress
    }

    fn add(&mut self, section: &Section) {
        let judged = section.groups.annotated().filter(|group| group.ruling().is_some());
        // A verdict on part of a range does not say how many requests it stands for.
        let requests: usize = judged.filter(|group| group.partial_verdict().is_none()).map(|group| group.count).sum();
        let all =
            if section.status.admitted() { (section.judged, requests) } else { (section.groups.len(), section.count) };
        self.groups = (self.groups.0 + section.judged, self.groups.1 + all.0);
        self.requests = (self.requests.0 + requests, self.requests.1 + all.1);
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
