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

impl Layout<'_> {
    /// Whether a text is one comment and nothing else.
    fn is_comment(&self, text: &str) -> bool {
        let text = text.trim_ascii();
        match text.strip_prefix("/*") {
            _ if self.format == Format::Yaml => text.starts_with('#'),
            Some(rest) => rest.split_once("*/").is_some_and(|(_, after)| after.is_empty()),
            None => text.starts_with("//") && !text.contains(['\r', '\n']),
        }
    }

    /// Where a child of a list or map starts: at its dash, or at a `/* comment */` that leads it on its line.
    pub fn child_start(&self, parent: &Node, children: &[Span], at: usize) -> usize {
        let start = children[at].start as usize;
        if !self.is_flow(parent) {
            return if matches!(parent.data, Data::List(_)) { self.dash(children[at]) } else { start };
        }
        let comma = at.checked_sub(1).and_then(|previous| self.comma_after(children[previous]));
        let gap = self.text.get(comma.unwrap_or(parent.span.start as usize) + 1..start).unwrap_or_default();
        let lead = gap.rsplit(['\r', '\n']).next().unwrap_or_default().trim_ascii_start();
        if self.is_comment(lead) { start - lead.len() } else { start }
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
            let before = before.trim_end_matches([' ', '\t']);
            let opening = before.ends_with("*/").then(|| before.rfind("/*")).flatten();
            let mut firsts = opening.into_iter().chain([before.len()]).map(|at| self.line_start(at));
            firsts.find(|at| *at >= floor && self.is_comment(&before[*at..]) && indent(&before[*at..]) <= lead.len())
        };
        let line = start - lead.len();
        successors(Some(line), above).last().unwrap_or(line)..line
    }

    /// What follows the value from `start` to `end`, if only comments do on its line, and those indented under it.
    pub fn trailing(&self, start: usize, end: usize) -> Range<usize> {
        let (stop, column) = (self.line_stop(end), self.lead(start).len());
        if !self.text[end..stop].trim_ascii().is_empty() && !self.is_comment(&self.text[end..stop]) {
            return end..end;
        }
        let below = |stop: &usize| {
            let next = stop + if self.text[*stop..].starts_with("\r\n") { 2 } else { 1 };
            let line = self.text.get(next..).map(|_| &self.text[next..self.line_stop(next)])?;
            (self.is_comment(line) && indent(line) > column).then_some(next + line.len())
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
        let place = |line: &str| Some(text.substr_range(line)?.start + column.min(indent(line)));
        let mut splices = vec![insert(start, format!("{gap}{mark} "))];
        splices.extend(lines.filter_map(place).map(|at| insert(at, format!("{mark} "))));
        if !rest.is_empty() && !rest.starts_with(mark) {
            splices.push(insert(end, [layout.line_end, &" ".repeat(column)].concat()));
        }
        Some(splices)
    }
}
