//! A quick way through the flat lines that most logs are made of.
//!
//! A log says `"caller":"agent/planner"` again and again. The request reader reads each such piece of text once for a
//! batch, and after that it is looked up. A line that holds anything unusual is left, whole, to the reader.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiff::Timestamp;

use super::{NONE, Packed, Packer, Place};
use crate::engine::{Fact, Word};
use crate::files::log::MAX_LINE_BYTES;
use crate::files::read::request::Stated;
use crate::files::syntax::json;
use crate::text::same_bytes;

/// After this many lines in a row that it could not take, the log is of another shape.
const PATIENCE: usize = 8;

#[derive(Default)]
pub struct Shortcut {
    pieces: HashTable<Piece>,
    hasher: RandomState,
    misses: usize,
}

/// The text of a key and its value, and a row that has only that fact.
struct Piece {
    text: Box<[u8]>,
    fact: Fact,
    slot: Option<usize>,
    only: Packed,
}

#[inline(always)]
fn hash(hasher: &RandomState, text: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    // Two overlapping halves cover most pieces, and hash faster than a slice of any length does.
    match (text.first_chunk(), text.last_chunk()) {
        (Some(first), Some(last)) if text.len() <= 32 => {
            [first, last].into_iter().for_each(|half| hasher.write_u128(u128::from_le_bytes(*half)))
        }
        _ => hasher.write(text),
    }
    hasher.finish()
}

/// The place of the next `"` from `from` on, found eight bytes at a time.
#[inline(always)]
fn quote(line: &[u8], mut from: usize) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    while let Some(word) = line.get(from..)?.first_chunk() {
        let zero_at_quotes = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
        match zero_at_quotes.wrapping_sub(ONES) & !zero_at_quotes & (ONES << 7) {
            0 => from += 8,
            found => return Some(from + found.trailing_zeros() as usize / 8),
        }
    }
    line[from..].iter().position(|byte| *byte == b'"').map(|length| from + length)
}

/// The text between quotes, if it is not empty and needs no decoding.
#[inline]
fn plain_text(value: &[u8]) -> Option<&str> {
    let text = value.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let is_odd = text.iter().fold(text.is_empty(), |odd, byte| odd | (*byte < b' ') | (*byte == b'\\'));
    str::from_utf8(text).ok().filter(|_| !is_odd)
}

impl Packer {
    /// Adds the line as a row, if it is a flat request of plain facts. Returns whether it did.
    #[inline]
    pub fn take_shortcut(&mut self, number: u64, line: &[u8]) -> bool {
        let taken = self.shortcut.misses < PATIENCE
            && line.len() <= MAX_LINE_BYTES
            && self.flat(number, line.trim_ascii()).is_some();
        self.shortcut.misses = if taken { 0 } else { self.shortcut.misses + 1 };
        taken
    }

    fn flat(&mut self, number: u64, line: &[u8]) -> Option<()> {
        let (mut row, mut ids, mut seen) =
            (Packed { place: Place::line(number, NONE), ..Packed::EMPTY }, [""; 2], 0u32);
        // `at` is the brace or the comma before a key.
        let mut at = 0;
        while *line.get(at)? == if at == 0 { b'{' } else { b',' } {
            let past_space = |at: usize| at + usize::from(line.get(at) == Some(&b' '));
            let start = past_space(at + 1);
            let colon = quote(line, start + 1)? + 1;
            let value = past_space(colon + 1);
            at = match *line.get(value).filter(|_| line[start] == b'"' && line[colon] == b':')? {
                b'"' => quote(line, value + 1)? + 1,
                b'{' => value + memchr::memchr(b'}', &line[value..])? + 1,
                _ => value + line[value..].iter().position(|byte| matches!(byte, b',' | b'}'))?,
            };
            // These four are different in every line.
            let fact = match (&line[start + 1..colon - 1], &line[value..at]) {
                (b"id", value) => {
                    ids[0] = plain_text(value)?;
                    Fact::Id
                }
                (b"traceId", value) => {
                    ids[1] = plain_text(value)?;
                    Fact::TraceId
                }
                (b"time", value) => {
                    let time: Timestamp = plain_text(value)?.parse().ok()?;
                    (row.second, row.nanosecond) = (time.as_second(), time.subsec_nanosecond());
                    Fact::Time
                }
                (b"tokens", digits @ [b'1'..=b'9', ..]) => {
                    let more = |number: u64, digit: &u8| {
                        number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into())
                    };
                    (row.has_tokens, row.tokens) = (true, digits.iter().try_fold(0, more)?);
                    Fact::Tokens
                }
                _ => self.piece(&line[start..at], &mut row)?,
            };
            if seen & 1 << fact.index() != 0 {
                return None;
            }
            seen |= 1 << fact.index();
        }
        (seen != 0 && line[at..] == *b"}").then(|| self.push_packed(row, ids))
    }

    /// Puts what one key and its value say into the row.
    #[inline(always)]
    fn piece(&mut self, text: &[u8], row: &mut Packed) -> Option<Fact> {
        let hash = hash(&self.shortcut.hasher, text);
        let Piece { fact, slot, only, .. } =
            match self.shortcut.pieces.find(hash, |piece| same_bytes(&piece.text, text)) {
                Some(known) => known,
                None => self.learn(text)?,
            };
        if only.extras != NONE {
            // Two kinds of extras would have to be joined.
            row.extras = Some(only.extras).filter(|_| row.extras == NONE)?;
        }
        match (slot, fact) {
            (Some(slot), _) => row.names[*slot] = only.names[*slot],
            (_, Fact::Trust) => row.trust = only.trust,
            (_, Fact::Classification) => row.classification = only.classification,
            (_, Fact::Seconds) => row.seconds = only.seconds,
            (_, Fact::Tokens) => (row.has_tokens, row.tokens) = (only.has_tokens, only.tokens),
            (_, Fact::Approval | Fact::Attributes) => {}
            _ => return None,
        }
        Some(*fact)
    }

    #[cold]
    fn learn(&mut self, text: &[u8]) -> Option<&Piece> {
        let document = ["{", str::from_utf8(text).ok()?, "}"].concat();
        let node = json::parse(&document).ok()??;
        let [entry] = node.entries().ok()? else { return None };
        let (fact, stated) =
            (Fact::parse(&entry.key)?, Stated::read_one(entry).ok().filter(|stated| !stated.is_empty())?);
        let only = self.pack(&stated.into_request());
        let (Shortcut { pieces, hasher, .. }, piece) =
            (&mut self.shortcut, Piece { text: text.into(), fact, slot: fact.slot(), only });
        Some(pieces.insert_unique(hash(hasher, text), piece, |piece| hash(hasher, &piece.text)).into_mut())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::files::log::RawLine;
    use crate::files::read::record::Allow;

    const KEYS: [&str; 13] = [
        "id",
        "ID",
        "traceId",
        "time",
        "tokens",
        "caller",
        "Caller",
        "target",
        "trust",
        "seconds",
        "approval",
        "attributes",
        "other",
    ];
    const VALUES: [&str; 20] = [
        r#""a""#,
        r#""a""#,
        r#""""#,
        "null",
        r#""Trusted""#,
        r#""2026-12-01T00:00:00.5+01:00""#,
        "7",
        "0",
        "07",
        "7.0",
        "-7",
        "99999999999999999999",
        r#""é\"}""#,
        r#""a\\""#,
        "\"\t\"",
        r#"{"status":"active"}"#,
        r#"{"id":"}"}"#,
        r#"{"a":{"b":1}}"#,
        "{}",
        "1 /*",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_line_that_the_shortcut_takes_is_read_as_the_reader_reads_it(
            entries in prop::collection::vec((prop::sample::select(&KEYS[..]), prop::sample::select(&VALUES[..])), 0..4),
            (colon, comma) in prop::sample::select(&[(":", ","), (": ", ", "), (":", ""), (" ", ",")][..]),
            end in prop::sample::select(&["}", "}", "}", "", ",}", "}}"][..]),
        ) {
            let entries: Vec<_> = entries.iter().map(|(key, value)| format!("\"{key}\"{colon}{value}")).collect();
            let line = format!("{{{}{end}", entries.join(comma));
            let mut packer = Packer::default();
            if packer.take_shortcut(1, line.as_bytes()) {
                let raw = RawLine { bytes: line.as_bytes(), overlong: false, in_log: true };
                packer.line(1, raw.read("log".as_ref(), 1, Allow::Nothing).unwrap());
                let batch = &packer.finish()[0];
                let row = |at| (batch.facts(at).to_request(), batch.ids(at), batch.time(at), format!("{:?}", batch.origin(at)));
                prop_assert_eq!(row(0), row(1), "{}", line);
            }
        }
    }

    #[test]
    fn ordinary_lines_are_taken() {
        for line in
            [r#"{"id":"a","tokens":5,"approval":{"status":"active"}}"#, "{\"caller\": \"é\", \"seconds\": 1.5}\r"]
        {
            assert!(Packer::default().take_shortcut(1, line.as_bytes()), "{line}");
        }
    }
}
