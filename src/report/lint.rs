//! The result of `lint`, as text and JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::Palette;
use super::{labelled, shown};
use crate::analysis::{Finding, Lint};
use crate::files::emit;
use crate::text::counted;

/// One policy's findings.
pub struct Linted {
    pub policy: PathBuf,
    pub lint: Lint,
}

fn findings(all: &[Linted]) -> impl Iterator<Item = (&PathBuf, &Finding)> {
    all.iter().flat_map(|one| one.lint.findings.iter().map(|finding| (&one.policy, finding)))
}

pub fn text(all: &[Linted], palette @ Palette { good, bad, bold, .. }: Palette, out: &mut dyn Write) -> io::Result<()> {
    for (policy, Finding { id, line, message, help, witness, .. }) in findings(all) {
        writeln!(out, "{}:{line}  {bad}{id}{bad:#}  {bold}{message}{bold:#}", shown(policy))?;
        let example = witness.iter().map(|request| ("example", emit::one_line(request)));
        labelled(example.chain([("help", help.clone())]), palette, out)?;
    }
    let policies = if all.len() > 1 { format!(" in {} policies", all.len()) } else { String::new() };
    match findings(all).count() {
        0 if all.iter().any(|one| one.lint.undecided) => writeln!(out, "no findings so far{policies}"),
        0 => writeln!(out, "{good}no findings{policies}{good:#}"),
        count => writeln!(
            out,
            "{bad}{}{policies}{bad:#}; silence one that is intended with `lint: {{allow: [ID]}}`",
            counted(count, "finding")
        ),
    }
}

pub fn json(all: &[Linted], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Placed<'a> {
        file: Cow<'a, str>,
        #[serde(flatten)]
        finding: &'a Finding,
    }
    #[derive(Serialize)]
    struct Document<'a> {
        findings: Vec<Placed<'a>>,
        undecided: bool,
    }
    let findings = findings(all).map(|(policy, finding)| Placed { file: policy.to_string_lossy(), finding }).collect();
    serde_json::to_writer(&mut *out, &Document { findings, undecided: all.iter().any(|one| one.lint.undecided) })?;
    writeln!(out)
}
