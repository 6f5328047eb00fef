//! A matrix as one slide: a table of its rows' decisions.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Scene;
use crate::engine::{Stage, Word};
use crate::lesson;
use crate::table::Row;
use crate::tui::widgets::lines::{Lines, fit, hang};
use crate::tui::widgets::style::{self, ACCENT, BOLD, DIM, PLAIN};

/// The widest cell of a table of two dimensions.
const CELL: usize = 24;

/// How many rows stand side by side: the last axis, if there are several and it fits.
fn across(scene: &Scene, area: Rect) -> usize {
    let Some((scenario, _)) = scene.row.scenario() else { return 1 };
    let is_whole = scene.slide.matrix().is_some_and(|rows| rows.len() == scenario.matrix.rows());
    let last = scenario.matrix.axes.last().map_or(1, |axis| axis.choices.len());
    if is_whole && last < scenario.matrix.rows() && (last + 1) * 16 <= usize::from(area.width).min(140) {
        last
    } else {
        1
    }
}

/// What is left of the screen beside the name, the sentence and the notes.
fn lines_per_part(area: Rect) -> usize {
    usize::from(area.height).saturating_sub(if area.height < 38 { 17 } else { 26 }).max(3)
}

pub fn parts(scene: &Scene, area: Rect) -> usize {
    scene.slide.matrix().map_or(0, |rows| rows.len().div_ceil(across(scene, area) * lines_per_part(area)))
}

/// At step 0 the decisions are still hidden. Each later step is a part.
pub fn table(scene: &Scene, step: usize, area: Rect, width: usize) -> Lines {
    let (across, parts) = (across(scene, area), parts(scene, area));
    let part = step.clamp(1, parts.max(1));
    let size = across * lines_per_part(area);
    let ids = scene.slide.matrix().into_iter().flat_map(|rows| rows.rows((part - 1) * size).take(size));
    let rows: Vec<Row> = ids.map(|id| scene.table.row(id)).collect();
    let side = |row: &Row| {
        let labels = lesson::labels(row);
        labels[..labels.len().saturating_sub(usize::from(across > 1))].join(", ")
    };
    let side_width = (rows.iter().map(|row| side(row).width()).max().unwrap_or(0) + 3).min(width / 2);
    let side_cell = |row: &Row| fit(&side(row), side_width.saturating_sub(1)) + " ";
    let decision = |row: &Row, width| {
        let status = if step == 0 { Span::styled("?", DIM) } else { style::status(row.verdict().status) };
        let was_asked = scene.is_quiz && row.id == scene.row.id;
        let text = if was_asked { format!("▶{}", status.content) } else { status.content.into() };
        Span::styled(fit(&text, width), status.style.bold())
    };
    let stage = |row: &Row| row.verdict().stage().filter(|_| step > 0).map_or("", Stage::text);

    let mut lines = Lines::new();
    if across > 1 {
        let cell = (width.saturating_sub(side_width) / across).min(CELL + 8);
        let titles = rows
            .iter()
            .take(across)
            .map(|row| Span::styled(fit(lesson::labels(row).last().unwrap_or(&""), cell), BOLD));
        lines.push([fit("", side_width).into()].into_iter().chain(titles).collect());
        for line in rows.chunks(across) {
            let cells = line.iter().flat_map(|row| {
                let status = decision(
                    row,
                    (style::status_words(row.verdict().status).len() + 1 + usize::from(scene.is_quiz))
                        .min(cell.saturating_sub(1)),
                );
                let rest = cell - status.width();
                [status, Span::styled(fit(if stage(row).len() < rest { stage(row) } else { "" }, rest), ACCENT)]
            });
            lines.push([Span::styled(side_cell(&line[0]), BOLD)].into_iter().chain(cells).collect());
        }
    } else {
        let widest = |text: &dyn Fn(&Row) -> usize| rows.iter().map(text).max().unwrap_or(0) + 2;
        let (status_width, stage_width) = (
            widest(&|row| if step == 0 { 1 } else { row.verdict().status.text().len() }),
            widest(&|row| stage(row).len()),
        );
        for row in &rows {
            let lead = vec![
                Span::styled(side_cell(row), BOLD),
                decision(row, status_width),
                Span::styled(fit(stage(row), stage_width), ACCENT),
            ];
            let has_room = rows.len() * 2 <= lines_per_part(area);
            let reason = if step == 0 { String::new() } else { row.reason() };
            let reason = if has_room {
                reason
            } else {
                fit(&reason, width.saturating_sub(side_width + status_width + stage_width))
            };
            lines.extend(hang(lead, &reason, PLAIN, width));
        }
    }
    lines.extend((parts > 1).then(|| Line::styled(format!("part {part} of {parts}"), DIM)));
    lines
}
