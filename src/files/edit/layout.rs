//! Adding, removing and replacing one value in YAML or JSON text, in the style of its neighbours.

use std::ops::Range;

use super::Tree;
use crate::files::Format;
use crate::files::emit::{entry_lines, flow, item_lines, quoted};
use crate::files::source::line_ends;
use crate::files::syntax::{Data, Entry, Node, Span};

/// Text to put in the place of a range.
pub type Splice = (Range<usize>, String);

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub text: &'a str,
    pub format: Format,
    pub line_end: &'static str,
}

pub fn insert(at: usize, text: String) -> Splice {
    (at..at, text)
}

fn delete(range: Range<usize>) -> Splice {
    (range, String::new())
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, format: Format) -> Self {
        let first = text.find(['\r', '\n']).map_or("", |at| &text[at..]);
        let line_end = ["\r\n", "\r"].into_iter().find(|end| first.starts_with(end)).unwrap_or("\n");
        Self { text, format, line_end }
    }

    pub fn is_alias(&self, node: &Node) -> bool {
        let written = &self.text[node.span.range()];
        written.starts_with('*') && !written.contains(char::is_whitespace)
    }

    /// Whether a list or map stands in brackets.
    pub fn is_flow(&self, node: &Node) -> bool {
        self.text[node.span.range()].starts_with(['[', '{'])
    }

    pub fn line_number(&self, span: Span) -> usize {
        line_ends(&self.text.as_bytes()[..span.start as usize]).count() + 1
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1)
    }

    pub fn line_stop(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }

    /// What stands before `at` on its line.
    pub fn lead(&self, at: usize) -> &'a str {
        &self.text[self.line_start(at)..at]
    }

    /// Where a value really ends. A block of text takes the line ends after it into its span.
    pub fn end(&self, span: Span) -> usize {
        self.text[..span.end as usize].trim_end().len()
    }

    /// The dash of a block list's item, which may stand on a line before it.
    pub fn dash(&self, item: Span) -> usize {
        let mut at = item.start as usize;
        loop {
            let (start, lead) = (self.line_start(at), self.lead(at));
            if lead.trim_start().starts_with('-') || start == 0 {
                return start + lead.len() - lead.trim_start().len();
            }
            at = start - 1;
        }
    }

    /// New lines after the one that holds `after` and the comments under it, lined up with `column`.
    fn lines_after(&self, after: usize, column: usize, lines: &[String]) -> Splice {
        let indent = " ".repeat(self.lead(column).chars().count());
        insert(
            self.trailing(column, after).end.max(self.line_stop(after)),
            lines.iter().flat_map(|line| [self.line_end, &indent, line]).collect(),
        )
    }

    /// New lines above the value at `start` and its comments, lined up with it.
    fn lines_before(&self, start: usize, lines: &[String]) -> Splice {
        let lines = lines.iter().flat_map(|line| [self.lead(start), line, self.line_end]);
        insert(self.heading(start, 0).start, lines.collect())
    }

    /// Whole lines, with one line end.
    fn delete_lines(&self, from: usize, to: usize) -> Splice {
        let (start, stop) = (self.line_start(from), self.line_stop(to));
        let end_length = |is_pair| if is_pair { 2 } else { 1 };
        delete(match stop < self.text.len() {
            true => start..stop + end_length(self.text[stop..].starts_with("\r\n")),
            false => start.saturating_sub(end_length(self.text[..start].ends_with("\r\n")))..stop,
        })
    }

    /// The comma that follows a value, past any space and comments.
    pub fn comma_after(&self, value: Span) -> Option<usize> {
        let mut at = value.end as usize;
        loop {
            let rest = self.text[at..].trim_start();
            at = self.text.len() - rest.len();
            at = match rest.as_bytes() {
                [b',', ..] => return Some(at),
                [b'/', b'*', ..] => at + 2 + rest[2..].find("*/")? + 2,
                [b'#', ..] | [b'/', b'/', ..] => self.line_stop(at),
                _ => return None,
            };
        }
    }

    /// A value on one line. Text takes the quotes of the text at `like`.
    fn inline(&self, value: &Tree, like: Option<Span>) -> String {
        match (&value.data, like.and_then(|like| self.text[like.range()].chars().next())) {
            (Data::Quoted(text), Some('"')) => quoted(text),
            (Data::Quoted(text), Some('\'')) if quoted(text).len() == text.len() + 2 => {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => flow(value, self.format),
        }
    }

    pub fn replace(&self, old: &Node, new: &Tree, key: Option<Span>) -> Vec<Splice> {
        let written = self.inline(new, Some(old.span));
        let (start, end) = (old.span.start as usize, self.end(old.span).max(old.span.start as usize));
        let is_block = match &old.data {
            Data::List(_) | Data::Map(_) => !self.is_flow(old) && !self.is_alias(old),
            Data::Quoted(_) => !self.text[start..].starts_with(['"', '\'']) && !self.is_alias(old),
            _ => false,
        };
        let colon =
            key.and_then(|key| self.text[key.end as usize..].find(':').map(|length| key.end as usize + length + 1));
        match colon.filter(|_| is_block) {
            Some(colon) if matches!(old.data, Data::Quoted(_)) => vec![(colon..end, format!(" {written}"))],
            Some(colon) => {
                let first = if let Data::List(items) = &old.data {
                    items.first().map_or(start, |item| self.dash(item.span))
                } else {
                    start
                };
                vec![insert(colon, format!(" {written}")), self.delete_lines(first, end)]
            }
            None if start == end => vec![insert(start, format!(" {written}"))],
            None => vec![(start..end, written)],
        }
    }

    pub fn enclose(&self, node: &Node, [open, close]: [&str; 2]) -> Vec<Splice> {
        vec![insert(node.span.start as usize, open.into()), insert(self.end(node.span), close.into())]
    }

    /// Makes a map the only item of a list, where it stands, so that its comments stay.
    pub fn enlist(&self, map: &Node) -> Vec<Splice> {
        if self.is_flow(map) {
            return self.enclose(map, ["[", "]"]);
        }
        let (start, end) = (map.span.start as usize, self.end(map.span));
        let lines = line_ends(&self.text.as_bytes()[start..end]).map(|line_end| start + line_end + 1);
        let indents = lines.filter(|line| self.line_stop(*line) > *line).map(|line| insert(line, "  ".into()));
        [insert(start, "- ".into())].into_iter().chain(indents).collect()
    }

    /// Adds an entry after a map's last. `entries` are the spans of those written in it.
    pub fn add_entry(&self, map: &Node, entries: &[Span], Entry { key, value, .. }: &Entry<'static>) -> Vec<Splice> {
        if !self.is_flow(map) {
            return vec![self.lines_after(self.end(map.span), map.span.start as usize, &entry_lines(key, value))];
        }
        let written =
            format!("{}: {}", self.inline(&Tree::of_text(key), entries.last().copied()), flow(value, self.format));
        match entries {
            // Only a merge key is here.
            [] if map.entries().is_ok_and(|merged| !merged.is_empty()) => {
                vec![insert(map.span.start as usize + 1, written + ", ")]
            }
            _ => self.add_in_brackets(map, entries, entries.len(), written),
        }
    }

    /// Adds the first of `new` and, where each has its own lines, the rest too.
    pub fn add_items(&self, list: &Node, items: &[Span], at: usize, new: &[Tree]) -> Vec<Splice> {
        let Some(item) = new.first() else { return Vec::new() };
        let neighbour = items.get(at.saturating_sub(1)).copied();
        let Some(like) = neighbour.filter(|_| !self.is_flow(list)) else {
            let fills_line = self.format == Format::Yaml && items.is_empty() && item.entries().is_ok();
            return (fills_line.then(|| self.open_up(list, item)).flatten())
                .unwrap_or_else(|| self.add_in_brackets(list, items, at, self.inline(item, neighbour)));
        };
        let is_block_map = item.entries().is_ok() && !self.text[like.range()].starts_with('{');
        let lines_of =
            |item| if is_block_map { item_lines(item) } else { vec![format!("- {}", self.inline(item, Some(like)))] };
        let lines: Vec<_> = new.iter().flat_map(lines_of).collect();
        let dash = self.dash(like);
        if at > 0 {
            return vec![self.lines_after(self.end(like), dash, &lines)];
        }
        vec![self.lines_before(dash, &lines)]
    }

    /// Turns a top-level `key: []` into a block list of one map.
    fn open_up(&self, list: &Node, item: &Tree) -> Option<Vec<Splice>> {
        let (start, end) = (list.span.start as usize, list.span.end as usize);
        let key = self.lead(start).trim_end().strip_suffix(':')?;
        let lines: Vec<_> = item_lines(item).iter().map(|line| format!("  {line}")).collect();
        (key.chars().all(char::is_alphabetic) && end - start == 2 && !self.text.trim_start().starts_with('{')).then(
            || {
                vec![
                    delete(self.line_start(start) + key.len() + 1..end),
                    self.lines_after(end, self.line_start(start), &lines),
                ]
            },
        )
    }

    fn add_in_brackets(&self, parent: &Node, children: &[Span], at: usize, written: String) -> Vec<Splice> {
        let Some(&neighbour) = children.get(at.saturating_sub(1)) else {
            return vec![insert(parent.span.start as usize + 1, written)];
        };
        let (start, end) = (neighbour.start as usize, neighbour.end as usize);
        let own_line = Some(self.lead(start)).filter(|lead| lead.trim().is_empty());
        let gap = own_line.map_or(" ".into(), |indent| format!("{}{indent}", self.line_end));
        let stop = self.line_stop(end);
        let ends_line = own_line.is_some()
            && stop < parent.span.end as usize
            && children.get(at).is_none_or(|next| next.start as usize > stop);
        // The neighbour's comment stays with the neighbour, unless it runs on over several lines.
        let in_comment =
            self.text[end..stop].rfind("/*").is_some_and(|open| !self.text[end + open..stop].contains("*/"));
        match self.comma_after(neighbour) {
            _ if at == 0 => match self.child_start(parent, children, 0) {
                start if self.lead(start).trim().is_empty() => vec![self.lines_before(start, &[written + ","])],
                start => vec![insert(start, written + ", ")],
            },
            Some(comma) if ends_line && !in_comment && comma < stop => vec![insert(stop, format!("{gap}{written},"))],
            None if ends_line && !in_comment && stop > end => {
                vec![insert(end, ",".into()), insert(stop, format!("{gap}{written}"))]
            }
            _ => vec![insert(end, format!(",{gap}{written}"))],
        }
    }

    pub fn remove(&self, parent: &Node, children: &[Span], at: usize) -> Vec<Splice> {
        let (child, end) = (children[at], self.end(children[at]));
        let start = self.child_start(parent, children, at);
        let starts_line = self.lead(start).trim().is_empty();
        if !self.is_flow(parent) {
            // A map's first key may share its line with the dash of a list.
            let next = self.text.len() - self.text[self.line_stop(end)..].trim_ascii_start().len();
            let stop = if at + 1 < children.len() { next } else { end };
            return vec![if starts_line { self.delete_lines(start, end) } else { delete(start..stop) }];
        }
        let (mut range, mut splices) = (start..end, Vec::new());
        let previous_comma = at.checked_sub(1).and_then(|previous| self.comma_after(children[previous]));
        match (self.comma_after(child), previous_comma) {
            (Some(comma), _) if self.text[end..comma].trim().is_empty() => {
                let after = &self.text[comma + 1..];
                let spaces = after.len() - after.trim_start_matches(' ').len();
                range.end = comma + 1 + if after[spaces..].starts_with('#') { 0 } else { spaces };
            }
            (None, Some(comma)) if self.text[comma + 1..start].trim_matches(' ').is_empty() => range.start = comma,
            (Some(comma), _) | (None, Some(comma)) => splices.push(delete(comma..comma + 1)),
            (None, None) => {}
        }
        // A comment on its line goes with it.
        let alone =
            starts_line && range.start == start && self.trailing(start, range.end).end >= self.line_stop(range.end);
        splices.push(if alone { self.delete_lines(start, range.end) } else { delete(range) });
        splices
    }
}
