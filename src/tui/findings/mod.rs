//! Findings: what holds, or fails, over every possible request. It is worked out in the background.
//!
//! ```text
//!  What the draft changes  looser ─────────────────────────────────────────────
//!  ▲ was blocked: trust is Unverified; needs Trusted                policy.yaml:7
//!  Invariants  4 hold ─────────────────────────────────────────────────────────
//! ```

mod entries;

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::{Line, Span};

use self::entries::{Entry, Part};
use super::action::{Action, Scope};
use super::app::{App, Lane, Tab, View};
use super::frame;
use super::widgets::cursor::Cursor;
use super::widgets::lines::{Lines, clip, draw_pane, fit, labelled, wrap};
use super::widgets::style::{self, ACCENT, BOLD, DIM, PLAIN, SELECTED};
use crate::files::emit;
use crate::table::{Lens, Sheet};

const TITLES: [&str; 4] = ["What your edits change", "Invariants", "Lint", "Coverage"];
const INVARIANTS: usize = 1;
/// The parts that each lane works out. Coverage can take seconds, and the invariants are wanted in every view.
const LANES: [(Lane, &[usize]); 3] =
    [(Lane::Invariants, &[INVARIANTS]), (Lane::Findings, &[0, 2]), (Lane::Coverage, &[3])];

#[derive(Default)]
pub struct Findings {
    /// In the order of [`TITLES`]. Each stays on screen until its successor is ready.
    parts: [Option<Part>; 4],
    /// What they should be about, and how often that has changed.
    asked: Option<(Lens, Vec<Arc<Sheet>>)>,
    round: u64,
    /// The round that each lane last started on, and that each part is from.
    started: [u64; LANES.len()],
    rounds: [u64; 4],
    cursor: Cursor,
}

impl Findings {
    pub fn failed_invariants(&self) -> usize {
        self.parts[INVARIANTS].iter().flat_map(|part| &part.entries).filter(|entry| entry.fails).count()
    }

    /// Each part's heading, then its entries.
    fn lines(&self) -> impl Iterator<Item = (usize, Option<&Entry>)> {
        let entries = |part: usize| self.parts[part].iter().flat_map(|part| &part.entries).map(Some);
        (0..TITLES.len()).flat_map(move |part| [None].into_iter().chain(entries(part)).map(move |entry| (part, entry)))
    }

    fn entry(&self) -> Option<&Entry> {
        self.lines().nth(self.cursor.at)?.1
    }
}

fn areas(app: &App) -> [Rect; 2] {
    let body = frame::areas(app).body;
    body.layout(&Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(if body.height < 12 { 0 } else { (body.height / 3).min(12) }),
    ]))
}

impl App {
    /// Starts the jobs, if the policy or a scenario file has changed. A growing log changes nothing here.
    pub(super) fn ask_for_findings(&mut self) {
        let Some(shown) = self.data.shown() else { return };
        let saved =
            self.data.snapshot.as_ref().and_then(|snapshot| snapshot.policy.clone()).filter(|_| self.data.is_dirty());
        let lens =
            Lens { baseline: saved.unwrap_or_else(|| shown.table.lens.baseline.clone()), ..shown.table.lens.clone() };
        let suites = shown.sheets.iter().filter(|sheet| !sheet.is_log());
        let is_same = |(old, known): &(Lens, Vec<Arc<Sheet>>)| {
            let same_policies = Arc::ptr_eq(&old.policy, &lens.policy)
                && Arc::ptr_eq(&old.baseline, &lens.baseline)
                && old.enforce == lens.enforce;
            same_policies && known.iter().map(Arc::as_ptr).eq(suites.clone().map(Arc::as_ptr))
        };
        let findings = &mut self.views.findings;
        if !findings.asked.as_ref().is_some_and(is_same) {
            (findings.asked, findings.round) = (Some((lens, suites.cloned().collect())), findings.round + 1);
        }
        let round = findings.round;
        for (at, (lane, parts)) in LANES.into_iter().enumerate() {
            let is_wanted = self.views.tab == Tab::Findings || parts == [INVARIANTS];
            if !is_wanted || std::mem::replace(&mut self.views.findings.started[at], round) == round {
                continue;
            }
            let Some((lens, sheets)) = self.views.findings.asked.clone() else { return };
            self.in_background(lane, move || {
                let found: Vec<_> = parts.iter().map(|&part| (part, entries::FINDERS[part](&lens, &sheets))).collect();
                move |app: &mut Self| {
                    let Findings { parts, rounds, .. } = &mut app.views.findings;
                    found.into_iter().for_each(|(at, part)| (parts[at], rounds[at]) = (Some(part), round));
                }
            });
        }
    }
}

pub struct FindingsView;

impl View for FindingsView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::Findings, Scope::Draft, Scope::Moving, Scope::Everywhere]
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        let entry = app.views.findings.entry();
        let witness = entry.and_then(|entry| entry.witness.as_ref()).map(|_| Action::Witness);
        let line = entry.and_then(|entry| entry.place.as_ref()).map(|_| Action::OpenLine);
        witness.into_iter().chain(line).chain([Action::Enforce, Action::Baseline, Action::Back]).collect()
    }

    fn act(&self, app: &mut App, action: Action) {
        let (page, findings) = (areas(app)[0].height.into(), &mut app.views.findings);
        match (action, findings.entry().cloned()) {
            (Action::Witness, Some(Entry { title, witness: Some(request), as_if, .. })) => {
                app.open_what_if(title, as_if, request.clone(), request)
            }
            (Action::Witness | Action::OpenLine, Some(entry)) => app.edit(entry.place),
            (Action::Back, _) => app.go_back(),
            _ => _ = findings.cursor.go(action, findings.lines().count(), page),
        }
    }

    fn click(&self, app: &mut App, at: Position) {
        let list = areas(app)[0];
        if list.contains(at) {
            app.views.findings.cursor.at = app.views.findings.cursor.top + usize::from(at.y - list.y);
        }
    }

    fn settle(&self, app: &mut App) {
        let (height, findings) = (areas(app)[0].height.into(), &mut app.views.findings);
        findings.cursor.settle(findings.lines().count(), height);
    }

    fn draw(&self, app: &App, screen: &mut Frame, body: Rect) {
        let (findings, [list, below]) = (&app.views.findings, areas(app));
        if findings.asked.is_none() {
            return frame::draw_empty(app, screen, body, "No policy yet", "Findings appear as soon as it loads.");
        }
        let width = usize::from(list.width);
        for ((at, (part, entry)), area) in findings.lines().enumerate().skip(findings.cursor.top).zip(list.rows()) {
            let style = |style| if at == findings.cursor.at { SELECTED.bold() } else { style };
            let is_current = findings.rounds[part] == findings.round;
            let line = match (entry, &findings.parts[part]) {
                (Some(entry), _) => {
                    let place = entry
                        .place
                        .as_ref()
                        .map_or_default(|(path, line)| clip(&format!(" {}:{line}", app.short(path)), width / 3));
                    let title = fit(&entry.title, width.saturating_sub(Span::raw(&place).width() + 5));
                    vec![
                        "  ".into(),
                        entry.mark.clone(),
                        " ".into(),
                        Span::styled(title, style(if is_current { PLAIN } else { DIM })),
                        Span::styled(place, DIM),
                    ]
                }
                (None, found) => {
                    let summary = found
                        .as_ref()
                        .filter(|_| is_current)
                        .map_or(Span::styled("working…", ACCENT), |part| part.summary.clone());
                    let rule = "─".repeat(width.saturating_sub(TITLES[part].len() + summary.width() + 5));
                    vec![
                        " ".into(),
                        Span::styled(TITLES[part], style(BOLD)),
                        "  ".into(),
                        summary,
                        " ".into(),
                        Span::styled(rule, DIM),
                    ]
                }
            };
            screen.render_widget(Line::from(line), area);
        }
        let (part, width) =
            (findings.lines().nth(findings.cursor.at).map_or(0, |(part, _)| part), width.saturating_sub(4));
        let lines =
            findings.entry().map_or_else(|| wrap(entries::ABOUT[part], DIM, width), |entry| detail(entry, width));
        draw_pane(screen, below, style::pane(Span::styled(TITLES[part], BOLD), false), lines, 0, "Enter for more");
    }
}

fn detail(entry: &Entry, width: usize) -> Lines {
    let witness = entry
        .witness
        .iter()
        .flat_map(|request| labelled(Span::styled("For example:", ACCENT), &emit::one_line(request), PLAIN, width));
    wrap(&entry.title, BOLD, width).into_iter().chain(wrap(&entry.detail, PLAIN, width)).chain(witness).collect()
}

#[cfg(test)]
mod tests {
    use crate::tui::tests::Bench;

    const POLICY: &str = "trustAdmission: {mode: Enforce, allowedTrustLevels: [Trusted]}\nrules:\n  - {id: again, when: {trust: Unverified}, then: block}\n";
    const SUITE: &str = "scenarios: [{name: Known, request: {trust: Trusted}, expect: allowed}]\n\
        invariants: [{name: No newcomers, when: {trust: {below: Trusted}}, admitted: never}]";

    #[test]
    fn a_draft_is_proved_before_it_is_saved_and_a_witness_opens_as_a_what_if() {
        let mut bench = Bench::new(&[("policy.yaml", POLICY), ("suite.yaml", SUITE)], (80, 24));
        bench.press("5").shows("1 holds").shows("policy.yaml:3").press("2/allowedTrust\r←5j");
        insta::assert_snapshot!(bench.screen());
        bench.survives_every_size();
        bench.press("\r").shows("ProvisionallyTrusted").shows("ALLOWED");
    }

    #[test]
    fn a_rule_that_is_only_in_the_draft_has_no_line() {
        let mut bench = Bench::new(&[("policy.yaml", &format!("# Mine\n{POLICY}")), ("suite.yaml", SUITE)], (160, 50));
        bench.press("2/add a rule\r\rbig\rrisk: {is: high, present: true}\r5").shows("big").lacks("policy.yaml:1");
    }

    #[test]
    fn the_header_says_in_every_view_that_an_invariant_fails() {
        let mut bench = Bench::new(&[("policy.yaml", POLICY), ("suite.yaml", SUITE)], (80, 24));
        bench.save("policy.yaml", &POLICY.replace("[Trusted]", "[]")).shows("1 pass  1 invariant fails");
        bench.save("log.jsonl", &"{\"trust\": \"ProvisionallyTrusted\"}\n".repeat(1000));
        bench.save("more.yaml", "[{name: New, request: {trust: ProvisionallyTrusted}, expect: blocked}]");
        bench.shows("1 pass  1 fail  1 invariant fails  ▲ 1,001");
        bench.save("policy.yaml", POLICY).lacks("invariant fails");
    }
}
