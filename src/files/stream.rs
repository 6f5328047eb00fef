//! Cutting a stream into JSON values, pretty-printed or one a line, as each arrives.

use super::log::{MAX_LINE_BYTES, RawLine};

/// Finds where values end without parsing them, so that one bad value does not take the next with it.
#[derive(Default)]
pub struct Splitter {
    value: Vec<u8>,
    overlong: bool,
    /// The lines before the value, and before the present byte.
    value_line: u64,
    line: u64,
    /// The brackets that are open.
    depth: usize,
    lists: usize,
    /// Where maps began in the margin, and on which line. If the value never ends, each was a value of its own.
    margins: Vec<(usize, u64)>,
    inside: Inside,
    previous: u8,
    /// The last byte outside strings and comments that is not a space.
    significant: u8,
}

#[derive(Default, PartialEq)]
enum Inside {
    #[default]
    Structure,
    String,
    Escape,
    LineComment,
    BlockComment,
}

impl Splitter {
    /// Takes the next bytes, and gives `found` each value that they complete, with its line.
    pub fn feed(&mut self, bytes: &[u8], found: &mut impl FnMut(u64, RawLine)) {
        for &byte in bytes {
            let starts_line = matches!(self.previous, b'\n' | b'\r');
            let cannot_follow = !self.margins.is_empty() && self.significant == b'}' && !b",}] \t\r\n".contains(&byte);
            if starts_line && (byte == b'{' || cannot_follow) && self.inside == Inside::Structure && self.depth > 0 {
                if self.awaits_value() && !self.overlong {
                    self.margins.push((self.value.len(), self.line));
                } else {
                    self.finish(found);
                }
            }
            if self.value.is_empty() {
                self.value_line = self.line;
            }
            if self.value.len() == MAX_LINE_BYTES + 2 {
                self.overlong = true;
            } else if !(self.value.is_empty() && byte.is_ascii_whitespace()) {
                self.value.push(byte);
            }
            if self.step(byte) {
                self.margins.clear();
                self.finish(found);
            }
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && self.previous != b'\r'));
            self.previous = byte;
        }
    }

    fn awaits_value(&self) -> bool {
        matches!(self.significant, b'[' | b':') || (self.significant == b',' && self.lists > 0)
    }

    /// Whether `byte` ends the value.
    fn step(&mut self, byte: u8) -> bool {
        let line_end = matches!(byte, b'\n' | b'\r');
        if self.inside == Inside::Structure && !byte.is_ascii_whitespace() {
            self.significant = byte;
        }
        self.inside = match (&self.inside, byte) {
            (Inside::BlockComment, b'/') if self.previous == b'*' => Inside::Structure,
            (Inside::BlockComment, _) => Inside::BlockComment,
            _ if line_end => Inside::Structure,
            (Inside::String, b'\\') => Inside::Escape,
            (Inside::String, b'"') => Inside::Structure,
            (Inside::String | Inside::Escape, _) | (Inside::Structure, b'"') => Inside::String,
            (Inside::LineComment, _) => Inside::LineComment,
            (Inside::Structure, b'/') if self.previous == b'/' => Inside::LineComment,
            (Inside::Structure, b'*') if self.previous == b'/' => Inside::BlockComment,
            (Inside::Structure, b'{' | b'[') => {
                self.depth += 1;
                self.lists += usize::from(byte == b'[');
                Inside::Structure
            }
            (Inside::Structure, b'}' | b']') if self.depth > 0 => {
                self.depth -= 1;
                self.lists = self.lists.saturating_sub(usize::from(byte == b']'));
                return self.depth == 0;
            }
            (Inside::Structure, _) => Inside::Structure,
        };
        line_end && self.depth == 0 && self.inside == Inside::Structure
    }

    /// Gives `found` whatever is left.
    pub fn finish(&mut self, found: &mut impl FnMut(u64, RawLine)) {
        let (mut start, mut line) = (0, self.value_line);
        for (end, next_line) in self.margins.drain(..).chain([(self.value.len(), 0)]).filter(|(end, _)| *end > 0) {
            found(line + 1, RawLine { bytes: &self.value[start..end], overlong: self.overlong, in_log: false });
            (start, line) = (end, next_line);
        }
        self.value.clear();
        (self.overlong, self.depth, self.lists, self.inside) = (false, 0, 0, Inside::Structure);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(u64, String)> {
        let (mut splitter, mut values) = (Splitter::default(), Vec::new());
        let mut found = |line, raw: RawLine| values.push((line, String::from_utf8_lossy(raw.bytes).trim().to_string()));
        text.as_bytes().chunks(3).for_each(|bytes| splitter.feed(bytes, &mut found));
        splitter.finish(&mut found);
        values
    }

    #[test]
    fn values_are_found_on_one_line_or_across_several() {
        let values = split("{\"a\":\"}\\\"\"} {}\r\n\r\n{\n \"b\": [ // }\n{}]\n}");
        let expected = [(1, "{\"a\":\"}\\\"\"}"), (1, "{}")].map(|(line, text)| (line, text.to_string()));
        assert_eq!(values[..2], expected);
        assert_eq!(values[2].0, 3);
    }

    #[test]
    fn a_map_in_the_margin_may_still_be_inside_a_value() {
        assert_eq!(split("{\"a\":\n{}\n}\n[\n{},\n{}\n]").len(), 2);
    }

    #[test]
    fn a_broken_line_does_not_swallow_the_next() {
        let lines: Vec<_> = split("{\"a\": \n{}\noops\n{\"b\": \"cut\n{}").into_iter().map(|(line, _)| line).collect();
        assert_eq!(lines, [1, 2, 3, 4, 5]);
    }
}
