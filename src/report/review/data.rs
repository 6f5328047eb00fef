//! The report for programs and spreadsheets.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Report, write_groups};
use crate::engine::{Name, Request, Stage, Status, Word};
use crate::report::write_each;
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
    partly: bool,
    note: Option<String>,
    first_at: String,
    example: Request,
}

fn as_map<S: Serializer>(pairs: &[(&Name, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

fn json_groups(report: &Report, sections: &[Section], out: &mut dyn Write) -> io::Result<()> {
    let mut groups = Vec::from_iter(sections.iter().flat_map(|it| (0..it.groups.len()).map(move |at| (it, at))));
    groups.sort_by_cached_key(|(section, at)| (section.status.admitted(), Reverse(section.groups.count(*at))));
    write_each(&groups, ",", out, |(section, at), out| {
        let Some(group) = &section.groups.get(*at) else { return Ok(()) };
        let (failing_stages, traits) = group.causes();
        let described = JsonGroup {
            id: group.id(),
            status: group.status,
            stage: group.stage,
            code: &group.code,
            count: group.count,
            was: group.change.as_ref().map(|(_, before)| before.as_str()),
            cause: group.label_of(&traits),
            failing_stages,
            reason: group.reason(),
            callers: group.callers.busiest(usize::MAX),
            verdict: group.ruling(),
            partly: group.partial_verdict().is_some(),
            note: Some(group.note()).filter(|note| !note.is_empty()),
            first_at: report.place(group),
            example: group.written_example(),
        };
        Ok(serde_json::to_writer(out, &described)?)
    })
}

pub fn json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (review, progress) = (report.review, &report.review.progress);
    let (Breakdown { statuses, codes }, enforced) = (&review.written, &review.enforced);
    let summary = json!({
        "policy": report.policy.source.path.to_string_lossy(),
        "fingerprint": report.policy.source.fingerprint(),
        "total": review.total,
        "invalid": review.invalid,
        "invalidLines": report.invalid_lines().collect::<Vec<_>>(),
        "byStatus": statuses,
        "byCode": codes,
        "ifEnforced": {"byStatus": enforced.statuses, "byCode": enforced.codes, "newlyRefused": review.newly_refused()},
        "ignoredKeys": report.ignored_keys,
        "verdicts": {"groupsJudged": progress.groups.0, "groups": progress.groups.1, "requestsJudged": progress.requests.0, "requests": progress.requests.1},
    });
    // The groups follow inside the same map.
    write!(out, "{}", summary.to_string().strip_suffix('}').unwrap_or_default())?;
    for (key, sections) in [("groups", &review.sections), ("changes", &review.changes)] {
        write!(out, ",\"{key}\":[")?;
        json_groups(report, sections, out)?;
        write!(out, "]")?;
    }
    writeln!(out, "}}")
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: &str) -> String {
    let text = escape(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

fn csv_line(cells: &[String], out: impl Write) -> io::Result<()> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(512).from_writer(out);
    line.write_record(cells.iter().map(|cell| inert(cell)))?;
    line.flush()
}

/// One line for each group. Changed groups follow, with their earlier decision under `was`.
pub fn csv(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let fingerprint = report.policy.source.fingerprint();
    writeln!(
        out,
        "group,status,stage,code,count,cause,failing_stages,callers,first,last,verdict,note,was,first_at,fingerprint"
    )?;
    let line = |group: &Group, out: &mut Vec<u8>| {
        let (stages, traits) = group.causes();
        let [first, last] = group.timeline.period.map_or_default(|period| period.ends());
        let cells = [
            group.id(),
            group.status.to_string(),
            group.stage.map_or_default(|stage| stage.to_string()),
            group.code.to_string(),
            group.count.to_string(),
            group.label_of(&traits),
            stages.iter().map(|stage| stage.text()).collect::<Vec<_>>().join(" | "),
            group.callers.busiest(usize::MAX).iter().map(|(caller, _)| caller.as_str()).collect::<Vec<_>>().join(" | "),
            first,
            last,
            group.verdict(),
            group.note(),
            group.change.clone().map_or_default(|(_, before)| before),
            report.place(group),
            fingerprint.clone(),
        ];
        csv_line(&cells, out)
    };
    report.parts().flat_map(|(_, sections)| sections).try_for_each(|section| write_groups(section, out, line))?;
    let Some(first) = report.invalid_lines().next() else { return Ok(()) };
    let mut cells: [String; 15] = Default::default();
    (cells[0], cells[1]) = (Status::Invalid.to_string(), Status::Invalid.to_string());
    (cells[4], cells[5], cells[14]) = (report.review.invalid.to_string(), first, fingerprint);
    csv_line(&cells, out)
}
