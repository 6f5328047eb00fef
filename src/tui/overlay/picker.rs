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
    input: Input,
    cursor: Cursor,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        Self { title: title.into(), items, input: Input::default(), cursor: Cursor::default() }
    }

    #[must_use]
    pub fn starting_at(self, at: usize) -> Self {
        Self { cursor: Cursor { at, top: 0 }, ..self }
    }

    /// The items that hold every typed word, those that start with the text first.
    fn matches(&self) -> Vec<&Item> {
        let typed = self.input.value().to_lowercase();
        let holds_all = |text: &str| typed.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let mut matches: Vec<_> =
            self.items.iter().filter(|item| holds_all(&format!("{} {}", item.label, item.detail))).collect();
        matches.sort_by_cached_key(|item| (!item.label.to_lowercase().starts_with(&typed), !holds_all(&item.label)));
        matches
    }

    pub fn chosen(&self) -> Option<Deed> {
        self.matches().get(self.cursor.at).map(|item| item.deed.clone())
    }

    pub fn choice_at(&self, at: Position, screen: Rect) -> Option<Deed> {
        let list = Some(self.areas(screen).2).filter(|list| list.contains(at))?;
        self.matches().get(self.cursor.top + usize::from(at.y - list.y)).map(|item| item.deed.clone())
    }

    pub fn type_in(&mut self, event: &Event) {
        type_into(&mut self.input, event);
        self.cursor = Cursor::default();
    }

    pub fn go(&mut self, action: Action, screen: Rect) {
        self.cursor.go(action, self.matches().len(), self.areas(screen).2.height.into());
    }

    pub fn settle(&mut self, screen: Rect) {
        self.cursor.settle(self.matches().len(), self.areas(screen).2.height.into());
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

        let width = usize::from(list.width);
        let widest = |text: fn(&Item) -> &String| self.items.iter().map(|item| text(item).width()).max().unwrap_or(0);
        let tag = widest(|item| &item.tag);
        let label = (widest(|item| &item.label) + 2).min(if widest(|item| &item.detail) > 0 {
            width * 3 / 5
        } else {
            width.saturating_sub(tag)
        });
        let matches = self.matches();
        for ((at, item), area) in matches.iter().enumerate().skip(self.cursor.top).zip(list.rows()) {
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
        if matches.is_empty() {
            screen.render_widget(Span::styled("Nothing matches", DIM), list);
        }
    }
}
