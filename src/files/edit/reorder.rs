//! Moving the items of a list, each with its comments. Commas and blank lines stay where they are.

use std::ops::Range;

use similar::DiffableStr;

use super::layout::{Layout, Splice};
use crate::files::syntax::{Node, Span};

fn is_comment(text: &str) -> bool {
    let text = text.trim_ascii();
    text.starts_with('#')
        || text.starts_with("//")
        || (text.starts_with("/*") && text.find("*/") == Some(text.len() - 2))
}

impl Layout<'_> {
    /// Makes each move `[to, from]`. `None` if there is none, or if an item shares a line.
    pub fn reorder(&self, list: &Node, items: &[Span], moves: &[[usize; 2]]) -> Option<Vec<Splice>> {
        let mut splices = Vec::new();
        for places in moves {
            let [to, from] = places.map(|at| self.parts(list, items, at));
            splices.extend(to?.into_iter().zip(from?.map(|part| self.text[part].into())));
        }
        (!splices.is_empty()).then_some(splices)
    }

    /// The lines of comment above an item, the item, and the comment after it.
    fn parts(&self, list: &Node, items: &[Span], at: usize) -> Option<[Range<usize>; 3]> {
        let (text, item, end) = (self.text, items[at], self.end(items[at]));
        let start = if self.is_flow(list) { item.start as usize } else { self.dash(item) };
        let (line, stop) = (self.line_start(start), self.line_stop(end));
        let comma = self.comma_after(item).filter(|_| self.is_flow(list));
        let tail = comma.map_or(end, |comma| comma + 1)..stop;
        let rest = text.get(tail.clone())?;
        let is_bare = [line..start, end..comma.unwrap_or(end)].into_iter().all(|gap| text[gap].trim_ascii().is_empty());

        // What looks like a comment may be the end of the text before.
        let floor = at.checked_sub(1).map_or(0, |previous| self.end(items[previous]));
        let above = text.get(floor..line)?.tokenize_lines().into_iter().skip(1);
        let head: usize = above.rev().take_while(|line| is_comment(line)).map(str::len).sum();
        (is_bare && (rest.trim_ascii().is_empty() || is_comment(rest))).then_some([line - head..line, start..end, tail])
    }
}
