//! Fitting text to a width. Users' text goes through here, which escapes it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::style::DIM;
use crate::text::escape;

pub type Lines = Vec<Line<'static>>;

/// More of one text than this cannot be read on a screen.
const LONGEST: usize = 8192;

fn bounded(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST)]
}

/// The text cut to at most `width` columns.
pub fn clip(text: &str, width: usize) -> String {
    let text = escape(bounded(text));
    if text.width() <= width { text.into_owned() } else { cut(text.graphemes(true), width).collect() }
}

/// The same, but it loses its start.
pub fn clip_start(text: &str, width: usize) -> String {
    let text = escape(bounded(text));
    if text.width() <= width {
        return text.into_owned();
    }
    Vec::from_iter(cut(text.graphemes(true).rev(), width)).into_iter().rev().collect()
}

/// As many graphemes as leave room for an ellipsis, and then that.
fn cut<'t>(graphemes: impl Iterator<Item = &'t str>, width: usize) -> impl Iterator<Item = &'t str> {
    let mut used = 0;
    let fits = move |grapheme: &&str| {
        used += grapheme.width();
        used < width
    };
    graphemes.take_while(fits).chain((width > 0).then_some("…"))
}

/// The text cut or padded to exactly `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    let text = clip(text, width);
    let padding = width.saturating_sub(text.width());
    text + &" ".repeat(padding)
}

/// Wrapped text whose first line follows `lead`, and whose other lines hang under it.
pub fn hang(lead: Vec<Span<'static>>, text: &str, style: Style, width: usize) -> Lines {
    let indent: usize = lead.iter().map(Span::width).sum();
    let options = wrapping(width.saturating_sub(indent));
    let paragraphs = bounded(text).trim_end().split('\n').map(|paragraph| escape(paragraph.trim_end()));
    let pieces = paragraphs
        .flat_map(|paragraph| textwrap::wrap(&paragraph, &options).iter().map(ToString::to_string).collect::<Vec<_>>());
    let mut lead = Some(lead);
    let line = |piece| {
        Line::from_iter(
            lead.take()
                .unwrap_or_else(|| vec![" ".repeat(indent).into()])
                .into_iter()
                .chain([Span::styled(piece, style)]),
        )
    };
    pieces.map(line).collect()
}

/// Wrapped text that starts with a short label.
pub fn labelled(label: Span<'static>, text: &str, style: Style, width: usize) -> Lines {
    let mut paragraphs = text.splitn(2, '\n');
    let first = Span::styled(format!(" {}", paragraphs.next().unwrap_or_default()), style);
    wrap_spans(&[label, first], width).into_iter().chain(paragraphs.flat_map(|rest| wrap(rest, style, width))).collect()
}

/// One paragraph of several styles, wrapped.
pub fn wrap_spans(spans: &[Span], width: usize) -> Lines {
    let (mut text, mut styles) = (String::new(), Vec::new());
    for span in spans {
        let start = text.len();
        text += &escape(bounded(&span.content));
        styles.push((start..text.len(), span.style));
    }
    let mut from = 0;
    let restyle = |piece: std::borrow::Cow<str>| {
        let start = from + text[from..].find(&*piece).unwrap_or(0);
        from = (start + piece.len()).min(text.len());
        let parts = styles
            .iter()
            .filter_map(|(range, style)| Some((text.get(range.start.max(start)..range.end.min(from))?, *style)));
        parts.map(|(part, style)| Span::styled(part.to_owned(), style)).collect()
    };
    textwrap::wrap(&text, wrapping(width)).into_iter().map(restyle).collect()
}

fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width.max(8)).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

pub fn wrap(text: &str, style: Style, width: usize) -> Lines {
    hang(Vec::new(), text, style, width)
}

/// Items side by side, on as many lines as they need. An item is never split.
pub fn flow(items: impl IntoIterator<Item = Line<'static>>, gap: &'static str, width: usize) -> Lines {
    let mut lines = Lines::new();
    for item in items {
        match lines.last_mut().filter(|line| line.width() + gap.width() + item.width() <= width) {
            Some(line) => line.spans.extend([Span::styled(gap, DIM)].into_iter().chain(item.spans)),
            None => lines.push(item),
        }
    }
    lines
}

/// The items that fit on one line, from the first on.
pub fn first_line(items: impl IntoIterator<Item = Line<'static>>, gap: &'static str, width: usize) -> Line<'static> {
    flow(items, gap, width).into_iter().next().filter(|line| line.width() <= width).unwrap_or_default()
}

/// `left`, and `right` at the far edge if there is room for it.
pub fn spread(mut left: Line<'static>, right: Line<'static>, width: usize) -> Line<'static> {
    if let Some(gap) = width.checked_sub(left.width() + right.width()).filter(|gap| *gap > 0) {
        left.spans.extend([" ".repeat(gap).into()].into_iter().chain(right.spans));
    }
    left
}

/// Draws lines in a pane from `scroll` on, and says on its border if more follow.
pub fn draw_pane(screen: &mut Frame, area: Rect, mut pane: Block, lines: Lines, scroll: usize, more: &str) {
    let height = usize::from(pane.inner(area).height);
    let scroll = scroll.min(lines.len().saturating_sub(height));
    if lines.len() > scroll + height {
        pane = pane.title_bottom(Line::styled(format!(" {more} "), DIM).right_aligned());
    }
    screen.render_widget(
        Paragraph::new(lines.into_iter().skip(scroll).take(height).collect::<Lines>()).block(pane),
        area,
    );
}

/// Draws a line of input after a prompt, and puts the terminal's cursor in it.
pub fn draw_input(screen: &mut Frame, area: Rect, prompt: Span, input: &tui_input::Input) {
    let indent = (prompt.width() as u16).min(area.width);
    let field = Rect { x: area.x + indent, width: area.width - indent, ..area };
    let scroll = input.visual_scroll(usize::from(field.width.saturating_sub(1)));
    screen.render_widget(prompt, area);
    screen.render_widget(Paragraph::new(escape(input.value())).scroll((0, scroll as u16)), field);
    if !field.is_empty() {
        screen.set_cursor_position((
            field.x + (input.visual_cursor().saturating_sub(scroll) as u16).min(field.width - 1),
            field.y,
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_combining_characters_fill_their_width_exactly() {
        assert_eq!(fit("部署到生产", 6), "部署… ");
        assert_eq!(fit("e\u{301}e\u{301}e\u{301}", 2), "e\u{301}…");
        assert_eq!(fit("a\x07", 8), "a\\u{7}  ");
    }
}
