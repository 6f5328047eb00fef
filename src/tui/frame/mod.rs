//! What stands around every view.
//!
//! ```text
//! header   the policy, its modes and the counts
//! banner   only while a file is broken
//! body     the view
//! footer   keys, a notice or the filter
//! ```

mod banner;
mod empty;
mod footer;
mod header;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Style;

pub use self::empty::draw_empty;
use super::action::Action;
use super::app::App;
use super::overlay::Overlay;

pub struct Areas {
    header: Rect,
    banner: Rect,
    pub body: Rect,
    footer: Rect,
}

pub fn areas(app: &App) -> Areas {
    let banner = banner::height(app).min(app.area.height / 3);
    let heights = [
        Constraint::Length(if app.views.present.is_some() { 0 } else { 2 }),
        Constraint::Length(banner),
        Constraint::Fill(1),
        Constraint::Length(1),
    ];
    let [header, banner, body, footer] = app.area.layout(&Layout::vertical(heights));
    Areas { header, banner, body, footer }
}

pub fn draw(app: &App, screen: &mut Frame) {
    // The size can change between the last event and this frame.
    if screen.area().union(app.area) != screen.area() {
        return;
    }
    let areas = areas(app);
    header::draw(app, screen, areas.header);
    banner::draw(app, screen, areas.banner);
    app.view().draw(app, screen, areas.body);
    footer::draw(app, screen, areas.footer);
    if let Some(overlay) = &app.overlay {
        if !matches!(overlay, Overlay::Filter(_) | Overlay::Prompt(_)) {
            screen.buffer_mut().set_style(app.area, Style::new().not_bold().not_reversed().dim());
        }
        overlay.draw(screen);
    }
}

/// The action whose label is at a position.
pub fn action_at(app: &App, at: Position) -> Option<Action> {
    let Areas { header, footer, .. } = areas(app);
    match at.y {
        1 if header.contains(at) => header::tab_at(app, at.x),
        _ => footer.contains(at).then(|| footer::action_at(app, at.x))?,
    }
}
