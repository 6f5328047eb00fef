//! Saying why a view is empty, and what to do.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::Paragraph;

use crate::tui::app::App;
use crate::tui::widgets::lines::wrap;
use crate::tui::widgets::style::{BOLD, DIM};

/// The view's own `headline` and `advice` stand only if no cause that all views share applies.
pub fn draw_empty(app: &App, screen: &mut Frame, area: Rect, headline: &str, advice: &str) {
    let is_broken = app.data.snapshot.as_ref().is_some_and(|snapshot| !snapshot.problems.is_empty());
    let (headline, advice): (String, String) = match app.data.shown().filter(|shown| shown.table.len() > 0) {
        Some(shown) if shown.len() == 0 => {
            let facts = "Words match a name, code or reason, and `caller:NAME` a fact.\n";
            let advice = if shown.query.contains([':', '=', '<', '>']) { "" } else { facts };
            (format!("No row matches /{}", shown.query), format!("{advice}Esc clears the filter."))
        }
        None if is_broken => ("Waiting for a fix".into(), "The rows appear as soon as you save it.".into()),
        None if app.data.is_working() => ("Loading…".into(), String::new()),
        _ => (headline.into(), advice.into()),
    };
    let width = usize::from(area.width.saturating_sub(4)).min(70);
    let lines = [wrap(&headline, BOLD, width), wrap(&advice, DIM, width)].concat();
    let middle = area.centered_vertically(Constraint::Length(lines.len() as u16));
    screen.render_widget(Paragraph::new(lines).centered(), middle);
}
