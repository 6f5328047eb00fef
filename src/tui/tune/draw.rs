//! Drawing the form, and a line of help under it.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::form::{Kind, Setting};
use crate::text::{counted, grouped};
use crate::tui::app::App;
use crate::tui::widgets::lines::{clip, fit, labelled};
use crate::tui::widgets::style::{self, ACCENT, BOLD, DIM, PLAIN, SELECTED, WARN};

/// The form, its help and the grid.
pub fn areas(body: Rect) -> [Rect; 3] {
    let [left, grid] =
        body.layout(&Layout::horizontal([Constraint::Length((body.width * 11 / 20).min(56)), Constraint::Fill(1)]));
    let [form, help] =
        left.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(if body.height > 12 { 3 } else { 0 })]));
    [form, help, grid]
}

pub fn list_area(body: Rect) -> Rect {
    style::pane("", false).padding(ratatui::widgets::Padding::ZERO).inner(areas(body)[0])
}

pub fn form(app: &App, screen: &mut Frame, body: Rect) {
    let (tune, [area, help, _], list) = (&app.views.tune, areas(body), list_area(body));
    let name = app.data.policy().map_or_default(|file| app.short(&file.source.path));
    let pane = style::pane(Span::styled(clip(&name, area.width.saturating_sub(20).into()), BOLD), !tune.grid_has_focus);
    let more = if tune.cursor.top + usize::from(list.height) < tune.lines.len() { " ↓ more " } else { "" };
    screen.render_widget(
        pane.title(Line::styled(" rows decided ", DIM).right_aligned())
            .title_bottom(Line::styled(more, DIM).right_aligned()),
        area,
    );

    let count_width = tune.decided.values().max().map_or(0, |most| grouped(*most).len());
    for ((at, line), row) in tune.lines.iter().enumerate().skip(tune.cursor.top).zip(list.rows()) {
        let rows = tune.decided.get(&line.id).map_or_default(|rows| grouped(*rows));
        let selected = at == tune.cursor.at && !tune.grid_has_focus;
        screen.render_widget(setting(line, selected, format!(" {rows:>count_width$} "), list.width.into()), row);
    }
    if let Some(line) = tune.line() {
        let decides = tune.decided.get(&line.id).map_or_default(|rows| format!(" Decides {}.", counted(*rows, "row")));
        let text = if matches!(line.kind, Kind::Condition | Kind::Text(_)) && line.is_written {
            line.value.clone()
        } else {
            format!("{}{decides}", line.about)
        };
        let help = help.inner(ratatui::layout::Margin::new(1, 0));
        let key = line
            .path
            .last()
            .map(ToString::to_string)
            .filter(|key| key.parse::<usize>().is_err())
            .unwrap_or_else(|| line.label.clone());
        screen.render_widget(
            Paragraph::new(labelled(Span::styled(clip(&key, 40), BOLD), &text, DIM, help.width.into())),
            help,
        );
    }
}

fn setting(line: &Setting, selected: bool, rows: String, width: usize) -> Line<'static> {
    let (mark, style) = match line.kind {
        Kind::Group { is_open } => (if is_open { "▾ " } else { "▸ " }, if line.depth == 0 { BOLD } else { PLAIN }),
        Kind::Entry { is_listed: true, .. } => (" [x] ", PLAIN),
        Kind::Entry { .. } => (" [ ] ", DIM),
        Kind::Add(..) | Kind::NoGate => ("+ ", DIM),
        _ => ("  ", PLAIN),
    };
    let lead = format!("{}{mark}", " ".repeat(line.depth));
    let room = width.saturating_sub(1 + lead.width() + rows.len());
    let value = match line.kind {
        Kind::Choice { .. } | Kind::Edge { .. } | Kind::Number if selected => format!("‹{}›", line.value),
        Kind::Number | Kind::Text(_) | Kind::Condition if !line.is_written => "–".into(),
        Kind::Group { is_open: true } if line.depth > 0 && line.is_written && line.value.contains(',') => String::new(),
        _ => line.value.clone(),
    };
    // A long label gives way to a word or a number, and long text gives way to its label.
    let is_text = matches!(line.kind, Kind::Text(_) | Kind::Condition | Kind::Group { .. } | Kind::Entry { .. });
    let value = clip(&value, room.saturating_sub(if is_text { line.label.width().min(room * 2 / 3) + 2 } else { 6 }));
    let label = fit(&clip(&line.label, room.saturating_sub(value.width() + 1)), room - value.width());
    let value_style = if line.is_edited {
        WARN.bold()
    } else if line.is_written && !matches!(line.kind, Kind::Group { .. }) {
        ACCENT
    } else {
        DIM
    };
    let [style, value_style] = if selected { [SELECTED.bold(); 2] } else { [style, value_style] };
    Line::from(vec![
        Span::styled(if line.is_edited { "*" } else { " " }, WARN.bold()),
        Span::styled(lead + &label, style),
        Span::styled(value, value_style),
        rows.into(),
    ])
}
