//! Slips of typing in YAML, named in plain words.

use super::{Mistake, Span};
use crate::files::source::line_ends;

/// How far from the parser's error a slip is looked for, in bytes.
const NEAR: usize = 300;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// A guess at the cause of the parser's error, which may stand a line away from it.
pub fn guess(text: &str, at: usize) -> Option<String> {
    let from = text[..text.floor_char_boundary(at.saturating_sub(NEAR))].rfind(LINE_ENDS).map_or(0, |end| end + 1);
    let lines = text[from..text.ceil_char_boundary(at + NEAR)].split_inclusive(LINE_ENDS).scan(from, |start, line| {
        Some((std::mem::replace(start, *start + line.len()), line.split(" #").next()?.trim_end()))
    });
    let lines: Vec<_> = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect();
    let here = lines.partition_point(|(start, _)| *start <= at).checked_sub(1)?;
    let mut around = [Some(here), here.checked_sub(1), Some(here + 1)].into_iter().filter_map(|at| lines.get(at?));
    let (start, slip) = around.find_map(|(start, line)| Some((*start, in_line(line)?))).or_else(|| {
        let (start, line) = lines[here.checked_sub(1)?];
        // A next line that is indented further may be the rest of the list.
        (indent(lines[here].1) <= indent(line) && is_left_open(line)).then_some((start, "a bracket that is not closed"))
    })?;
    Some(format!("line {} may have {slip}", line_ends(&text.as_bytes()[..start]).count() + 1))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn in_line(line: &str) -> Option<&'static str> {
    let (indent, body) = line.split_at(indent(line));
    let item = body.trim_start_matches("- ");
    let after_key = item.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_-./*".contains(letter));
    let value = after_key.strip_prefix(':').unwrap_or_default();
    let starts_word = |text: &str| text.starts_with(char::is_alphanumeric);
    let slips = [
        (indent.contains('\t'), "a tab in its indent, where YAML needs spaces"),
        (body.strip_prefix('-').is_some_and(starts_word), "no space after its dash"),
        (item == body && starts_word(value), "no space after its colon"),
        (starts_word(value.trim_start()) && value.contains(": "), "text with `: ` in it, which needs quotes"),
    ];
    slips.into_iter().find_map(|(is_there, slip)| is_there.then_some(slip))
}

fn is_left_open(line: &str) -> bool {
    line.matches(['[', '{']).count() > line.matches([']', '}']).count() && !line.ends_with(['[', '{', ','])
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
