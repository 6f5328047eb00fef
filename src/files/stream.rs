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
    depth: usize,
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
            // Pretty-printers indent what is nested, so a `{` in the margin starts the next value.
            if starts_line && byte == b'{' && self.inside == Inside::Structure && !self.continues() {
                self.finish(found);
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
                self.finish(found);
            }
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && self.previous != b'\r'));
            self.previous = byte;
        }
    }

    /// Whether the value so far is spread over lines, and waits for a map.
    fn continues(&self) -> bool {
        self.line > self.value_line + 1 && matches!(self.significant, b'[' | b':')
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
                Inside::Structure
            }
            (Inside::Structure, b'}' | b']') if self.depth > 0 => {
                self.depth -= 1;
                return self.depth == 0;
            }
            (Inside::Structure, _) => Inside::Structure,
        };
        line_end && self.depth == 0 && self.inside == Inside::Structure
    }

    /// Gives `found` whatever is left.
    pub fn finish(&mut self, found: &mut impl FnMut(u64, RawLine)) {
        if !self.value.is_empty() {
            found(self.value_line + 1, RawLine { bytes: &self.value, overlong: self.overlong });
        }
        self.value.clear();
        (self.overlong, self.depth, self.inside) = (false, 0, Inside::Structure);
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
    fn a_broken_line_does_not_swallow_the_next() {
        let lines: Vec<_> = split("{\"a\": \n{}\noops\n{\"b\": \"cut\n{}").into_iter().map(|(line, _)| line).collect();
        assert_eq!(lines, [1, 2, 3, 4, 5]);
    }
}
