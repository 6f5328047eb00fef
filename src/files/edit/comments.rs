//! Keeping the comments on lines that an edit removes, by commenting those lines out.

use super::layout::Splice;
use crate::files::syntax::{Data, Node, Span};
use crate::files::{Format, Source};

/// What becomes of a comment on a line that is removed.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    /// For an edit whose diff is shown first.
    Go,
    Stay,
}

/// The same edit, but whole lines that hold a comment are commented out and not deleted.
pub fn spare(source: &Source, document: &Node, splices: Vec<Splice>) -> Vec<Splice> {
    let (text, mark) = (source.text(), if source.format == Format::Json { "//" } else { "#" });
    let is_line_edge = |at: usize| {
        [0, text.len()].contains(&at) || text[..at].ends_with(['\r', '\n']) || text[at..].starts_with(['\r', '\n'])
    };
    let mut texts = Vec::new();
    gather_texts(document, &mut texts);
    let is_in_text = |at: usize| {
        texts.get(texts.partition_point(|it| it.end as usize <= at)).is_some_and(|it| it.start as usize <= at)
    };
    let spare = |(range, inserted): Splice| {
        let removed = text.get(range.clone()).unwrap_or_default();
        let has_comment = removed.match_indices(&mark[..1]).any(|(at, _)| !is_in_text(range.start + at));
        if !(has_comment && inserted.is_empty() && is_line_edge(range.start) && is_line_edge(range.end)) {
            return vec![(range, inserted)];
        }
        let lines = || removed.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
        let indent = lines().map(|line| line.len() - line.trim_ascii_start().len()).min().unwrap_or(0);
        let starts = lines().filter_map(|line| text.substr_range(line)).map(|line| line.start + indent);
        starts.map(|at| (at..at, format!("{mark} "))).collect()
    };
    splices.into_iter().flat_map(spare).collect()
}

/// The keys and the single values that are written within a node, in order.
fn gather_texts(node: &Node, texts: &mut Vec<Span>) {
    match &node.data {
        Data::List(items) => {
            items.iter().filter(|item| node.span.contains(item.span)).for_each(|item| gather_texts(item, texts))
        }
        Data::Map(entries) => entries.iter().filter(|entry| node.span.contains(entry.key_span)).for_each(|entry| {
            texts.push(entry.key_span);
            gather_texts(&entry.value, texts);
        }),
        _ => texts.push(node.span),
    }
}
