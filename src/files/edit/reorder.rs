//! Moving the items of a list, each with its comments. Commas and blank lines stay where they are.

use std::ops::Range;

use super::layout::{Layout, Splice};
use crate::files::syntax::{Node, Span};

impl Layout<'_> {
    /// Makes each move `[to, from]`. `None` if a comma is not on its item's line.
    pub fn reorder(&self, list: &Node, items: &[Span], moves: &[[usize; 2]]) -> Option<Vec<Splice>> {
        let mut splices = Vec::new();
        for places in moves {
            let [to, from] = places.map(|at| self.parts(list, items, at));
            let ([head, body, tail], [new_head, new_body, new_tail]) = (to?, from?.map(|part| &self.text[part]));
            // A comment may need the start or the end of a line, where the item that was here had neither.
            let line_end = |is_needed: bool| if is_needed { self.line_end } else { "" };
            let before = line_end(!new_head.is_empty() && !self.lead(head.start).is_empty());
            let after = line_end(!new_tail.trim_ascii().is_empty() && self.line_stop(tail.end) > tail.end);
            splices.extend([
                (head, [before, new_head].concat()),
                (body, new_body.into()),
                (tail, [new_tail, after].concat()),
            ]);
        }
        Some(splices)
    }

    /// The lines of comment above an item, the item with the comments inside its commas, and the comments after it.
    fn parts(&self, list: &Node, items: &[Span], at: usize) -> Option<[Range<usize>; 3]> {
        let (start, end) = (self.child_start(list, items, at), self.end(items[at]));
        let comma = self.comma_after(items[at]).filter(|_| self.is_flow(list));
        let tail = self.trailing(start, comma.map_or(end, |comma| comma + 1));
        let body = start..self.text[..comma.unwrap_or(end)].trim_ascii_end().len();
        // What looks like a comment may be the end of the text before.
        let floor = at.checked_sub(1).map_or(0, |previous| self.end(items[previous]));
        comma.is_none_or(|comma| comma < self.line_stop(end)).then(|| [self.heading(start, floor), body, tail])
    }
}
