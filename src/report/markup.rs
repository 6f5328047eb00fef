//! Keeping users' text as text in Markdown, HTML and XML.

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

/// Text for an element or a quoted attribute, in HTML or XML.
pub fn entities(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in escape(text).chars() {
        match c {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            // The one kind of character that `escape` lets through and XML cannot hold.
            '\u{fffe}' | '\u{ffff}' => safe.push('\u{fffd}'),
            _ => safe.push(c),
        }
    }
    safe
}
