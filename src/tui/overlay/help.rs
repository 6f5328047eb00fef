//! The keys that apply now, the marks, and the filter's syntax.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;

use crate::engine::{Outcome, Stage, Word};
use crate::table::Change;
use crate::tui::action::{Action, Scope};
use crate::tui::widgets::cursor::moved;
use crate::tui::widgets::lines::{Lines, draw_pane, fit, wrap};
use crate::tui::widgets::style::{self, ACCENT, BOLD, DIM, PLAIN};

const COLUMN: usize = 68;
const KEY: usize = 20;

const FILTERS: [(&str, &str); 7] = [
    ("deploy", "Words in the name, code or reason"),
    ("stage:trust", "Also status, code, tag and file"),
    ("caller:agent/ci", "Any fact; = asks for the whole value"),
    ("tokens>4000", "Compare numbers, levels and time"),
    ("is:failed", "Also changed, unchecked and refused"),
    ("-status:allowed", "A minus negates"),
    ("\"two words\"", "Quotes hold spaces; in them, \"\" is a quote"),
];

pub struct Help {
    pub scopes: &'static [Scope],
    pub scroll: usize,
}

/// Long keys and meanings go on over further lines.
fn entry(key: Span<'static>, meaning: &str) -> Lines {
    let [keys, meanings] =
        [(&*key.content, KEY - 1), (meaning, COLUMN - KEY - 1)].map(|(text, width)| wrap(text, PLAIN, width));
    let cell = |lines: &Lines, at: usize, width| fit(&lines.get(at).map_or_default(Line::to_string), width);
    let line =
        |at| Line::from(vec![Span::styled(cell(&keys, at, KEY), key.style), cell(&meanings, at, COLUMN - KEY).into()]);
    (0..keys.len().max(meanings.len())).map(line).collect()
}

fn section(title: &str, entries: impl IntoIterator<Item = Lines>) -> Lines {
    [Line::from(Span::styled(fit(title, COLUMN), BOLD))]
        .into_iter()
        .chain(entries.into_iter().flatten())
        .chain([fit("", COLUMN).into()])
        .collect()
}

fn legend() -> Lines {
    let changes = [Change::Admitted, Change::Refused, Change::Otherwise].map(style::change);
    let marks =
        [entry(style::passed(Some(true)), "The expectation holds"), entry(style::passed(Some(false)), "It does not")]
            .into_iter()
            .chain(changes.map(|(mark, meaning)| entry(mark, &format!("Since the baseline: {meaning}"))));
    let outcomes = [(Outcome::Pass, "The stage passed"), (Outcome::Fail, "It failed"), (Outcome::Off, "It is off")];
    let order = format!("In order: {}", Stage::texts().collect::<Vec<_>>().join(", "));
    let strip = outcomes
        .map(|(outcome, meaning)| entry(style::outcome(outcome), meaning))
        .into_iter()
        .chain([wrap(&order, DIM, COLUMN)]);
    let filters = FILTERS.map(|(example, meaning)| entry(Span::styled(example, ACCENT), meaning));
    [section("Marks", marks), section("The pipeline strip", strip), section("Filters", filters)].concat()
}

impl Help {
    /// The box and its lines, in two columns where they fit.
    fn content(&self, screen: Rect) -> (Rect, Lines) {
        let keys = self.scopes.iter().flat_map(|scope| {
            section(
                scope.text(),
                scope
                    .bindings()
                    .map(|binding| entry(Span::styled(binding.keys.join(" "), ACCENT), binding.action.about())),
            )
        });
        let (mut lines, legend): (Lines, _) = (keys.collect(), legend());
        let columns = if usize::from(screen.width) >= 2 * COLUMN + 4 { 2 } else { 1 };
        if columns == 2 {
            lines.resize(lines.len().max(legend.len()), fit("", COLUMN).into());
            lines.iter_mut().zip(legend).for_each(|(left, right)| left.spans.extend(right.spans));
        } else {
            lines.extend(legend);
        }
        lines.pop();
        let size = [columns * COLUMN + 4, lines.len() + 2].map(|length| Constraint::Length(length as u16));
        (screen.centered(size[0], size[1]), lines)
    }

    /// Follows a moving key. Returns whether it was one.
    pub fn go(&mut self, action: Action, screen: Rect) -> bool {
        let (area, lines) = self.content(screen);
        let page = usize::from(area.height.saturating_sub(2));
        moved(self.scroll, action, lines.len().saturating_sub(page), page).map(|to| self.scroll = to).is_some()
    }

    pub fn draw(&self, screen: &mut Frame) {
        let (area, lines) = self.content(screen.area());
        screen.render_widget(Clear, area);
        draw_pane(screen, area, style::pane(Span::styled("Help", BOLD), true), lines, self.scroll, "↓ more");
    }
}
