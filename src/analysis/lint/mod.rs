//! Dead, shadowed and misleading settings.

mod proved;
mod settings;
mod typos;

use super::Budget;
use crate::engine::{Request, Setting};
use crate::files::PolicyFile;
use crate::files::read::lint::LintId;

#[derive(Clone, Debug)]
pub struct Lint {
    /// In the order of their lines.
    pub findings: Vec<Finding>,
    /// Time ran out, so there may be more.
    pub undecided: bool,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Finding {
    pub id: LintId,
    pub line: u64,
    #[serde(skip)]
    pub setting: Setting,
    pub message: String,
    /// What to do about it.
    pub help: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Request>,
}

/// The findings that the file does not say are intended. With `enforce`, DryRun counts as Enforce.
pub fn lint(file: &PolicyFile, enforce: bool, budget: Budget) -> Lint {
    let mut found = Found { file, findings: Vec::new() };
    settings::check(&mut found);
    let undecided = proved::check(&mut found, enforce, budget).and(typos::check(&mut found, budget)).is_err();
    // A typo is the likely cause of whatever else is wrong on its line.
    found.findings.sort_by_key(|finding| (finding.line, finding.id != LintId::LikelyTypo));
    Lint { findings: found.findings, undecided }
}

struct Found<'a> {
    file: &'a PolicyFile,
    findings: Vec<Finding>,
}

impl Found<'_> {
    fn add(&mut self, id: LintId, setting: Setting, message: String, help: &str) {
        self.add_with(None, id, setting, message, help);
    }

    fn add_with(&mut self, witness: Option<Request>, id: LintId, setting: Setting, message: String, help: &str) {
        if !self.file.allows(id, setting) {
            let line = self.file.line(setting).unwrap_or(1);
            self.findings.push(Finding { id, line, setting, message, help: help.into(), witness });
        }
    }
}
