//! A list that narrows as you type.
//!
//! ```text
//! ╭ Commands ──────────────────────────────────╮
//! │ › so                                       │
//! │ sort      Sort by the next column        s │
//! ╰────────────────────────────────────────────╯
//! ```

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::Deed;
use crate::tui::action::Action;
use crate::tui::widgets::cursor::Cursor;
use crate::tui::widgets::field::type_into;
use crate::tui::widgets::lines::{clip, draw_input, fit};
use crate::tui::widgets::style::{self, ACCENT, BOLD, DIM, SELECTED};

pub struct Item {
    pub label: String,
    pub detail: String,
    /// Shown at the right edge.
    pub tag: String,
    pub deed: Deed,
}

pub struct Picker {
    title: String,
    items: Vec<Item>,
    /// The places of those that hold every typed word.
    matches: Vec<usize>,
    /// Of the widest label, detail and tag.
    widths: [usize; 3],
    input: Input,
    cursor: Cursor,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let widest = |text: fn(&Item) -> &String| items.iter().map(|item| text(item).width()).max().unwrap_or(0);
        let widths = [widest(|item| &item.label), widest(|item| &item.detail), widest(|item| &item.tag)];
        let matches = (0..items.len()).collect();
        Self { title: title.into(), items, matches, widths, input: Input::default(), cursor: Cursor::default() }
    }

    #[must_use]
    pub fn starting_at(self, at: usize) -> Self {
        Self { cursor: Cursor { at, top: 0 }, ..self }
    }

    fn shown(&self, at: usize) -> Option<&Item> {
        self.items.get(*self.matches.get(at)?)
    }

    pub fn chosen(&self) -> Option<Deed> {
        self.shown(self.cursor.at).map(|item| item.deed.clone())
    }

    pub fn choice_at(&self, at: Position, screen: Rect) -> Option<Deed> {
        let list = Some(self.areas(screen).2).filter(|list| list.contains(at))?;
        self.shown(self.cursor.top + usize::from(at.y - list.y)).map(|item| item.deed.clone())
    }

    /// The items that start with the text come first, and then those whose label holds it all.
    pub fn type_in(&mut self, event: &Event) {
        type_into(&mut self.input, event);
        let typed = self.input.value().to_lowercase();
        let words: Vec<_> = typed.split_whitespace().collect();
        let rank = |(at, item): (usize, &Item)| {
            let (label, detail) = (item.label.to_lowercase(), item.detail.to_lowercase());
            let mut elsewhere = words.iter().filter(|word| !label.contains(**word)).peekable();
            let rank = (!label.starts_with(&typed), elsewhere.peek().is_some(), at);
            elsewhere.all(|word| detail.contains(word)).then_some(rank)
        };
        let mut ranks: Vec<_> = self.items.iter().enumerate().filter_map(rank).collect();
        ranks.sort_unstable();
        (self.matches, self.cursor) = (ranks.into_iter().map(|(.., at)| at).collect(), Cursor::default());
    }

    pub fn go(&mut self, action: Action, screen: Rect) {
        self.cursor.go(action, self.matches.len(), self.areas(screen).2.height.into());
    }

    pub fn settle(&mut self, screen: Rect) {
        self.cursor.settle(self.matches.len(), self.areas(screen).2.height.into());
    }

    /// The whole box, the line of input and the list.
    fn areas(&self, screen: Rect) -> (Rect, Rect, Rect) {
        let height = (self.items.len().clamp(1, 14) as u16 + 3).min(screen.height.saturating_sub(4).max(4));
        let whole = screen.centered(Constraint::Length(74), Constraint::Length(height));
        let [input, list] = style::pane("", true)
            .inner(whole)
            .layout(&ratatui::layout::Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        (whole, input, list)
    }

    pub fn draw(&self, screen: &mut Frame) {
        let (whole, input, list) = self.areas(screen.area());
        screen.render_widget(Clear, whole);
        screen.render_widget(style::pane(Span::styled(clip(&self.title, 66), BOLD), true), whole);
        draw_input(screen, input, Span::styled("› ", ACCENT), &self.input);

        let (width, [label, detail, tag]) = (usize::from(list.width), self.widths);
        let label = (label + 2).min(if detail > 0 { width * 3 / 5 } else { width.saturating_sub(tag) });
        for (at, area) in (self.cursor.top..).zip(list.rows()) {
            let Some(item) = self.shown(at) else { break };
            let cells = [
                fit(&item.label, label),
                fit(&item.detail, width.saturating_sub(label + tag)),
                format!("{:>tag$}", item.tag),
            ];
            let styles = if at == self.cursor.at { [SELECTED.bold(), SELECTED, SELECTED] } else { [BOLD, DIM, ACCENT] };
            screen.render_widget(
                Line::from_iter(cells.into_iter().zip(styles).map(|(text, style)| Span::styled(text, style))),
                area,
            );
        }
        if self.matches.is_empty() {
            screen.render_widget(Span::styled("Nothing matches", DIM), list);
        }
    }
}
