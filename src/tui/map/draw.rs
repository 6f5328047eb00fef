//! The table of cells, and the selected cell's decision under it.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::{ACROSS, Axis, DOWN, base, request};
use crate::advice::Variation;
use crate::engine::{Stage, Status, Word};
use crate::table::Row;
use crate::text::grouped;
use crate::tui::app::App;
use crate::tui::frame;
use crate::tui::widgets::lines::{Lines, clip, draw_pane, first_line, fit, wrap};
use crate::tui::widgets::style::{self, ACCENT, BOLD, DIM, PLAIN, WARN};

pub struct Geometry {
    title: Rect,
    pub table: Rect,
    detail: Rect,
    pub side: usize,
    pub column: usize,
}

impl Geometry {
    pub fn of(app: &App) -> Self {
        let body = frame::areas(app).body;
        let heights = [Constraint::Length(2), Constraint::Fill(1), Constraint::Length(1), Constraint::Length(5)];
        let [title, table, _, detail] = body.layout(&Layout::vertical(heights));
        let [down, across] = &app.views.map.axes;
        let widest = |axis: &Axis| axis.values.iter().map(|value| value.label().width()).max().unwrap_or(0);
        let width = usize::from(body.width.saturating_sub(2));
        let side = (widest(down).max(down.subject.as_ref().map_or(0, |subject| subject.to_string().width())) + 2)
            .min(width / 3);
        let column = ((width - side) / across.values.len().max(1)).clamp(14, widest(across).clamp(18, 30) + 3);
        Self { title: title.inner(Margin::new(1, 0)), table: table.inner(Margin::new(1, 0)), detail, side, column }
    }

    /// The rows and columns in view.
    pub fn size(&self) -> [usize; 2] {
        [
            self.table.height.saturating_sub(2).into(),
            usize::from(self.table.width).saturating_sub(self.side) / self.column,
        ]
    }
}

fn symbol(status: Status) -> &'static str {
    match status {
        Status::Allowed => "●",
        Status::WouldRequireApproval => "◇",
        Status::WouldBlock => "○",
        Status::RequiresApproval => "◆",
        Status::Blocked | Status::Invalid => "✗",
    }
}

pub fn draw(app: &App, screen: &mut Frame, body: Rect) {
    let Some(row) = base(app) else {
        return frame::draw_empty(app, screen, body, "No request to map", "Select a row in the grid, and come back.");
    };
    let geometry @ Geometry { title, table, detail, .. } = Geometry::of(app);
    let width = usize::from(title.width);
    let about = ["with two facts varied", "its own cell is underlined"].map(|text| Span::styled(text, DIM));
    let parts = [Span::styled(clip(&row.name(), width / 2), BOLD)].into_iter().chain(about).map(Line::from);
    screen.render_widget(first_line(parts, " · ", width), title);
    screen.render_widget(Paragraph::new(cells(app, &row, &geometry)), table);
    screen.render_widget(legend(&row, width), Rect { y: table.bottom(), height: 1, ..table }.intersection(body));
    draw_selected(app, &row, screen, detail);
}

fn legend(row: &Row, width: usize) -> Line<'static> {
    let can_occur =
        |status: &&Status| **status != Status::Invalid && (!status.is_dry_run() || row.policy().has_dry_run());
    let item = |&status: &Status| {
        Span::styled(format!("{} {}", symbol(status), style::status_words(status)), style::of_status(status).not_bold())
            .into()
    };
    let spaced = |gap| first_line(Status::ALL.iter().rev().filter(can_occur).map(item), gap, usize::MAX);
    ["   ", "  "].into_iter().map(spaced).find(|line| line.width() <= width).unwrap_or_else(|| spaced(" "))
}

fn cells(app: &App, row: &Row, geometry @ &Geometry { side, column, .. }: &Geometry) -> Lines {
    let axes @ [down, across] = &app.views.map.axes;
    let in_view = |at: usize| axes[at].values.iter().enumerate().skip(axes[at].cursor().top).take(geometry.size()[at]);
    let label = |axis: &Axis, at, value: &Variation, width: usize| {
        let text = fit(&format!(" {}", value.label()), width.saturating_sub(1)) + " ";
        Span::styled(text, if at == axis.cursor().at { ACCENT.bold() } else { PLAIN })
    };
    let fact = |axis: &Axis, arrow| axis.subject.as_ref().map_or_default(|fact| format!("{fact} {arrow}"));
    let hidden = |at: usize, noun| match axes[at].values.len().saturating_sub(geometry.size()[at]) {
        0 => Span::default(),
        1 => Span::styled(format!("  1 more {noun}"), WARN),
        more => Span::styled(format!("  {} more {noun}s", grouped(more)), WARN),
    };
    let top = [
        fit("", side + 1).into(),
        Span::styled(fact(across, "→"), BOLD),
        hidden(ACROSS, "column"),
        hidden(DOWN, "row"),
    ];
    let titles = in_view(ACROSS).map(|(at, value)| label(across, at, value, column));
    let mut lines = vec![
        Line::from_iter(top),
        [Span::styled(fit(&fact(down, "↓"), side), BOLD)].into_iter().chain(titles).collect(),
    ];
    for (y, value) in in_view(DOWN) {
        let cell = |(x, _)| {
            let verdict = row.policy().judge(request(app, row, [y, x]).facts(), row.as_if());
            let text = format!(" {} {}", symbol(verdict.status), verdict.stage().map_or("allowed", Stage::text));
            let style = style::of_status(verdict.status).not_bold();
            let style = if [y, x] == [down.own, across.own] { style.underlined().bold() } else { style };
            Span::styled(fit(&text, column), if [y, x] == app.views.map.cell() { style.reversed() } else { style })
        };
        lines.push([label(down, y, value, side)].into_iter().chain(in_view(ACROSS).map(cell)).collect());
    }
    lines
}

fn draw_selected(app: &App, row: &Row, screen: &mut Frame, area: Rect) {
    let (map, width) = (&app.views.map, usize::from(area.width.saturating_sub(4)));
    let cell = request(app, row, map.cell());
    let explanation = row.policy().explain(cell.facts(), row.as_if());
    let values = map.axes.iter().filter_map(|axis| axis.values.get(axis.cursor().at));
    let title = values.map(|value| format!("{} {}", value.subject, value.label())).collect::<Vec<_>>().join(", ");
    let code = clip(explanation.verdict.code_text(row.policy()), width);
    let outcome = Line::from(vec![style::status(explanation.verdict.status), "  ".into(), code.into()]);
    let lines = [vec![outcome], wrap(&explanation.reason(), PLAIN, width)].concat();
    draw_pane(screen, area, style::pane(Span::styled(clip(&title, width), BOLD), false), lines, 0, "Enter for more");
}
