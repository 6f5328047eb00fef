//! Map: the decisions over two facts, with the others held at the selected row's.
//!
//! ```text
//!  trust ↓  classification →  Public       Internal     Confidential
//!  Unverified                 ✗ trust      ✗ trust      ✗ trust
//!  Trusted                    ● allowed    ● allowed    ✗ classification
//! ```

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::action::{Action, Scope};
use super::app::{App, View};
use super::frame;
use super::overlay::{Item, Overlay, Picker, deed};
use super::widgets::cursor::Cursor;
use super::widgets::lines::{clip, draw_empty, draw_pane, first_line, fit, wrap};
use super::widgets::style::{self, ACCENT, BOLD, DIM, PLAIN};
use crate::advice::{Variation, involved};
use crate::engine::{Attribute, Fact, Request, Stage, Status, Subject, Word};
use crate::table::Row;
use crate::text::counted;

const DOWN: usize = 0;
const ACROSS: usize = 1;

#[derive(Default)]
pub struct Map {
    axes: [Axis; 2],
    /// The user picked the facts, so they stay from row to row.
    chosen: bool,
}

#[derive(Default)]
struct Axis {
    subject: Option<Subject>,
    values: Vec<Variation>,
    /// The selected row's own value.
    own: usize,
    /// `None` until it is put on the row's own value.
    cursor: Option<Cursor>,
}

impl Axis {
    fn cursor(&self) -> Cursor {
        self.cursor.unwrap_or_default()
    }
}

fn base(app: &App) -> Option<Row<'_>> {
    app.row().filter(|row| row.problem().is_none())
}

/// The request in one cell.
fn request(app: &App, row: &Row, cell: [usize; 2]) -> Request {
    let axes = app.views.map.axes.iter().zip(cell).filter(|(axis, at)| axis.own != *at);
    Variation::apply(axes.filter_map(|(axis, at)| axis.values.get(at)), &row.request(), row.policy())
}

struct Geometry {
    title: Rect,
    table: Rect,
    detail: Rect,
    side: usize,
    column: usize,
}

impl Geometry {
    fn of(app: &App) -> Self {
        let body = frame::areas(app).body;
        let heights = [Constraint::Length(2), Constraint::Fill(1), Constraint::Length(1), Constraint::Length(5)];
        let [title, table, _, detail] = body.layout(&Layout::vertical(heights));
        let [down, across] = &app.views.map.axes;
        let widest = |axis: &Axis| axis.values.iter().map(|value| value.label().width()).max().unwrap_or(0);
        let width = usize::from(body.width.saturating_sub(2));
        let side = (widest(down).max(down.subject.as_ref().map_or(0, |subject| subject.to_string().width())) + 3)
            .min(width / 3);
        let column = ((width - side) / across.values.len().max(1)).clamp(11, widest(across).clamp(18, 30) + 3);
        Self { title: title.inner(Margin::new(1, 0)), table: table.inner(Margin::new(1, 0)), detail, side, column }
    }

    /// The rows and columns in view.
    fn size(&self) -> [usize; 2] {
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

pub struct MapView;

impl View for MapView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::Map, Scope::Draft, Scope::Moving, Scope::Everywhere]
    }

    fn hints(&self, _: &App) -> Vec<Action> {
        vec![Action::Across, Action::Along, Action::OpenCell, Action::Enforce]
    }

    /// Starts on the facts that decide the row.
    fn enter(&self, app: &mut App) {
        let Some(row) = base(app) else { return };
        let is_task = row.policy().trust.is_none() || row.facts().name(Fact::Environment).is_some();
        let usual = if is_task { [Fact::Effect, Fact::Environment] } else { [Fact::Trust, Fact::Classification] }
            .map(Subject::Fact);
        let mut subjects = involved(row.policy(), row.verdict());
        subjects.truncate(if row.verdict().stage() == Some(Stage::Trust) { 1 } else { 2 });
        subjects.extend(usual.into_iter().filter(|subject| !subjects.contains(subject)).collect::<Vec<_>>());
        let Map { axes, chosen } = &mut app.views.map;
        for (axis, subject) in axes.iter_mut().zip(subjects) {
            *axis = Axis { subject: axis.subject.take().filter(|_| *chosen).or(Some(subject)), ..Axis::default() };
        }
    }

    fn act(&self, app: &mut App, action: Action) {
        let (axis, action) = match action {
            Action::Across | Action::Along => {
                return app.overlay = Some(Overlay::Picker(picker(app, usize::from(action == Action::Across))));
            }
            Action::OpenCell => {
                if let Some(row) = base(app) {
                    let cell = request(app, &row, app.views.map.axes.each_ref().map(|axis| axis.cursor().at));
                    app.open_what_if(row.name().into(), row.own_mode(), row.request(), cell);
                }
                return;
            }
            Action::Back => return app.switch_to(Action::Grid),
            Action::Left => (ACROSS, Action::Up),
            Action::Right => (ACROSS, Action::Down),
            _ => (DOWN, action),
        };
        let (page, axis) = (Geometry::of(app).size()[axis], &mut app.views.map.axes[axis]);
        axis.cursor.get_or_insert_default().go(action, axis.values.len(), page);
    }

    fn click(&self, app: &mut App, at: Position) {
        let Geometry { table, side, column, .. } = Geometry::of(app);
        let offsets = (at.y.checked_sub(table.y + 2))
            .zip(usize::from(at.x).checked_sub(usize::from(table.x) + side))
            .filter(|_| table.contains(at));
        let Some((down, across)) = offsets else { return };
        for (axis, offset) in app.views.map.axes.iter_mut().zip([down.into(), across / column]) {
            axis.cursor = Some(Cursor { at: axis.cursor().top + offset, ..axis.cursor() });
        }
    }

    fn settle(&self, app: &mut App) {
        if app.views.map.axes[DOWN].subject.is_none() {
            self.enter(app);
        }
        for at in [DOWN, ACROSS] {
            let Some((values, own)) = app.views.map.axes[at].subject.as_ref().and_then(|subject| values(app, subject))
            else {
                return;
            };
            let axis = &mut app.views.map.axes[at];
            (axis.values, axis.own, axis.cursor) = (values, own, axis.cursor.or(Some(Cursor { at: own, top: 0 })));
        }
        for (size, axis) in Geometry::of(app).size().into_iter().zip(&mut app.views.map.axes) {
            axis.cursor.get_or_insert_default().settle(axis.values.len(), size);
        }
    }

    fn draw(&self, app: &App, screen: &mut Frame, body: Rect) {
        let [down, across] = &app.views.map.axes;
        let (Some(row), Some(side_fact), Some(top_fact)) = (base(app), &down.subject, &across.subject) else {
            return draw_empty(screen, body, "No request to map", "Select a row in the grid, and come back.");
        };
        let geometry @ Geometry { title, table, detail, side, column } = Geometry::of(app);
        let width = usize::from(title.width);
        let legend = Status::ALL[..5].iter().map(|status| {
            Span::styled(
                format!("{} {}", symbol(*status), style::status_words(*status)),
                style::of_status(*status).not_bold(),
            )
            .into()
        });
        let heading = vec![
            Span::styled(clip(&row.name(), width / 2), BOLD),
            Span::styled("  with two facts varied; its own cell is underlined", DIM),
        ];
        screen.render_widget(Line::from(heading), title);
        screen.render_widget(
            first_line(legend, "  ", width),
            Rect { y: table.bottom(), height: 1, ..table }.intersection(body),
        );

        let in_view = |at: usize| {
            app.views.map.axes[at]
                .values
                .iter()
                .enumerate()
                .skip(app.views.map.axes[at].cursor().top)
                .take(geometry.size()[at])
        };
        let label = |axis: &Axis, at, value: &Variation, width: usize| {
            Span::styled(
                fit(&format!(" {}", value.label()), width.saturating_sub(1)) + " ",
                if at == axis.cursor().at { ACCENT.bold() } else { PLAIN },
            )
        };
        let hidden = |axis: &Axis, at: usize| {
            Some(axis.values.len().saturating_sub(geometry.size()[at]))
                .filter(|more| *more > 0)
                .map(|_| format!("  {}", counted(axis.values.len(), "value")))
        };
        let mut lines = vec![Line::from(vec![
            fit("", side + 1).into(),
            Span::styled(format!("{top_fact} →"), BOLD),
            Span::styled(hidden(across, ACROSS).unwrap_or_default(), DIM),
        ])];
        lines.push(
            [Span::styled(fit(&format!("{side_fact} ↓"), side), BOLD)]
                .into_iter()
                .chain(in_view(ACROSS).map(|(at, value)| label(across, at, value, column)))
                .collect(),
        );
        for (y, value) in in_view(DOWN) {
            let cells = in_view(ACROSS).map(|(x, _)| {
                let verdict = row.policy().judge(request(app, &row, [y, x]).facts(), row.as_if());
                let text = format!(" {} {}", symbol(verdict.status), verdict.stage().map_or("allowed", Stage::text));
                let style = style::of_status(verdict.status).not_bold();
                let style = if [y, x] == [down.own, across.own] { style.underlined().bold() } else { style };
                Span::styled(
                    fit(&text, column),
                    if [y, x] == [down.cursor().at, across.cursor().at] { style.reversed() } else { style },
                )
            });
            lines.push([label(down, y, value, side)].into_iter().chain(cells).collect());
        }
        screen.render_widget(Paragraph::new(lines), table);

        let cell = request(app, &row, [down.cursor().at, across.cursor().at]);
        let explanation = row.policy().explain(cell.facts(), row.as_if());
        let named = [down, across].map(|axis| {
            axis.values
                .get(axis.cursor().at)
                .map(|value| format!("{} {}", value.subject, value.label()))
                .unwrap_or_default()
        });
        let outcome = Line::from(vec![
            style::status(explanation.verdict.status),
            "  ".into(),
            clip(explanation.verdict.code_text(row.policy()), width).into(),
        ]);
        let lines = [vec![outcome], wrap(&explanation.reason(), PLAIN, width.saturating_sub(2))].concat();
        draw_pane(
            screen,
            detail,
            style::pane(Span::styled(clip(&named.join(", "), width), BOLD), false),
            lines,
            0,
            "Enter for more",
        );
    }
}

/// The values that the policy and the rows know for a fact, and the place of the row's own among them.
fn values(app: &App, subject: &Subject) -> Option<(Vec<Variation>, usize)> {
    let row = base(app)?;
    let own = subject
        .value(&row.facts())
        .filter(|value| *subject != Subject::Fact(Fact::Approval) || *value == crate::engine::Value::Flag(true))
        .map(Attribute::from);
    let mut values: Vec<_> =
        app.data.shown()?.vocabulary.sorted_with(subject, own.as_ref()).into_iter().map(Some).collect();
    values.push(None);
    let at = values.iter().position(|value| *value == own)?;
    Some((values.into_iter().map(|value| Variation { subject: subject.clone(), value }).collect(), at))
}

fn picker(app: &App, axis: usize) -> Picker {
    let vocabulary = app.data.shown().map(|shown| &shown.vocabulary);
    let item = |subject: Subject| {
        let detail = if let Subject::Fact(fact) = subject { fact.about().into() } else { String::new() };
        let (label, tag) =
            (subject.to_string(), counted(vocabulary.map_or(0, |known| known.get(&subject).len()) + 1, "value"));
        let choose = deed(move |app| {
            let Map { axes, chosen } = &mut app.views.map;
            if axes[1 - axis].subject.as_ref() == Some(&subject) {
                axes.swap(DOWN, ACROSS);
            }
            (axes[axis], *chosen) = (Axis { subject: Some(subject.clone()), ..Axis::default() }, true);
        });
        Item { label, detail, tag, deed: choose }
    };
    Picker::new(
        ["The fact down the side", "The fact across"][axis],
        vocabulary.into_iter().flat_map(|known| known.subjects()).map(item).collect(),
    )
}
