//! Turning values and users' text into words that are safe to print.

use std::borrow::Cow;
use std::fmt::Display;

/// Whether it is all printable ASCII with no space, as nearly every name is. It is tested eight bytes at a time.
#[inline]
pub fn is_plain(text: &str) -> bool {
    let are_plain = |bytes: &[u8; 8]| bytes.iter().fold(true, |plain, byte| plain & byte.is_ascii_graphic());
    match text.as_bytes().last_chunk() {
        Some(last) => are_plain(last) && text.as_bytes().as_chunks().0.iter().all(are_plain),
        None => text.bytes().all(|byte| byte.is_ascii_graphic()),
    }
}

/// Escapes what a terminal would act on, or what would hide or reorder the text around it.
#[inline]
pub fn escape(text: &str) -> Cow<'_, str> {
    if is_plain(text) { text.into() } else { escape_each(text) }
}

fn escape_each(text: &str) -> Cow<'_, str> {
    let unprintable = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    if !text.contains(unprintable) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if unprintable(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// How many characters are brief.
pub const BRIEF: usize = 100;

/// Text escaped and cut to a length that can stand inside a sentence.
#[inline]
pub fn brief(text: &str) -> Cow<'_, str> {
    match (text.len() > BRIEF).then(|| text.char_indices().nth(BRIEF)).flatten() {
        Some((cut, _)) => format!("{}…", escape(&text[..cut])).into(),
        None => escape(text),
    }
}

/// Prose as one line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let (text, is_printable) = (text.trim(), |byte: u8| byte.is_ascii_graphic() | (byte == b' '));
    if text.bytes().fold(true, |all, byte| all & is_printable(byte)) && !text.contains("  ") {
        return text.into();
    }
    escape(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned().into()
}

/// `a`, `a or b`, `a, b or c`; past `most` entries, the rest is counted.
pub fn either<T: Display>(items: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    listed(items, most, "or")
}

/// The same with `and`.
pub fn all_of<T: Display>(items: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    listed(items, most, "and")
}

fn listed<T: Display>(items: impl ExactSizeIterator<Item = T>, most: usize, conjunction: &str) -> String {
    let total = items.len();
    let mut shown: Vec<String> =
        items.take(if total > most { most - 1 } else { most }).map(|i| i.to_string()).collect();
    if total > most {
        shown.push(format!("{} more", grouped(total - shown.len())));
    }
    match shown.pop() {
        None => "nothing".into(),
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", shown.join(", ")),
    }
}

/// A count with thousands separators.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `1 row`, `2,000 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A share to one decimal. It never rounds to none or to all unless it is.
pub fn percent(part: usize, whole: usize) -> String {
    match part as f64 * 100.0 / whole.max(1) as f64 {
        _ if part == 0 => "0%".into(),
        _ if part == whole => "100%".into(),
        ..0.1 => "<0.1%".into(),
        share => format!("{:.1}%", share.min(99.9)),
    }
}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.chars().take(100).filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let typed = plain(typed);
    let closeness = |candidate: &str| {
        let candidate = plain(candidate);
        let partial =
            typed.len().min(candidate.len()) >= 4 && (candidate.contains(&typed) || typed.contains(&candidate));
        let longest = typed.chars().count().max(candidate.chars().count()).max(1);
        let similarity = 1.0 - strsim::osa_distance(&typed, &candidate) as f64 / longest as f64;
        if partial { 0.6 + similarity * 0.4 } else { similarity }
    };
    let scored = candidates.into_iter().map(|candidate| (closeness(candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.6).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_and_other_text_is_left_alone() {
        assert_eq!(escape("a\x1b[2J\n\u{202e}"), r"a\u{1b}[2J\n\u{202e}");
        assert_eq!(escape("агент 👩‍🎨 \"x\""), "агент 👩‍🎨 \"x\"");
    }

    #[test]
    fn long_lists_end_in_a_count() {
        assert_eq!(either(1..4, 3), "1, 2 or 3");
        assert_eq!(either(1..2003, 3), "1, 2 or 2,000 more");
    }

    #[test]
    fn only_close_words_are_suggested() {
        assert_eq!(nearest("Trustd", ["ProvisionallyTrusted", "Trusted"]), Some("Trusted"));
        assert_eq!(nearest("intents", ["allowedPeers", "allowedIntents"]), Some("allowedIntents"));
        assert_eq!(nearest("banana", ["Trusted"]), None);
    }
}
