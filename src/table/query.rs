//! Quotes in a filter's text. They hold spaces, and inside them two stand for one.

/// Splits a query at the spaces outside quotes.
pub fn terms(query: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let terms = query.split(move |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    terms.filter(|term| !term.is_empty())
}

/// Any text as one value.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// The last quote may be missing, as it is while a term is being typed.
pub fn unquoted(value: &str) -> String {
    let (mut text, mut is_quoted, mut rest) = (String::new(), false, value.chars().peekable());
    while let Some(next) = rest.next() {
        if next != '"' || (is_quoted && rest.next_if_eq(&'"').is_some()) {
            text.push(next);
        } else {
            is_quoted = !is_quoted;
        }
    }
    text
}
