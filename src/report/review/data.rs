//! The report for programs and spreadsheets.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Report;
use crate::engine::{Name, Request, Stage, Status};
use crate::review::verdicts::Ruling;
use crate::review::{Breakdown, Group, Section};
use crate::text::escape;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonGroup<'a> {
    id: String,
    status: Status,
    stage: Option<Stage>,
    code: &'a str,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<&'a str>,
    cause: String,
    failing_stages: Vec<Stage>,
    reason: String,
    #[serde(serialize_with = "as_map")]
    callers: Vec<(&'a Name, usize)>,
    verdict: Option<Ruling>,
    note: Option<String>,
    first_at: String,
    example: Request,
}

fn as_map<S: Serializer>(pairs: &[(&Name, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

/// Written a few at a time, since there may be millions.
struct Groups<'a>(&'a Report<'a>, &'a [Section]);

impl<'a> Serialize for Groups<'a> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut groups: Vec<&Group> = self.1.iter().flat_map(|section| &section.groups).collect();
        groups.sort_by_key(|group| (group.status.admitted(), std::cmp::Reverse(group.count)));
        let described = |&group: &&'a Group| JsonGroup {
            id: group.id(),
            status: group.status,
            stage: group.stage,
            code: &group.code,
            count: group.count,
            was: group.change.as_ref().map(|(_, before)| before.as_str()),
            cause: group.label(),
            failing_stages: group.causes().0,
            reason: group.reason(),
            callers: group.callers(),
            verdict: group.ruling(),
            note: Some(group.note()).filter(|note| !note.is_empty()),
            first_at: self.0.place(group),
            example: group.written_example(),
        };
        serializer.collect_seq(groups.chunks(4096).flat_map(|some| some.par_iter().map(described).collect::<Vec<_>>()))
    }
}

pub fn json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        #[serde(flatten)]
        summary: serde_json::Value,
        groups: Groups<'a>,
        changes: Groups<'a>,
    }
    let (review, progress) = (report.review, report.review.progress());
    let (Breakdown { statuses, codes }, enforced) = (&review.written, &review.enforced);
    let summary = json!({
        "policy": report.policy.source.path.to_string_lossy(),
        "fingerprint": report.policy.source.fingerprint(),
        "total": review.total,
        "invalid": review.invalid,
        "invalidLines": report.invalid_lines().collect::<Vec<_>>(),
        "byStatus": statuses,
        "byCode": codes,
        "ifEnforced": {"byStatus": enforced.statuses, "byCode": enforced.codes, "newlyRefused": review.newly_refused},
        "ignoredKeys": report.ignored_keys,
        "verdicts": {"groupsJudged": progress.groups.0, "groups": progress.groups.1, "requestsJudged": progress.requests.0, "requests": progress.requests.1},
    });
    serde_json::to_writer(
        &mut *out,
        &Document { summary, groups: Groups(report, &review.sections), changes: Groups(report, &review.changes) },
    )?;
    writeln!(out)
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: &str) -> String {
    let text = escape(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// One line for each group. Changed groups follow, with their earlier decision under `was`.
pub fn csv(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut table, fingerprint) = (csv::Writer::from_writer(out), report.policy.source.fingerprint());
    let columns =
        "group status stage code count cause failing_stages callers first last verdict note was first_at fingerprint";
    table.write_record(columns.split(' '))?;
    for group in report.parts().flat_map(|(_, sections)| sections).flat_map(|section| &section.groups) {
        let words = |words: Vec<String>| words.join(" | ");
        let [first, last] = group.timeline.period.map(|period| period.ends()).unwrap_or_default();
        let cells = [
            group.id(),
            group.status.to_string(),
            group.stage.map(|stage| stage.to_string()).unwrap_or_default(),
            group.code.clone(),
            group.count.to_string(),
            group.label(),
            words(group.causes().0.iter().map(ToString::to_string).collect()),
            words(group.callers().iter().map(|(caller, _)| caller.as_str().into()).collect()),
            first,
            last,
            group.ruling().map(|ruling| ruling.to_string()).unwrap_or_default(),
            group.note(),
            group.change.clone().map(|(_, before)| before).unwrap_or_default(),
            report.place(group),
            fingerprint.clone(),
        ];
        table.write_record(cells.iter().map(|cell| inert(cell)))?;
    }
    if report.review.invalid > 0 {
        let (count, first) =
            (report.review.invalid.to_string(), inert(&report.invalid_lines().next().unwrap_or_default()));
        table.write_record([
            "invalid",
            "invalid",
            "",
            "",
            &count,
            &first,
            "",
            "",
            "",
            "",
            "",
            "",
            "",
            "",
            &fingerprint,
        ])?;
    }
    table.flush()
}
