//! Keeping users' text as text in Markdown.

use crate::text::escape;

/// A code span, in which nothing links, mentions or formats.
pub fn code(text: &str) -> String {
    let text = escape(text);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    if text.is_empty() { String::new() } else { format!("{fence}{pad}{text}{pad}{fence}") }
}

/// Prose with every mark that Markdown or HTML would act on escaped.
pub fn prose(text: &str) -> String {
    let line = crate::text::one_line(text);
    let opens_list =
        line.find(|c: char| !c.is_ascii_digit()).filter(|at| line[*at..].starts_with(['.', ')', '-', '+', '=']));
    let escaped = |(at, c): (usize, char)| {
        ("\\`*_[]<>|#&~".contains(c) || Some(at) == opens_list).then_some('\\').into_iter().chain([c])
    };
    line.char_indices().flat_map(escaped).collect()
}
