//! The stages of one decision, each with what it saw and the policy line that it went by.

use ratatui::text::{Line, Span};

use super::lines::{Lines, clip, fit, flow, hang, labelled, spread, wrap};
use super::style::{self, ACCENT, BOLD, DIM, PLAIN};
use crate::advice::Advice;
use crate::engine::{Explanation, Fact, Outcome, Setting, Stage, Word};
use crate::files::PolicyFile;

pub struct Trace<'a> {
    pub explanation: &'a Explanation<'a>,
    pub policy: &'a PolicyFile,
    /// What to call the policy's file.
    pub file: String,
}

/// What would get the request on screen the other answer, once that is known.
pub fn advice(advice: Option<&Advice>, width: usize) -> Lines {
    let lines = |advice: &Advice| match advice.changes.is_empty() {
        true => wrap(&advice.text, DIM, width),
        false => labelled(Span::styled(advice.lead, ACCENT.bold()), &advice.text, PLAIN, width),
    };
    advice.map_or_default(lines)
}

/// A reason that stands beside its stage's name need not repeat it: `trust is Low` becomes `Low`.
pub fn after_stage<'a>(reason: &'a str, stage: &str) -> &'a str {
    let is_stage =
        |(fact, _): &(&str, &str)| !stage.is_empty() && fact.starts_with(stage) && Fact::parse(fact).is_some();
    reason.split_once(" is ").filter(is_stage).map_or(reason, |(_, value)| value)
}

impl Trace<'_> {
    /// Every stage in order. A gate that did not run takes one line.
    pub fn all(&self, width: usize) -> Lines {
        let label = Stage::texts().map(str::len).max().unwrap_or(0);
        let gates = Stage::ALL.chunk_by(|a, b| a.gate() == b.gate());
        let lines =
            gates.flat_map(|stages| match stages[0].gate().and_then(|gate| self.explanation.why_skipped(gate)) {
                Some(why) => hang(vec![style::outcome(Outcome::Off), " ".into()], &why, DIM, width),
                None => stages.iter().flat_map(|stage| self.stage(*stage, label, width)).collect(),
            });
        lines.collect()
    }

    /// The stages that failed, the one that decided first.
    pub fn failures(&self, width: usize) -> Lines {
        let mut failed: Vec<_> = self.ended(Outcome::Fail).collect();
        failed.sort_by_key(|stage| Some(*stage) != self.explanation.verdict.stage());
        let label = failed.iter().map(|stage| stage.text().len()).max().unwrap_or(0);
        failed.into_iter().flat_map(|stage| self.stage(stage, label, width)).collect()
    }

    /// The names of the stages that passed.
    pub fn passes(&self, width: usize) -> Lines {
        let item = |stage| Line::from(vec![style::outcome(Outcome::Pass), Span::styled(format!(" {stage}"), DIM)]);
        flow(self.ended(Outcome::Pass).map(item), "  ", width)
    }

    /// `policy.yaml:7`
    pub fn place(&self, setting: Option<Setting>) -> Option<String> {
        Some(format!("{}:{}", clip(&self.file, 24), self.policy.line(setting?)?))
    }

    fn ended(&self, outcome: Outcome) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |stage| self.explanation.verdict.outcome(*stage) == outcome)
    }

    fn stage(&self, stage: Stage, label: usize, width: usize) -> Lines {
        let findings = self.explanation.findings(stage);
        if findings.is_empty() {
            let step = self.explanation.step(stage);
            return self.entry(stage, label, &step.reason, step.setting, width);
        }
        findings
            .iter()
            .take(20)
            .flat_map(|finding| self.entry(stage, label, &finding.reason, Some(finding.setting), width))
            .collect()
    }

    fn entry(&self, stage: Stage, label: usize, text: &str, setting: Option<Setting>, width: usize) -> Lines {
        let outcome = self.explanation.verdict.outcome(stage);
        let (label_style, text_style) = match outcome {
            Outcome::Fail => (BOLD, BOLD),
            Outcome::Pass => (PLAIN, PLAIN),
            Outcome::Off => (DIM, DIM),
        };
        let place = Span::styled(self.place(setting).unwrap_or_default(), DIM);
        let lead = vec![style::outcome(outcome), Span::styled(format!(" {}  ", fit(stage.text(), label)), label_style)];
        let mut lines = hang(lead, after_stage(text, stage.text()), text_style, width);
        let last = lines.pop().unwrap_or_default();
        lines.push(spread(last, place.into(), width));
        lines
    }
}
