//! A filter as text. Quotes hold spaces and operators, and inside them two stand for one.

pub fn terms(query: &str) -> impl Iterator<Item = &str> {
    query.split(outside_quotes(char::is_whitespace)).filter(|term| !term.is_empty())
}

/// A term's key, operator and value, unless it is only words.
pub fn parts(term: &str) -> Option<(String, &str, String)> {
    let (key, rest) = term.split_at(term.find(outside_quotes(is_operator)).filter(|at| *at > 0)?);
    let (operator, value) = rest.split_at(if rest.starts_with("<=") || rest.starts_with(">=") { 2 } else { 1 });
    Some((unquoted(key), operator, unquoted(value)))
}

fn is_operator(c: char) -> bool {
    matches!(c, ':' | '=' | '<' | '>')
}

/// It must be shown each character in turn.
fn outside_quotes(test: fn(char) -> bool) -> impl FnMut(char) -> bool {
    let mut is_quoted = false;
    move |c| {
        is_quoted ^= c == '"';
        test(c) && !is_quoted
    }
}

/// Any text as one key, in quotes only if it needs them.
pub fn key(text: &str) -> String {
    if text.contains(|c: char| c == '"' || c.is_whitespace() || is_operator(c)) { quoted(text) } else { text.into() }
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
