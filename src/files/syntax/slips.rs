//! Slips of typing in YAML, named in plain words. The parser often trips over one only a line or two later.
//!
//! No message repeats the text, which may be a payload.

use super::{Mistake, Span};

/// How far from the parser's error a slip is looked for, in bytes.
const NEAR: usize = 300;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The likely cause of the parser's error at a place.
pub fn near(text: &str, at: usize) -> Option<Mistake> {
    let from = text[..text.floor_char_boundary(at.saturating_sub(NEAR))].rfind(LINE_ENDS).map_or(0, |end| end + 1);
    let lines = text[from..text.ceil_char_boundary(at + NEAR)]
        .split_inclusive(LINE_ENDS)
        .scan(from, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    let lines: Vec<_> =
        lines.filter(|(_, line)| !line.trim_start().is_empty() && !line.trim_start().starts_with('#')).collect();
    let here = lines.partition_point(|(start, _)| *start <= at).checked_sub(1)?;
    let around = [Some(here), here.checked_sub(1), Some(here + 1)].into_iter().filter_map(|at| lines.get(at?));
    let slip = around.clone().find_map(|(start, line)| in_line(line).map(|slip| (start, slip)));
    let (start, (column, what, help)) = slip.or_else(|| {
        let (start, line) = &lines[here.checked_sub(1)?];
        // A next line that is indented further may be the rest of the list.
        (indent(lines[here].1) <= indent(line)).then_some((start, left_open(line)?))
    })?;
    Some(Mistake::at(Span::new(start + column, start + column + 1), format!("invalid YAML: {what}")).help(help))
}

/// Its column, what is wrong, and what to do.
type Slip = (usize, &'static str, &'static str);

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn in_line(line: &str) -> Option<Slip> {
    let (indent, line) = (indent(line), line.split(" #").next()?.trim_end());
    let body = line.get(indent..)?;
    let item = body.trim_start_matches("- ");
    let after_key = item.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_-./*".contains(letter));
    let colon = line.len() - after_key.len();
    if let Some(tab) = line[..indent].find('\t') {
        Some((tab, "a tab in the indent", "indent with spaces"))
    } else if body.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
        Some((indent, "no space follows the dash", "start each entry with `- `"))
    } else if item == body && after_key.strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
        Some((colon, "no space follows the colon", "put an ordinary space after the colon"))
    } else {
        let value = after_key.strip_prefix(": ").filter(|value| value.starts_with(char::is_alphanumeric))?;
        Some((colon + 2 + value.find(": ")?, "a second colon on one line", "text that holds `: ` needs quotes"))
    }
}

fn left_open(line: &str) -> Option<Slip> {
    let open = line.find(['[', '{']).filter(|_| line.matches(['[', '{']).count() > line.matches([']', '}']).count())?;
    let goes_on = line.trim_end().ends_with(['[', '{', ',']);
    (!goes_on).then_some((open, "this bracket is not closed", "end the list with `]`, or the map with `}`"))
}

/// YAML takes `{a: 1,200}` and `{a:1}` for maps with a key that has no colon, and so a value would silently be lost.
pub fn key_without_colon(text: &str, key: Span) -> Option<Mistake> {
    let (before, after) = (text.get(..key.start as usize)?, text.get(key.end as usize..)?);
    let (written, is_digit) = (text.get(key.range())?, |letter: char| letter.is_ascii_digit());
    let (what, help) = if after.trim_start().starts_with(':') {
        return None;
    } else if written.starts_with(is_digit) && before.strip_suffix(',').is_some_and(|it| it.ends_with(is_digit)) {
        ("a comma splits this number in two", "write digits, with no separators")
    } else if written.contains(':') {
        ("no space follows the colon", "put an ordinary space after the colon")
    } else {
        (
            "this is read as a key with no value",
            "inside `{}`, write `key: value`, and put text that holds a comma in quotes",
        )
    };
    Some(Mistake::at(key, what).help(help))
}
