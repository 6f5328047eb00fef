//! Keeping the comments of a value that an edit removes, by commenting the value out.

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
