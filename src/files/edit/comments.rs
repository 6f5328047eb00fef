//! Which comments are a value's own, and keeping those of one that an edit removes, by commenting the value out.

use std::iter::successors;
use std::ops::Range;

use super::layout::{Layout, Splice, insert};
use crate::files::Format;
use crate::files::syntax::{Data, Node, Span};

/// What becomes of the comments of a value that is removed.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    /// For an edit whose diff is shown first.
    Go,
    Stay,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn opens_comment(text: &str) -> bool {
    ["#", "//", "/*"].iter().any(|mark| text.trim_ascii_start().starts_with(mark))
}

impl Layout<'_> {
    /// Where an item of a list starts: at its dash, or at a `/* comment */` that leads it on its line.
    pub fn item_start(&self, list: &Node, item: Span) -> usize {
        let (start, lead) = (item.start as usize, self.lead(item.start as usize));
        let comment = lead.rfind("/*").filter(|_| lead.trim_ascii_end().ends_with("*/"));
        if self.is_flow(list) { comment.map_or(start, |at| start - lead.len() + at) } else { self.dash(item) }
    }

    /// The lines of comment straight above a value that opens its line, and below `floor`. A comment that is indented
    /// further belongs to the value before.
    pub fn heading(&self, start: usize, floor: usize) -> Range<usize> {
        let lead = self.lead(start);
        if !lead.trim_ascii().is_empty() {
            return start..start;
        }
        let above = |top: &usize| {
            let before = &self.text[..*top];
            let before = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\r', '\n']))?;
            let is_block = self.format == Format::Json && before.trim_end_matches([' ', '\t']).ends_with("*/");
            let first = self.line_start(if is_block { before.rfind("/*")? } else { before.len() });
            let comment = &before[first..];
            (first >= floor && opens_comment(comment) && indent(comment) <= lead.len()).then_some(first)
        };
        let line = start - lead.len();
        successors(Some(line), above).last().unwrap_or(line)..line
    }

    /// What follows the value from `start` to `end`, if only comments do on its line, and those indented under it.
    pub fn trailing(&self, start: usize, end: usize) -> Range<usize> {
        let is_whole = |rest: &str| {
            let is_open =
                rest.trim_ascii().starts_with("/*") && rest.find("*/") != rest.trim_ascii_end().len().checked_sub(2);
            opens_comment(rest) && !is_open
        };
        let (stop, column) = (self.line_stop(end), self.lead(start).len());
        if !self.text[end..stop].trim_ascii().is_empty() && !is_whole(&self.text[end..stop]) {
            return end..end;
        }
        let below = |stop: &usize| {
            let next = stop + if self.text[*stop..].starts_with("\r\n") { 2 } else { 1 };
            let line = self.text.get(next..).map(|_| &self.text[next..self.line_stop(next)])?;
            (is_whole(line) && indent(line) > column).then_some(next + line.len())
        };
        end..successors(Some(stop), below).last().unwrap_or(stop)
    }
}

/// Tells a document's comments from its texts, which may hold the same marks.
pub struct Keeper<'a> {
    layout: Layout<'a>,
    mark: &'static str,
    /// The keys and the single values, in order.
    texts: Vec<Span>,
}

impl<'a> Keeper<'a> {
    pub fn new(layout: Layout<'a>, document: &Node) -> Self {
        let mut keeper =
            Self { layout, mark: if layout.format == Format::Json { "//" } else { "#" }, texts: Vec::new() };
        keeper.gather(document);
        keeper
    }

    /// What an alias or a merge key repeats is written elsewhere.
    fn gather(&mut self, node: &Node) {
        match &node.data {
            Data::List(items) => items.iter().filter(|it| node.span.contains(it.span)).for_each(|it| self.gather(it)),
            Data::Map(entries) => entries.iter().filter(|it| node.span.contains(it.key_span)).for_each(|entry| {
                self.texts.push(entry.key_span);
                self.gather(&entry.value);
            }),
            _ => self.texts.push(node.span),
        }
    }

    fn is_in_text(&self, at: usize) -> bool {
        let next = self.texts.get(self.texts.partition_point(|text| text.end as usize <= at));
        next.is_some_and(|text| text.start as usize <= at)
    }

    /// In place of deleting a range, if a comment stands in it, after it or on the line above.
    pub fn comment_out(&self, range: Range<usize>) -> Option<Vec<Splice>> {
        let (layout, text, mark) = (self.layout, self.layout.text, self.mark);
        let removed = text.get(range)?.trim_ascii();
        let std::range::Range { start, end } = text.substr_range(removed)?;
        let (lead, rest) = (layout.lead(start), text[end..layout.line_stop(end)].trim_ascii());
        let above = layout.lead(text[..start].trim_ascii_end().len()).trim_ascii();
        let is_headed = lead.trim_ascii().is_empty() && above.starts_with(mark);
        // Both kinds of comment in JSON start with a slash.
        let holds_one = removed.match_indices(&mark[..1]).any(|(at, _)| !self.is_in_text(start + at));
        if !(is_headed || holds_one || rest.starts_with(mark)) {
            return None;
        }

        let column = lead.chars().count();
        let gap = if lead.ends_with(|c: char| !c.is_whitespace()) { " " } else { "" };
        let lines = removed.split(['\r', '\n']).skip(1).filter(|line| !line.trim_ascii().is_empty());
        let place =
            |line: &str| Some(text.substr_range(line)?.start + column.min(line.len() - line.trim_ascii_start().len()));
        let mut splices = vec![insert(start, format!("{gap}{mark} "))];
        splices.extend(lines.filter_map(place).map(|at| insert(at, format!("{mark} "))));
        if !rest.is_empty() && !rest.starts_with(mark) {
            splices.push(insert(end, [layout.line_end, &" ".repeat(column)].concat()));
        }
        Some(splices)
    }
}
