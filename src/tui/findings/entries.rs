//! The four kinds of finding, as lines of one list.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ratatui::text::Span;

use crate::analysis::{self, Budget, Comparison};
use crate::engine::{Mode, Request, Setting};
use crate::table::{Change, Filter, Lens, Sheet, Table};
use crate::text::{counted, grouped};
use crate::tui::widgets::style::{self, BAD, DIM, GOOD, WARN};

/// A job cannot be stopped, so this is the longest that a newer one waits for it.
const TIME: Duration = Duration::from_secs(5);

pub struct Part {
    pub summary: Span<'static>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub mark: Span<'static>,
    pub title: String,
    pub detail: String,
    pub place: Option<(PathBuf, u64)>,
    pub witness: Option<Request>,
    pub as_if: Option<Mode>,
    /// It is an invariant that was proved not to hold.
    pub fails: bool,
}

type Finder = fn(&Lens, &[Arc<Sheet>]) -> Part;

pub const FINDERS: [Finder; 4] = [edits, invariants, lint, coverage];

pub const ABOUT: [&str; 4] = [
    "What the draft newly admits and refuses, of all possible requests. With no draft, the policy is compared with the baseline.",
    "Claims about every possible request, from the `invariants` of your scenario files.",
    "Settings that are dead, shadowed or misleading. `lint: {allow: [ID]}` marks one as intended.",
    "Small edits to the policy that would leave every scenario passing. `gatelab coverage --generate FILE` writes scenarios that catch them.",
];

/// What is only in the draft has no place.
fn in_policy(lens: &Lens, setting: Setting) -> Option<(PathBuf, u64)> {
    lens.policy.line(setting).map(|line| (lens.policy.source.path.clone(), line))
}

fn edits(lens: &Lens, _: &[Arc<Sheet>]) -> Part {
    if lens.policy.policy == lens.baseline.policy {
        return Part { summary: Span::styled("no edit yet", DIM), entries: Vec::new() };
    }
    let diff = analysis::diff(&lens.baseline.policy, &lens.policy.policy, lens.enforce, Budget::of(TIME));
    let entry = |witness: analysis::Witness| {
        let (change, lead, refusal) = if witness.after.admitted {
            (Change::Admitted, "; was refused", &witness.before)
        } else {
            (Change::Refused, "", &witness.after)
        };
        let ((mark, words), enforced) = (style::change(change), if witness.enforced { " if enforced" } else { "" });
        Entry {
            mark,
            title: format!("{words}{enforced}{lead}: {}", refusal.reason),
            detail: format!("It was {}, and is now {}.", witness.before.status, witness.after.status),
            place: witness.setting.and_then(|setting| in_policy(lens, setting)),
            as_if: witness.enforced.then_some(Mode::Enforce),
            witness: Some(witness.request),
            fails: false,
        }
    };
    let style = if matches!(diff.verdict, Comparison::Equivalent | Comparison::Tighter) { GOOD } else { WARN.bold() };
    let summary = format!("{}{}", diff.verdict, if diff.more { ", in more ways than are listed" } else { "" });
    Part { summary: Span::styled(summary, style), entries: diff.witnesses.into_iter().map(entry).collect() }
}

fn invariants(lens: &Lens, sheets: &[Arc<Sheet>]) -> Part {
    let mut proved = analysis::invariants(&lens.policy.policy, sheets, lens.as_if(), Budget::of(TIME));
    proved.sort_by_key(|invariant| invariant.passed == Some(true));
    let summary = match (proved.iter().filter(|invariant| invariant.passed != Some(true)).count(), proved.len()) {
        (_, 0) => Span::styled("none written", DIM),
        (0, all) => Span::styled(format!("{} {}", grouped(all), if all == 1 { "holds" } else { "hold" }), GOOD),
        (broken, all) => Span::styled(format!("{} of {} not held", grouped(broken), grouped(all)), BAD.bold()),
    };
    let entry = |invariant: analysis::Proved| Entry {
        mark: if invariant.passed.is_some() { style::passed(invariant.passed) } else { Span::styled("?", WARN) },
        title: invariant.name,
        detail: [&invariant.why, invariant.note.as_deref().unwrap_or_default()].join("\n").trim().into(),
        place: Some((invariant.file, invariant.line)),
        witness: invariant.witness,
        as_if: invariant.as_if,
        fails: invariant.passed == Some(false),
    };
    Part { summary, entries: proved.into_iter().map(entry).collect() }
}

/// `count` of `noun`, or `none` if there are none and nothing was left `undecided`.
fn summary(count: usize, noun: &str, undecided: bool, none: &'static str) -> Span<'static> {
    match (count, undecided) {
        (0, false) => Span::styled(none, GOOD),
        _ => Span::styled(counted(count, noun) + if undecided { " before time ran out" } else { "" }, WARN),
    }
}

fn lint(lens: &Lens, _: &[Arc<Sheet>]) -> Part {
    let lint = analysis::lint(&lens.policy, lens.enforce, Budget::of(TIME));
    let entry = |finding: analysis::Finding| Entry {
        mark: Span::styled("!", WARN.bold()),
        title: finding.message,
        detail: format!("{} ({})", finding.help, finding.id),
        place: in_policy(lens, finding.setting),
        witness: finding.witness,
        ..Entry::default()
    };
    Part {
        summary: summary(lint.findings.len(), "finding", lint.undecided, "clean"),
        entries: lint.findings.into_iter().map(entry).collect(),
    }
}

fn coverage(lens: &Lens, sheets: &[Arc<Sheet>]) -> Part {
    let table = Table::new(Lens::new(lens.policy.clone(), lens.enforce), sheets, None);
    let coverage = analysis::coverage(
        &table,
        &Filter::default(),
        analysis::Keep { witnesses: true, scenarios: false },
        Budget::of(TIME),
    );
    let entry = |missed: analysis::Missed| Entry {
        mark: Span::styled("–", DIM),
        title: missed.change,
        detail:
            "No scenario would notice this change. One with this request would: Enter opens it, and Ctrl-S saves it."
                .into(),
        place: in_policy(lens, missed.setting),
        witness: missed.witness,
        ..Entry::default()
    };
    Part {
        summary: summary(coverage.missed.len(), "missed change", coverage.undecided > 0, "nothing missed"),
        entries: coverage.missed.into_iter().map(entry).collect(),
    }
}
