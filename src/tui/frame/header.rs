//! ```text
//!  gatelab  Build mesh   trust Enforce · environment Enforce · 3 rules        reloaded 12:04:31
//!  1 Grid  2 Tune  4 Map                          41 pass  1 fail  6 unchecked  ▲ 1 newly admitted
//! ```

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::engine::{Gate, Mode, Policy, Status, Word};
use crate::table::{Change, Counts};
use crate::text::{counted, grouped};
use crate::tui::action::Action;
use crate::tui::app::{App, Tab};
use crate::tui::widgets::lines::{clip, first_line, spread};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, WARN};

pub fn draw(app: &App, screen: &mut Frame, area: Rect) {
    let area = area.inner(Margin::new(1, 0));
    let width = usize::from(area.width);
    let counts = app.data.shown().map_or_default(|shown| shown.selection.counts);
    screen.render_widget(Paragraph::new(vec![title(app, width), tally(app, &counts, width)]), area);
}

fn title(app: &App, width: usize) -> Line<'static> {
    let policy = app.data.policy();
    let name = policy.map(|file| file.policy.name.clone().unwrap_or_else(|| app.short(&file.source.path)));
    let mut left = Line::from(vec![Span::styled("gatelab", ACCENT.bold()), "  ".into()]);
    left.push_span(Span::styled(clip(&name.unwrap_or_default(), width / 3), BOLD));
    if app.data.is_dirty() {
        left.spans.extend(["  ".into(), Span::styled(" DRAFT ", ACCENT.reversed().bold())]);
    }
    if app.data.enforce {
        left.spans.extend(["  ".into(), Span::styled(" AS IF ENFORCED ", WARN.reversed().bold())]);
    }
    let right = Line::from(activity(app));
    let room = width.saturating_sub(left.width() + right.width() + 3);
    let modes = policy.map_or_default(|file| first_line(modes(&file.policy), " · ", room));
    left.spans.extend(["  ".into()].into_iter().chain(modes.spans));
    spread(left, right, width)
}

fn modes(policy: &Policy) -> Vec<Line<'static>> {
    let gates = Gate::ALL.iter().filter_map(|gate| Some(gate).zip(policy.gate(*gate))).map(|(gate, (mode, _))| {
        let style = if mode == Mode::Enforce { PLAIN } else { WARN.bold() };
        Line::from(vec![Span::styled(format!("{gate} "), DIM), Span::styled(mode.text(), style)])
    });
    let rules = (!policy.rules.is_empty()).then(|| Span::styled(counted(policy.rules.len(), "rule"), DIM).into());
    gates.chain(rules).collect()
}

fn activity(app: &App) -> Span<'static> {
    let snapshot = app.data.snapshot.as_ref();
    match (snapshot.and_then(|snapshot| snapshot.progress), app.reloaded_at) {
        (Some(progress), _) => Span::styled(format!("loading {:.0}%", progress * 100.0), ACCENT),
        _ if app.data.is_working() || app.views.review.is_busy() => Span::styled("working…", ACCENT),
        _ if snapshot.is_some_and(|snapshot| !snapshot.stale.is_empty()) => {
            Span::styled(" STALE ", BAD.reversed().bold())
        }
        _ if app.launch.examples.is_some() => Span::styled("read-only", WARN),
        (_, Some(time)) => Span::styled(time.strftime("reloaded %H:%M:%S").to_string(), DIM),
        (_, None) => Span::styled("watching files", DIM),
    }
}

fn tally(app: &App, counts: &Counts, width: usize) -> Line<'static> {
    let count = |count: usize, label: &str, style| {
        (count > 0).then(|| Line::from(Span::styled(format!("{} {label}", grouped(count)), style)))
    };
    let changes = |short: bool| {
        [Change::Admitted, Change::Refused, Change::Otherwise]
            .into_iter()
            .filter(|change| counts.changed(*change) > 0)
            .map(move |change| {
                let (mark, meaning) = style::change(change);
                let meaning = if short { String::new() } else { format!(" {meaning}") };
                Line::from(Span::styled(format!("{mark} {}{meaning}", grouped(counts.changed(change))), mark.style))
            })
    };
    let (invariants, invalid) = (app.views.findings.failed_invariants(), counts.status(Status::Invalid));
    let checks = [
        count(counts.passed, "pass", GOOD),
        count(counts.failed, "fail", BAD.bold()),
        count(invariants, if invariants == 1 { "invariant fails" } else { "invariants fail" }, BAD.bold()),
        count(invalid, "invalid", BAD.bold()),
        count(counts.unchecked - invalid, "unchecked", DIM),
    ];
    let results = |checks: &[Option<Line<'static>>], short, room| {
        first_line(checks.iter().flatten().cloned().chain(changes(short)), "  ", room)
    };
    let strip = |short| tabs(app, short).collect::<Line>();
    let beside = |strip: Line, results: &Line| strip.width() + results.width() < width;
    let right = Some(results(&checks, false, usize::MAX))
        .filter(|line| beside(strip(false), line))
        .unwrap_or_else(|| results(&checks, true, usize::MAX));
    if !beside(strip(false), &right) {
        // The unchecked rows matter least.
        let fewer = || results(&checks[..checks.len() - 1], true, width.saturating_sub(strip(true).width() + 1));
        return spread(strip(true), Some(right).filter(|line| beside(strip(true), line)).unwrap_or_else(fewer), width);
    }
    let mut left = strip(false);
    let decided = Status::ALL.iter().rev().filter(|status| **status != Status::Invalid);
    let statuses = decided.filter_map(|status| count(counts.status(*status), &style::status_words(*status), DIM));
    let statuses = first_line(statuses, " · ", usize::MAX);
    if left.width() + statuses.width() + right.width() + 6 < width {
        left.spans.extend(["   ".into()].into_iter().chain(statuses.spans));
    }
    spread(left, right, width)
}

/// If `short`, only the tab that is open has its name.
fn tabs(app: &App, short: bool) -> impl Iterator<Item = Span<'static>> {
    Tab::ALL.into_iter().map(move |tab| {
        let (action, key) = (tab.action(), tab.action().binding().keys[0]);
        let label = if short && tab != app.views.tab { format!(" {key} ") } else { format!(" {key} {action} ") };
        Span::styled(label, if tab == app.views.tab { style::SELECTED.bold() } else { DIM })
    })
}

pub fn tab_at(app: &App, column: u16) -> Option<Action> {
    let counts = app.data.shown().map_or_default(|shown| shown.selection.counts);
    let drawn = tally(app, &counts, app.area.width.saturating_sub(2).into());
    let mut end = 1;
    let under = Tab::ALL.into_iter().zip(drawn.spans).find(|(_, label)| {
        end += label.width();
        usize::from(column) < end
    });
    under.map(|(tab, _)| tab.action())
}
