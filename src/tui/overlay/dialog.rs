//! Something to read, and keys to answer it with. Esc always backs out.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;

use super::Deed;
use crate::tui::action::{Action, key_name};
use crate::tui::widgets::cursor::moved;
use crate::tui::widgets::lines::{Lines, clip, draw_pane, wrap};
use crate::tui::widgets::style::{self, ACCENT, BOLD, PLAIN};

struct Answer {
    /// The first is the one shown.
    keys: &'static [&'static str],
    label: &'static str,
    deed: Deed,
}

pub struct Dialog {
    pub title: String,
    /// The lines for a width.
    content: Box<dyn Fn(usize) -> Lines>,
    answers: Vec<Answer>,
    scroll: usize,
}

impl Dialog {
    pub fn new(title: &str, content: impl Fn(usize) -> Lines + 'static) -> Self {
        Self { title: title.into(), content: Box::new(content), answers: Vec::new(), scroll: 0 }
    }

    pub fn saying(title: &str, text: String) -> Self {
        Self::new(title, move |width| wrap(&text, PLAIN, width.min(70)))
    }

    #[must_use]
    pub fn on(mut self, keys: &'static [&'static str], label: &'static str, deed: Deed) -> Self {
        self.answers.push(Answer { keys, label, deed });
        self
    }

    pub fn answer(&self, key: KeyEvent) -> Option<Deed> {
        let name = key_name(key)?;
        self.answers.iter().find(|answer| answer.keys.contains(&&*name)).map(|answer| answer.deed.clone())
    }

    fn keys(&self) -> Line<'static> {
        let answers = self.answers.iter().map(|answer| (answer.keys[0], answer.label));
        let back = if self.answers.is_empty() { "close" } else { "cancel" };
        let spans = answers
            .chain([("Esc", back)])
            .flat_map(|(key, label)| [Span::styled(format!(" {key}"), ACCENT.bold()), format!(" {label} ").into()]);
        spans.collect()
    }

    fn layout(&self, screen: Rect) -> (Rect, Lines) {
        let lines = (self.content)(usize::from(screen.width.saturating_sub(4)).min(130));
        let widest = lines.iter().chain([&self.keys(), &Line::from(&*self.title)]).map(Line::width).max().unwrap_or(0);
        let [width, height] = [widest + 4, lines.len() + 2].map(|length| Constraint::Length(length.min(999) as u16));
        (screen.centered(width, height), lines)
    }

    pub fn go(&mut self, action: Action, screen: Rect) {
        let (area, lines) = self.layout(screen);
        let page = usize::from(area.height.saturating_sub(2));
        self.scroll = moved(self.scroll, action, lines.len().saturating_sub(page), page).unwrap_or(self.scroll);
    }

    pub fn draw(&self, screen: &mut Frame) {
        let (area, lines) = self.layout(screen.area());
        let pane = style::pane(Span::styled(clip(&self.title, area.width.saturating_sub(4).into()), BOLD), true)
            .title_bottom(self.keys());
        screen.render_widget(Clear, area);
        draw_pane(screen, area, pane, lines, self.scroll, "↓ more");
    }
}
