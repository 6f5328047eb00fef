//! `f`: the smallest policy edit that admits a group, and what else it would admit.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use ratatui::text::{Line, Span};

use super::list::Bookmark;
use crate::advice::{Traffic, loosen};
use crate::analysis::{self, Budget};
use crate::engine::{Mode, Outcome, Signature, Stage, Word};
use crate::files::edit::Tree;
use crate::files::edit::settings::path_of;
use crate::review::End;
use crate::review::verdicts::Ruling;
use crate::review::{Group, Review};
use crate::table::{Change, Lens, Row, Sheet, Table};
use crate::text::{all_of, brief, counted, grouped};
use crate::tui::action::Action;
use crate::tui::app::{App, Lane, Tab};
use crate::tui::overlay::{Dialog, Overlay, deed};
use crate::tui::tune::diff_lines;
use crate::tui::widgets::lines::{Lines, hang, labelled, wrap};
use crate::tui::widgets::style::{BAD, BOLD, DIM, GOOD, PLAIN, WARN};

/// The rest of what else is admitted is counted, and can be seen whole once the edit is a draft.
const LISTED: usize = 200;
const PROOF_TIME: Duration = Duration::from_secs(1);

impl App {
    /// It is about the group that was just judged wrong, if the cursor has not been moved since.
    pub(super) fn preview_fix(&mut self, just_judged: Option<(Bookmark, Ruling)>) {
        if let Some((line, Ruling::Wrong)) = just_judged {
            self.views.review.list.go_to(&line);
        }
        self.data.start_draft(&self.launch.options.assume);
        if let Err(why) = self.start_fix() {
            self.warn(format!("No edit to offer: {why}"));
        }
    }

    fn start_fix(&mut self) -> Result<(), String> {
        let (section, group) = self.views.review.list.selected().ok_or("there is no group here")?;
        let group = group.or_else(|| section.only_group()).ok_or("select one of this code's groups")?;
        let (draft, shown) = self.data.draft().zip(self.data.shown()).ok_or("the policy is not loaded")?;
        let specimen = group.specimen(End::Farthest);
        let verdict = draft.file().policy.judge(specimen.facts(), Some(Mode::Enforce));
        let setting = verdict.setting.ok_or("these requests are admitted already")?;
        let ranges = group.causes().1.into_iter().filter_map(|found| Some((found.subject, found.range?))).collect();
        let traffic = Traffic { ranges, has_one_caller: group.callers.len() == 1, least_trust: group.least_trust };
        let tree = loosen(draft, &specimen, &traffic)?;

        let plan = draft.plan_for(tree.clone())?;
        let lens = Lens { policy: plan.policy().clone(), baseline: draft.file().clone(), enforce: true };
        let after = lens.policy.policy.judge(specimen.facts(), Some(Mode::Enforce));
        let is_dropped =
            |stage: &&Stage| verdict.outcome(**stage) == Outcome::Fail && after.outcome(**stage) == Outcome::Off;
        let dropped = Stage::ALL
            .iter()
            .find(is_dropped)
            .map(|stage| format!("It switches the {stage} check off for every request like these, from any caller."));
        let (path, own, size) =
            (path_of(setting, &draft.file().policy).unwrap_or_default(), group.signature(), group.count);
        let (sheets, label) = (shown.sheets.clone(), group.label());
        self.tell("Working out what that edit admits…");
        self.views.review.is_fixing = true;
        self.in_background(Lane::Fix, move || {
            let diff = diff_lines(&plan);
            let broken = broken_checks(&lens, &sheets);
            let review = super::review(&Arc::new(Table::new(lens, &sheets, None)), &sheets, &Default::default(), None);
            let (effects, harm) = (effects(&review, &own, size), [newly_refused(&review), broken]);
            move |app: &mut App| {
                app.views.review.is_fixing = false;
                // Someone who has moved on must not have their next key taken for an answer.
                if app.views.tab != Tab::Review || app.overlay.is_some() {
                    return;
                }
                let content = move |width| {
                    let dropped = dropped.iter().flat_map(|text| wrap(text, WARN.bold(), width));
                    let harm = harm.iter().flatten().flat_map(|text| wrap(text, BAD.bold(), width));
                    let unsaved = |why| wrap(&format!("It could not be saved: {why}"), WARN, width);
                    let diff = diff.as_ref().map_or_else(unsaved, |diff| diff(width));
                    labelled(Span::styled("Group:", DIM), &label, BOLD, width)
                        .into_iter()
                        .chain(effects(width))
                        .chain(dropped)
                        .chain(harm)
                        .chain([Line::default()])
                        .chain(diff)
                        .collect()
                };
                let take = deed(move |app| app.take_fix(&tree, &path));
                let dialog = Dialog::new("The smallest edit that admits a group", content).on(
                    &["Enter", "y"],
                    "try it in Tune",
                    take,
                );
                (app.notice, app.overlay) = (None, Some(Overlay::Dialog(dialog)));
            }
        });
        Ok(())
    }

    fn take_fix(&mut self, tree: &Tree, path: &[crate::files::edit::Step]) {
        self.edit_draft(|_, _| tree.clone());
        self.switch_to(Action::Tune);
        self.views.tune.reveal(path);
    }
}

/// The scenarios and invariants that pass under the baseline and would not after the edit, as written or as if enforced.
fn broken_checks(lens: &Lens, sheets: &[Arc<Sheet>]) -> Option<String> {
    let suites: Vec<_> = sheets.iter().filter(|sheet| sheet.suite.is_some()).cloned().collect();
    let written = Lens { enforce: false, ..lens.clone() };
    let enforced = written.enforced();
    let tables = Vec::from_iter([written].into_iter().chain(enforced).map(|lens| Table::new(lens, &suites, None)));
    let is_broken = |row: Row| {
        row.passed() == Some(false)
            && row.expectation().is_some_and(|it| it.is_met(&row.before().0, &lens.baseline.policy))
    };
    let rows = tables[0].rows().filter(|row| tables.iter().any(|table| is_broken(table.row(row.id))));
    // By their places, so that one which breaks both ways is named once.
    let mut invariants = BTreeMap::new();
    for table in &tables {
        let [before, after] = [&lens.baseline, &lens.policy]
            .map(|file| analysis::invariants(&file.policy, &suites, table.lens.as_if(), Budget::of(PROOF_TIME)));
        let pairs = before.into_iter().zip(after).enumerate();
        let broken = pairs.filter(|(_, (old, new))| (old.passed, new.passed) == (Some(true), Some(false)));
        invariants.extend(broken.map(|(at, (_, new))| (at, new.name)));
    }
    let names: Vec<_> = invariants.into_values().map(Cow::from).chain(rows.map(|row| row.name())).collect();
    let listed = all_of(names.iter().map(|name| format!("“{}”", brief(name))), 4);
    (!names.is_empty()).then(|| format!("It breaks {}: {listed}.", counted(names.len(), "check")))
}

/// A new profile caps its caller's trust, and an assumption can fire a rule.
fn newly_refused(review: &Review) -> Option<String> {
    let refused = review.changes.iter().filter(|section| matches!(section.change, Some((Change::Refused, _))));
    let count = refused.clone().map(|section| section.count).sum();
    let codes = all_of(BTreeSet::from_iter(refused.map(|section| brief(&section.code))).iter(), 4);
    (count > 0).then(|| format!("It refuses {} that would get in without it, by {codes}.", counted(count, "request")))
}

/// What an edit newly admits, of the group with this signature and of the others.
fn effects(review: &Review, own: &Signature, size: usize) -> impl Fn(usize) -> Lines + Send + use<> {
    let admitted = review.changes.iter().filter(|section| section.status.admitted());
    let from = |group: &Group| {
        Some(group.callers.some(3)).filter(|callers| !callers.is_empty()).map(|callers| format!(", from {callers}"))
    };
    let (mut mine, mut more, mut others, mut listed) = (0, 0, 0, Vec::new());
    for group in admitted.flat_map(|section| section.groups.iter()) {
        if group.signature() == *own {
            mine += group.count;
            continue;
        }
        (more, others) = (more + group.count, others + 1);
        if others <= LISTED {
            listed.push((grouped(group.count), group.label() + &from(&group).unwrap_or_default()));
        }
    }
    listed
        .extend((others > LISTED).then(|| (String::new(), format!("and {}", counted(others - LISTED, "more group")))));
    let all = if mine >= size {
        format!("all {}", counted(mine, "request"))
    } else {
        format!("{} of the {} requests", grouped(mine), grouped(size))
    };
    let lead = match more {
        0 => (format!("It admits {all} of this group, and nothing else in the log."), GOOD),
        _ => (
            format!("It admits {all} of this group, and {} more in {}:", grouped(more), counted(others, "other group")),
            WARN.bold(),
        ),
    };
    move |width| {
        let lines = listed
            .iter()
            .flat_map(|(count, label)| hang(vec![Span::styled(format!("{count:>7}  "), BOLD)], label, PLAIN, width));
        wrap(&lead.0, lead.1, width).into_iter().chain(lines).collect()
    }
}
