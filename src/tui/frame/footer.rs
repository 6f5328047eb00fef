//! ```text
//!  / filter   n next problem   e edit   : commands   ? help   q quit
//! ```

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};
use unicode_width::UnicodeWidthStr;

use crate::engine::Word;
use crate::text::{counted, grouped};
use crate::tui::action::{Action, Scope};
use crate::tui::app::App;
use crate::tui::overlay::{FilterLine, Overlay};
use crate::tui::widgets::lines::{clip, draw_input, first_line, wrap};
use crate::tui::widgets::style::{ACCENT, BAD, DIM, GOOD, WARN};

const GAP: &str = "  ";
/// These stay when the others have to go.
const ALWAYS: [Action; 3] = [Action::Commands, Action::Help, Action::Quit];

pub fn draw(app: &App, screen: &mut Frame, area: Rect) {
    let area = area.inner(Margin::new(1, 0));
    let width = usize::from(area.width);
    match (&app.overlay, &app.notice) {
        (Some(Overlay::Filter(line)), _) => draw_filter(app, line, screen, area),
        // A long notice covers the foot of the view, so that nothing moves.
        (_, Some(notice)) => {
            let lines = wrap(&notice.text, if notice.is_warning { WARN.bold() } else { GOOD }, width);
            let height = (lines.len().min(3) as u16).min(area.bottom());
            let area = Rect { y: area.bottom() - height, height, ..area };
            screen.render_widget(Clear, Rect { x: 0, width: app.area.width, ..area });
            screen.render_widget(Paragraph::new(lines), area);
        }
        _ => screen.render_widget(first_line(offered(app).into_iter().map(hint), GAP, width), area),
    }
}

fn draw_filter(app: &App, line: &FilterLine, screen: &mut Frame, area: Rect) {
    draw_input(screen, area, Span::styled("/ ", ACCENT.bold()), &line.input);
    let room = usize::from(area.width).saturating_sub(line.input.value().width() + 5);
    let (text, style) = match (&line.error, app.data.shown()) {
        (Some(error), _) => (error.clone(), BAD),
        _ if line.input.value().is_empty() => {
            ("words, stage:trust, tokens>4000, is:failed, -status:allowed".into(), DIM)
        }
        (None, Some(shown)) => (format!("{} of {}", grouped(shown.len()), counted(shown.table.len(), "row")), DIM),
        (None, None) => return,
    };
    screen.render_widget(Line::from(Span::styled(clip(&text, room), style)).right_aligned(), area);
}

fn hint(action: Action) -> Line<'static> {
    let key = action.binding().keys.first().copied().unwrap_or_default();
    Line::from(vec![Span::styled(key, ACCENT.bold()), Span::styled(format!(" {}", action.text()), DIM)])
}

/// As many of the view's most useful actions as fit.
fn offered(app: &App) -> Vec<Action> {
    let space = |action: &Action| hint(*action).width() + GAP.len();
    // Where letters are typed, they are not commands.
    let always = if app.views.what_if.is_some() { &[][..] } else { &ALWAYS };
    let mut room = usize::from(app.area.width).saturating_sub(always.iter().map(space).sum());
    let fits = |action: &Action| room.checked_sub(space(action)).map(|left| room = left).is_some();
    let save = (app.data.is_dirty() && app.scopes().contains(&Scope::Draft)).then_some(Action::Save);
    save.into_iter().chain(app.view().hints(app)).take_while(fits).chain(always.iter().copied()).collect()
}

pub fn action_at(app: &App, column: u16) -> Option<Action> {
    let mut end = 1;
    offered(app).into_iter().find(|action| {
        end += hint(*action).width() + GAP.len();
        usize::from(column) < end
    })
}
