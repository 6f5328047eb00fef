//! ```text
//! ╭ Unverified peer  peers.yaml:12 ──────╮╭ Pipeline ───────────────────────────────────────────╮
//! │ caller  agent/intern     defaults    ││ BLOCKED  TrustLevelTooLow  ✓ as expected            │
//! │ trust   Unverified       request     ││ ● identity  agent/intern is listed    policy.yaml:6 │
//! │ Does not prove  the identity is real ││ ✗ trust     Unverified; needs Trusted policy.yaml:7 │
//! ╰──────────────────────────────────────╯╰─────────────────────────────────────────────────────╯
//! ```
//!
//! A small inspector is one pane that puts the failures first.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::Inspector;
use crate::table::Row;
use crate::text::all_of;
use crate::tui::app::App;
use crate::tui::widgets::facts;
use crate::tui::widgets::lines::{Lines, clip, draw_pane, flow, hang, labelled, wrap};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, WARN};
use crate::tui::widgets::trace::{self, advice};

struct Pane {
    area: Rect,
    title: Line<'static>,
    lines: Lines,
}

pub fn draw(app: &App, row: &Row, screen: &mut Frame, area: Rect) {
    let state = app.views.grid.inspector;
    let more = if state == Inspector::Following { "Enter for more" } else { "↓ more" };
    for Pane { area, title, lines } in panes(app, row, area) {
        draw_pane(
            screen,
            area,
            style::pane(title, state != Inspector::Following),
            lines,
            app.views.grid.inspector_scroll,
            more,
        );
    }
}

/// How far the inspector can scroll.
pub fn hidden_lines(app: &App, row: &Row, area: Rect) -> usize {
    let longest = panes(app, row, area).iter().map(|pane| pane.lines.len()).max().unwrap_or(0);
    longest.saturating_sub(area.height.saturating_sub(2).into())
}

fn inner_width(area: Rect) -> usize {
    area.width.saturating_sub(4).into()
}

fn panes(app: &App, row: &Row, area: Rect) -> Vec<Pane> {
    let title = |area| {
        let place = clip(&format!("  {}:{}", app.short(&row.sheet().path), row.line()), inner_width(area) / 2);
        let name = clip(&row.name(), inner_width(area).saturating_sub(Span::raw(&place).width()));
        Line::from(vec![Span::styled(name, BOLD), Span::styled(place, DIM)])
    };
    let width = inner_width(area);
    let Some(explanation) = row.explain() else {
        return vec![Pane { area, title: title(area), lines: invalid(row, width) }];
    };
    let (request, policy) = (row.request(), &row.lens().policy);
    let origin = |subject: &_| row.scenario().map_or("", |(scenario, at)| scenario.origin(at, subject));
    let facts = facts::list(&request, &explanation, policy, origin);
    let trace = trace::Trace { explanation: &explanation, policy, file: app.short(&policy.source.path) };
    let gap = || vec![Line::default()];

    if area.width >= 110 && area.height >= 12 {
        let [left, right] = area.layout(&Layout::horizontal([Constraint::Ratio(2, 5), Constraint::Fill(1)]));
        let (facts, notes) = (facts::table(&facts, inner_width(left)), notes(row, inner_width(left)));
        let has_room = facts.len() + notes.len() + 2 < left.height.into();
        let about = if notes.is_empty() {
            facts
        } else if has_room {
            [facts, gap(), notes].concat()
        } else {
            [notes, facts].concat()
        };
        let outcome =
            [outcome(row, &trace, inner_width(right)), advice(app.advisor.advice(), inner_width(right))].concat();
        let mut stages = trace.all(inner_width(right));
        if outcome.len() + stages.len() + 2 > right.height.into() && app.views.grid.inspector == Inspector::Following {
            stages = [trace.failures(inner_width(right)), trace.passes(inner_width(right))].concat();
        }
        let pipeline =
            Pane { area: right, title: Span::styled("Pipeline", BOLD).into(), lines: [outcome, stages].concat() };
        return vec![Pane { area: left, title: title(left), lines: about }, pipeline];
    }
    let (outcome, advice, notes, stages) =
        (outcome(row, &trace, width), advice(app.advisor.advice(), width), notes(row, width), trace.all(width));
    let flowed = facts::flowed(&facts, width);
    let fits =
        [&outcome, &advice, &notes, &stages, &flowed].map(Vec::len).iter().sum::<usize>() + 2 <= area.height.into();
    let lines = match app.views.grid.inspector {
        Inspector::Enlarged => [outcome, advice, notes, gap(), stages, gap(), facts::table(&facts, width)].concat(),
        _ if fits => [outcome, advice, notes, stages, flowed].concat(),
        _ => [outcome, trace.failures(width), advice, notes, flowed, trace.passes(width)].concat(),
    };
    vec![Pane { area, title: title(area), lines }]
}

/// The decision, against what was expected and against the baseline.
fn outcome(row: &Row, trace: &trace::Trace, width: usize) -> Lines {
    let mut items =
        vec![Line::from(vec![style::status(row.verdict().status), "  ".into(), clip(row.code(), width).into()])];
    items.extend(trace.place(row.verdict().setting).map(|place| Span::styled(place, DIM).into()));
    items.extend(row.own_mode().map(|mode| Span::styled(format!("judged as {mode}"), ACCENT).into()));
    items.extend(row.expectation().map(|expect| match row.passed() {
        Some(true) => Span::styled("✓ as expected", GOOD).into(),
        _ => Span::styled(clip(&format!("✗ expected {expect}"), width), BAD.bold()).into(),
    }));
    items.extend(row.change().map(|change| {
        let ((mark, _), (before, code)) = (style::change(change), row.before());
        Span::styled(clip(&format!("{mark} was {} / {code}", before.status), width), mark.style).into()
    }));
    items.extend(row.recorded().map(|recorded| {
        let code = recorded.code.as_ref().map_or_default(|code| format!(" / {code}"));
        Span::styled(clip(&format!("recorded as {}{code}", recorded.status), width), DIM).into()
    }));
    let ignored = Some(&row.sheet().ignored_keys).filter(|keys| !keys.is_empty());
    items.extend(ignored.map(|keys| {
        Span::styled(clip(&format!("ignored in this log: {}", all_of(keys.iter(), 6)), width), WARN).into()
    }));
    let unmet = row.expectation().filter(|_| row.passed() == Some(false));
    let hint = unmet.and_then(|expect| expect.hint(&row.verdict(), row.policy())).map(|hint| wrap(&hint, WARN, width));
    [flow(items, "   ", width), hint.unwrap_or_default()].concat()
}

fn notes(row: &Row, width: usize) -> Lines {
    let Some((scenario, _)) = row.scenario() else { return Lines::new() };
    let mut lines: Lines = scenario.note.iter().flat_map(|note| wrap(note, PLAIN, width)).collect();
    if let Some(limit) = &scenario.does_not_prove {
        lines.extend(labelled(Span::styled("Does not prove:", WARN), limit, PLAIN, width));
    }
    lines
}

fn invalid(row: &Row, width: usize) -> Lines {
    let mut lines = hang(vec![style::status(row.verdict().status), "  ".into()], &row.reason(), PLAIN, width);
    if let Some(excerpt) = row.problem().and_then(|problem| problem.excerpt.clone()) {
        lines.extend(wrap(&[excerpt.before, excerpt.at, excerpt.after].concat(), DIM, width));
    }
    lines
}
