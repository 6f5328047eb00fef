//! The answer, the funnel, the groups and the selected group's detail.

use std::borrow::Cow;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::list::{self, List};
use crate::engine::Word;
use crate::review::verdicts::{MOST_AT_ONCE, Ruling};
use crate::review::{BUSIEST, Group, Review, Section, Timeline};
use crate::text::{all_of, counted, escape, grouped, percent};
use crate::tui::app::App;
use crate::tui::frame;
use crate::tui::widgets::lines::{Lines, clip, draw_pane, fit, flow, labelled, wrap};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, SELECTED, WARN};

pub struct Areas {
    top: Rect,
    titles: Rect,
    pub list: Rect,
    detail: Rect,
}

pub fn areas(app: &App) -> Areas {
    let body = frame::areas(app).body;
    let top = app
        .views
        .review
        .list
        .review
        .as_ref()
        .map_or(0, |review| top(app, review, body).len() as u16)
        .min(body.height / 2);
    let detail = if body.height < 16 { 0 } else { (body.height * 3 / 10).min(11) };
    let heights = [Constraint::Length(top), Constraint::Length(1), Constraint::Fill(1), Constraint::Length(detail)];
    let [top, titles, list, detail] = body.layout(&Layout::vertical(heights));
    Areas { top: top.inner(Margin::new(1, 0)), titles, list, detail }
}

fn top(app: &App, review: &Review, body: Rect) -> Lines {
    let width = usize::from(body.width.saturating_sub(2));
    let sheets = app.data.shown().into_iter().flat_map(|shown| &shown.sheets);
    let has_logs = sheets.clone().any(|sheet| sheet.is_log());
    let ignored: std::collections::BTreeSet<_> = sheets.flat_map(|sheet| &sheet.ignored_keys).collect();
    let notes = [
        (review.refused() > 0).then(|| (review.progress.to_string(), ACCENT)),
        (!has_logs).then(|| ("scenarios, as there is no log".into(), DIM)),
        (!app.data.query.is_empty()).then(|| (format!("/{}", app.data.query), ACCENT)),
        (review.invalid > 0).then(|| (counted(review.invalid, "invalid line"), BAD.bold())),
        (!ignored.is_empty()).then(|| (format!("ignoring {}", all_of(ignored.iter(), 4)), WARN)),
        review.period.filter(|_| width > 110).map(|period| (period.to_string(), DIM)),
    ];
    let notes = flow(
        notes.into_iter().flatten().map(|(text, style)| Span::styled(clip(&text, width), style).into()),
        " · ",
        width,
    );
    let gap = || Vec::from_iter((body.height > 30).then(Line::default));
    [
        wrap(&review.headline(), BOLD, width),
        notes,
        gap(),
        funnel(review, width, usize::from(body.height / 5).max(1)),
        gap(),
    ]
    .concat()
}

/// How many each stage stops, down as many columns as it takes.
fn funnel(review: &Review, width: usize, height: usize) -> Lines {
    let stages = review.funnel();
    let Some(most) = stages.iter().map(|(.., stopped)| *stopped).max() else { return Lines::new() };
    let columns = stages.len().div_ceil(height).min(width / 22).max(1);
    let (rows, column) = (stages.len().div_ceil(columns), (width / columns).min(90));
    let (label, digits) =
        (stages.iter().map(|(stage, ..)| stage.text().len()).max().unwrap_or(0) + 1, grouped(most).len());
    let room = column.saturating_sub(label + digits + 3);
    let mut lines = vec![Line::default(); rows];
    for (at, (stage, _, stopped)) in stages.into_iter().enumerate() {
        let bar = "■".repeat((stopped * room).div_ceil(most));
        lines[at % rows].spans.extend([
            Span::styled(fit(stage.text(), label), ACCENT),
            format!("{:>digits$} ", grouped(stopped)).into(),
            Span::styled(fit(&bar, room + 2), BAD),
        ]);
    }
    lines
}

fn mark(ruling: Option<Ruling>) -> Span<'static> {
    match ruling {
        Some(Ruling::Right | Ruling::Fixed) => Span::styled("✓", GOOD.bold()),
        Some(Ruling::Wrong) => Span::styled("✗", BAD.bold()),
        Some(Ruling::Disputed) => Span::styled("≠", WARN.bold()),
        None => " ".into(),
    }
}

/// The width of the callers' column when it has room only for their number.
const COUNT_OF_CALLERS: usize = "Callers ".len();

struct Columns {
    label: usize,
    count: usize,
    callers: usize,
    spark: usize,
}

impl Columns {
    fn new(review: &Review, width: usize) -> Self {
        let (count, callers) =
            (grouped(review.requests()).len().max(5) + 1, if width >= 120 { 30 } else { COUNT_OF_CALLERS });
        let spark = if review.period.is_some() { (width / 6).clamp(9, 42) } else { 0 };
        Self { label: width.saturating_sub(3 + count + 9 + callers + 1 + spark + 1), count, callers, spark }
    }

    fn titles(&self) -> String {
        let (count, time) = (self.count, if self.spark > 0 { "Over time" } else { "" });
        format!(
            "   {}{:>count$}  Share  {} {time}",
            fit("If enforced", self.label),
            "Count",
            fit("Callers", self.callers)
        )
    }

    fn figures(
        &self,
        review: &Review,
        count: usize,
        callers: (usize, String),
        timeline: &Timeline,
    ) -> [Span<'static>; 3] {
        let callers = if self.callers > COUNT_OF_CALLERS && !callers.1.is_empty() {
            callers.1
        } else if callers.0 > 0 {
            grouped(callers.0)
        } else {
            String::new()
        };
        let figures = format!("{:>1$} {2:>6}  ", grouped(count), self.count, percent(count, review.requests()));
        [
            figures.into(),
            Span::styled(fit(&callers, self.callers) + " ", DIM),
            Span::styled(timeline.sparkline(review.period, self.spark), ACCENT),
        ]
    }

    fn line(&self, review: &Review, list: &List, at: usize) -> Option<Line<'static>> {
        let entry @ (section, group) = &list.get(at)?;
        let (is_open, selected) = (list.is_open(section), at == list.cursor.at);
        let (label, style, figures) = match group {
            Some(group) => {
                let note = if group.note().is_empty() { "" } else { "✎ " };
                let state = match group.ruling() {
                    Some(Ruling::Fixed) => "fixed: ",
                    _ if group.partial_verdict().is_some() => "partly: ",
                    _ => "",
                };
                let note = format!("{state}{note}");
                let callers = (group.callers.len(), group.callers.some(2));
                let (_, traits) = group.causes();
                // Where room is short, the values say more than the names of their facts.
                let values = || traits.iter().map(|found| found.short()).collect::<Vec<_>>().join(", ");
                let label = Some(group.label_of(&traits))
                    .filter(|label| {
                        label.len() + note.chars().count().max(2) + 3 <= self.label || group.query.is_some()
                    })
                    .unwrap_or_else(values);
                (format!("   {note}{label}"), PLAIN, self.figures(review, group.count, callers, &group.timeline))
            }
            None => {
                let groups = if is_open { String::new() } else { format!(" ({})", grouped(section.groups.len())) };
                let title = clip(&section.title(), self.label.saturating_sub(groups.len() + 2));
                let label = format!("{} {title}{groups}", if is_open { "▾" } else { "▸" });
                let figures = self.figures(review, section.count, (section.callers, String::new()), &section.timeline);
                (label, style::of_status(section.status).bold(), figures)
            }
        };
        let label = Span::styled(fit(&label, self.label), if selected { SELECTED.bold() } else { style });
        Some([" ".into(), mark(list::ruling(entry)), " ".into(), label].into_iter().chain(figures).collect())
    }
}

fn detail(app: &App, section: &Section, group: Option<Cow<Group>>, width: usize) -> Lines {
    let said = |label: &'static str, text: String, style| {
        if text.is_empty() { Lines::new() } else { labelled(Span::styled(label, DIM), &text, style, width) }
    };
    let Some(group) = group.or_else(|| section.only_group()) else {
        let advice = match section.groups.len() - section.judged {
            0 if section.is_divided() => "Their verdicts differ; pick a group to change its own.",
            0 => "A verdict here replaces them all.",
            1..=MOST_AT_ONCE => "A verdict here goes to each group that has none.",
            _ => "Narrow them with a filter to judge them together.",
        };
        let summary =
            format!("{}, {} judged. {advice}", counted(section.groups.len(), "group"), grouped(section.judged));
        let largest = section
            .groups
            .iter()
            .take(8)
            .map(|group| Line::from(clip(&format!("{:>7}  {}", grouped(group.count), group.label()), width)));
        return wrap(&summary, DIM, width).into_iter().chain(largest).collect();
    };
    let verdict = match (group.ruling(), group.status.admitted()) {
        (Some(Ruling::Right), _) => "the decision is right",
        (Some(Ruling::Wrong), false) => "wrong: these should be admitted",
        (Some(Ruling::Wrong), true) => "wrong: these should be refused",
        (Some(Ruling::Fixed), _) => "fixed: it was judged wrong, and the policy has been mended",
        (Some(Ruling::Disputed), _) => "reviewers disagree",
        (None, _) => "",
    };
    let partly = group.partial_verdict().map(|it| format!("; it was given only on {}", escape(&it.name)));
    let (stages, callers) = (group.causes().0, group.callers.busiest(BUSIEST));
    let from = callers
        .iter()
        .map(|(caller, count)| format!("{caller} ({})", grouped(*count)))
        .chain((group.callers.len() > BUSIEST).then(|| "…".into()));
    let file = app
        .data
        .shown()
        .and_then(|shown| shown.sheets.get(group.place.file))
        .map_or_default(|sheet| app.short(&sheet.path));
    [
        said("Verdict:", verdict.to_owned() + &partly.unwrap_or_default(), mark(group.ruling()).style),
        said("Note:", group.note(), PLAIN),
        said(if group.change.is_some() && group.status.admitted() { "Was:" } else { "Why:" }, group.reason(), PLAIN),
        said(
            "Fails:",
            if stages.len() > 1 { format!("{}: {}", all_of(stages.iter(), 14), group.label()) } else { String::new() },
            PLAIN,
        ),
        said("From:", from.collect::<Vec<_>>().join(", "), PLAIN),
        said("When:", group.timeline.period.map_or_default(|period| period.to_string()), PLAIN),
        said(
            "First:",
            format!("{file}:{}  {}", group.place.line, crate::files::emit::one_line(&group.written_example())),
            DIM,
        ),
    ]
    .concat()
}

pub fn draw(app: &App, screen: &mut Frame, body: Rect) {
    let state = &app.views.review.list;
    let Some(review) =
        state.review.as_ref().filter(|review| review.requests() > 0 || (review.total > 0 && app.data.query.is_empty()))
    else {
        let (headline, advice) = match (&state.review, app.data.query.is_empty()) {
            (None, _) => ("Grouping…", ""),
            (_, true) => (
                "No traffic to review",
                "Put a log (.jsonl) in the workspace, or record one with `gatelab serve --log`.",
            ),
            (_, false) => ("No traffic matches the filter", "Esc clears the filter."),
        };
        return frame::draw_empty(app, screen, body, headline, advice);
    };
    let areas = areas(app);
    let columns = Columns::new(review, body.width.into());
    screen.render_widget(Paragraph::new(top(app, review, body)), areas.top);
    screen.render_widget(Span::styled(columns.titles(), DIM.bold()), areas.titles);
    for (at, area) in (state.cursor.top..).zip(areas.list.rows()) {
        screen.render_widget(columns.line(review, state, at), area);
    }
    if let Some((section, group)) = state.selected() {
        let width = usize::from(areas.detail.width.saturating_sub(4));
        let title = Span::styled(clip(&section.title(), width), BOLD);
        draw_pane(
            screen,
            areas.detail,
            style::pane(title, false),
            detail(app, section, group, width),
            0,
            "… Enter for its rows",
        );
    }
}
