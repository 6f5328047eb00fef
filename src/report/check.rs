//! The result of `check`, as text and JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

pub use super::junit::junit;
use super::{Palette, labelled, shown};
use crate::analysis::Proved;
use crate::engine::{Decision, Request};
use crate::files::emit;
use crate::table::{Counts, Row, Selection, Table};
use crate::text::{counted, escape, grouped, one_line};

/// One workspace's rows and invariants.
pub struct Checked {
    pub root: PathBuf,
    pub table: Table,
    pub rows: Selection,
    pub invariants: Vec<Proved>,
    /// Of `rows` and `invariants`, not of the whole table.
    pub counts: Counts,
    pub skipped_logs: usize,
}

impl Checked {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|id| self.table.row(id))
    }

    pub(super) fn cases(&self) -> impl Iterator<Item = Case<'_>> {
        self.rows().map(Case::Row).chain(self.invariants.iter().map(|invariant| Case::Invariant(invariant, self)))
    }
}

/// Something that passes or fails.
pub(super) enum Case<'a> {
    Row(Row<'a>),
    Invariant(&'a Proved, &'a Checked),
}

impl Case<'_> {
    /// An invariant that is undecided has not passed.
    pub fn passed(&self) -> Option<bool> {
        match self {
            Self::Row(row) => row.passed(),
            Self::Invariant(invariant, _) => Some(invariant.passed == Some(true)),
        }
    }

    pub fn place(&self) -> (&Path, u64) {
        match self {
            Self::Row(row) => (&row.sheet().path, row.line()),
            Self::Invariant(invariant, _) => (&invariant.file, invariant.line),
        }
    }

    pub fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Row(row) => row.name(),
            Self::Invariant(invariant, _) => invariant.name.as_str().into(),
        }
    }

    /// What went wrong, as labelled lines.
    pub fn failure(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Row(row) => failure(row),
            Self::Invariant(invariant, workspace) => breach(invariant, workspace),
        }
    }
}

pub fn total(workspaces: &[Checked]) -> Counts {
    let mut total = Counts::default();
    workspaces.iter().for_each(|workspace| total.merge(&workspace.counts));
    total
}

fn tally(counts: &Counts) -> String {
    let unchecked =
        if counts.unchecked > 0 { format!(", {} unchecked", grouped(counts.unchecked)) } else { String::new() };
    format!("{} passed, {} failed{unchecked}", grouped(counts.passed), grouped(counts.failed))
}

/// What a failed row expected and got, as labelled lines.
fn failure(row: &Row) -> Vec<(&'static str, String)> {
    let (verdict, policy) = (&row.verdict(), &row.lens().policy);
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

fn breach(invariant: &Proved, workspace: &Checked) -> Vec<(&'static str, String)> {
    let (policy, witness) = (&workspace.table.lens.policy.policy, invariant.witness.as_ref());
    let explained = witness.map(|request| policy.explain(request.facts(), invariant.as_if));
    let lines = [
        ("because", Some(invariant.why.clone())),
        ("request", witness.map(emit::one_line)),
        ("got", explained.map(|got| format!("{}: {}", got.verdict.status, got.reason()))),
        ("note", invariant.note.as_deref().map(|note| one_line(note).into())),
    ];
    lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

pub fn text(workspaces: &[Checked], palette: Palette, out: &mut dyn Write) -> io::Result<()> {
    let Palette { good, bad, bold, dim } = palette;
    for case in workspaces.iter().flat_map(Checked::cases).filter(|case| case.passed() == Some(false)) {
        let (file, line) = case.place();
        writeln!(out, "{bad}FAIL{bad:#} {}:{line}  {bold}{}{bold:#}", shown(file), escape(&case.name()))?;
        labelled(case.failure(), palette, out)?;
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
    match workspaces.iter().flat_map(|one| &one.invariants).filter(|one| one.passed == Some(true)).count() {
        0 => {}
        held => writeln!(out, "{dim}{} proved over every possible request{dim:#}", counted(held, "invariant"))?,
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
                help: unmet.and_then(|expect| expect.hint(&row.verdict(), row.policy())),
                decision: row.decision(),
            }
        }))
    }
    #[derive(Serialize)]
    struct JsonInvariant<'a> {
        file: Cow<'a, str>,
        line: u64,
        name: &'a str,
        passed: Option<bool>,
        reason: &'a str,
        witness: Option<&'a Request>,
    }
    #[derive(Serialize)]
    struct Document<'a> {
        summary: Summary,
        #[serde(serialize_with = "rows")]
        rows: &'a [Checked],
        invariants: Vec<JsonInvariant<'a>>,
    }

    let invariants = workspaces.iter().flat_map(|workspace| &workspace.invariants).map(|one| JsonInvariant {
        file: one.file.to_string_lossy(),
        line: one.line,
        name: &one.name,
        passed: one.passed,
        reason: &one.why,
        witness: one.witness.as_ref(),
    });
    let Counts { passed, failed, unchecked, .. } = total(workspaces);
    serde_json::to_writer(
        &mut *out,
        &Document {
            summary: Summary { passed, failed, unchecked },
            rows: workspaces,
            invariants: invariants.collect(),
        },
    )?;
    writeln!(out)
}
