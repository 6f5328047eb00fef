//! The result of `check`, as text, JSON and JUnit XML.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::{Serialize, Serializer};

use super::Palette;
use crate::engine::Decision;
use crate::table::{Counts, Row, RowId, Table};
use crate::text::{counted, escape, grouped};

/// One workspace's rows.
pub struct Checked {
    pub root: PathBuf,
    pub table: Table,
    pub rows: Vec<RowId>,
    /// Of `rows`, not of the whole table.
    pub counts: Counts,
    pub skipped_logs: usize,
}

impl Checked {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|id| self.table.row(*id))
    }
}

pub fn total(workspaces: &[Checked]) -> Counts {
    let mut total = Counts::default();
    workspaces.iter().for_each(|workspace| total.merge(&workspace.counts));
    total
}

fn shown(path: &Path) -> String {
    escape(&path.to_string_lossy()).into_owned()
}

fn tally(counts: &Counts) -> String {
    let unchecked =
        if counts.unchecked > 0 { format!(", {} unchecked", grouped(counts.unchecked)) } else { String::new() };
    format!("{} passed, {} failed{unchecked}", grouped(counts.passed), grouped(counts.failed))
}

/// What a failed row expected and got, as labelled lines.
fn failure(row: &Row) -> Vec<(&'static str, String)> {
    let (verdict, policy) = (row.verdict(), &row.lens().policy);
    let expect = row.expectation();
    let line = verdict.setting.and_then(|setting| policy.line(setting));
    let lines = [
        ("expected", expect.map(ToString::to_string)),
        ("got", Some(format!("{} / {}", verdict.status, escape(row.code())))),
        ("because", Some(row.reason())),
        ("policy", line.map(|line| format!("{}:{line}", shown(&policy.source.path)))),
        ("help", expect.and_then(|expect| expect.hint(verdict, row.policy()))),
    ];
    lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

pub fn text(workspaces: &[Checked], Palette { good, bad, bold, dim }: Palette, out: &mut dyn Write) -> io::Result<()> {
    for row in workspaces.iter().flat_map(Checked::rows).filter(|row| row.passed() == Some(false)) {
        writeln!(
            out,
            "{bad}FAIL{bad:#} {}:{}  {bold}{}{bold:#}",
            shown(&row.sheet().path),
            row.line(),
            escape(&row.name())
        )?;
        for (label, text) in failure(&row) {
            writeln!(out, "     {dim}{label:<9}{dim:#}{text}")?;
        }
        writeln!(out)?;
    }
    let style = |counts: &Counts| if counts.failed > 0 { bad } else { good };
    if workspaces.len() > 1 {
        for Checked { root, counts, .. } in workspaces {
            let (style, mark) = (style(counts), if counts.failed > 0 { "✗" } else { "✓" });
            writeln!(out, "{style}{mark}{style:#} {}: {}", shown(root), tally(counts))?;
        }
    }
    match workspaces.iter().map(|workspace| workspace.skipped_logs).sum() {
        0 => {}
        logs => writeln!(out, "{dim}{} not read: logs hold no expectations{dim:#}", counted(logs, "log"))?,
    }
    let total = total(workspaces);
    writeln!(out, "{0}{1}{0:#}", style(&total), tally(&total))
}

pub fn json(workspaces: &[Checked], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Summary {
        passed: usize,
        failed: usize,
        unchecked: usize,
    }
    #[derive(Serialize)]
    struct JsonRow<'a> {
        file: Cow<'a, str>,
        line: u64,
        name: Cow<'a, str>,
        passed: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        expected: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        help: Option<String>,
        decision: Decision,
    }
    fn rows<S: Serializer>(workspaces: &[Checked], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(workspaces.iter().flat_map(Checked::rows).map(|row| {
            let unmet = row.expectation().filter(|_| row.passed() == Some(false));
            JsonRow {
                file: row.sheet().path.to_string_lossy(),
                line: row.line(),
                name: row.name(),
                passed: row.passed(),
                expected: row.expectation().map(ToString::to_string),
                help: unmet.and_then(|expect| expect.hint(row.verdict(), row.policy())),
                decision: row.decision(),
            }
        }))
    }
    #[derive(Serialize)]
    struct Document<'a> {
        summary: Summary,
        #[serde(serialize_with = "rows")]
        rows: &'a [Checked],
        invariants: [(); 0],
    }

    let Counts { passed, failed, unchecked, .. } = total(workspaces);
    serde_json::to_writer(
        &mut *out,
        &Document { summary: Summary { passed, failed, unchecked }, rows: workspaces, invariants: [] },
    )?;
    writeln!(out)
}

pub fn junit(workspaces: &[Checked], out: &mut dyn Write) -> io::Result<()> {
    // The one kind of character that `escape` lets through and XML cannot hold.
    let xml = |text: &str| escape(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let mut report = Report::new("gatelab");
    for workspace in workspaces {
        let rows: Vec<_> = workspace.rows().collect();
        for rows in rows.chunk_by(|a, b| std::ptr::eq(a.sheet(), b.sheet())) {
            let file = xml(&rows[0].sheet().path.to_string_lossy());
            let mut suite = TestSuite::new(&file);
            for row in rows {
                let mut status = match row.passed() {
                    Some(true) => TestCaseStatus::success(),
                    Some(false) => TestCaseStatus::non_success(NonSuccessKind::Failure),
                    None => TestCaseStatus::skipped(),
                };
                if row.passed() == Some(false) {
                    let lines: Vec<_> =
                        failure(row).iter().map(|(label, text)| xml(&format!("{label} {text}"))).collect();
                    status.set_message(lines[..2].join(", ")).set_description(lines.join("\n"));
                }
                let mut case = TestCase::new(xml(&row.name()), status);
                case.set_classname(&file);
                case.extra.extend([("file".into(), (&file).into()), ("line".into(), row.line().to_string().into())]);
                suite.add_test_case(case);
            }
            report.add_test_suite(suite);
        }
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}
