//! A quick way through the flat lines that most logs are made of.
//!
//! A log says `"caller":"agent/planner"` again and again. The request reader reads each such piece of text once for a
//! batch, and after that it is looked up. A line that holds anything unusual is left, whole, to the reader.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiff::fmt::temporal::DateTimeParser;

use super::{NONE, Packed, Packer, Place};
use crate::engine::{Fact, Word};
use crate::files::log::MAX_LINE_BYTES;
use crate::files::read::request::Stated;
use crate::files::syntax::json;

/// After this many lines in a row that it could not take, the log is of another shape.
const PATIENCE: usize = 8;

static TIMES: DateTimeParser = DateTimeParser::new();

#[derive(Default)]
pub struct Shortcut {
    pieces: HashTable<Piece>,
    hasher: RandomState,
    misses: usize,
}

/// The text of a key and its value, and a row that has only that fact.
struct Piece {
    outline: Outline,
    text: Box<[u8]>,
    fact: Fact,
    slot: Option<usize>,
    only: Packed,
}

/// A piece's length and its first bytes, as words that overlap if it is short. Pieces of any length are then hashed
/// and compared by the same steps, which leaves the processor no branch to guess.
#[derive(Clone, Copy)]
struct Outline([u64; Self::WORDS + 1]);

impl Outline {
    const WORDS: usize = 5;

    #[inline(always)]
    fn of(text: &[u8]) -> Option<Self> {
        let (last, mut words) = (text.len().checked_sub(8)?, [text.len() as u64; _]);
        for (at, word) in words[..Self::WORDS].iter_mut().enumerate() {
            *word = u64::from_le_bytes(*text[last.min(8 * at)..].first_chunk()?);
        }
        Some(Self(words))
    }

    /// What it leaves out of a long piece.
    #[inline(always)]
    fn rest(text: &[u8]) -> Option<&[u8]> {
        text.get(8 * Self::WORDS..).filter(|rest| !rest.is_empty())
    }

    #[inline(always)]
    fn hash(&self, text: &[u8], hasher: &RandomState) -> u64 {
        let mut hasher = hasher.build_hasher();
        self.0.into_iter().for_each(|word| hasher.write_u64(word));
        Self::rest(text).into_iter().for_each(|rest| hasher.write(rest));
        hasher.finish()
    }
}

impl Piece {
    #[inline(always)]
    fn is(&self, outline: &Outline, text: &[u8]) -> bool {
        let differs = self.outline.0.iter().zip(outline.0).fold(0, |differs, (own, other)| differs | (own ^ other));
        differs == 0 && Outline::rest(text).is_none_or(|_| *self.text == *text)
    }
}

/// Splits off the first key and value. A wrong cut, as at a comma in a name, gives a piece that cannot be read.
#[inline(always)]
fn first_piece(text: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(text.split_at(match memchr::memchr2(b',', b'{', text) {
        Some(brace) if text[brace] == b'{' => brace + memchr::memchr(b'}', &text[brace..])? + 1,
        comma => comma.unwrap_or(text.len()),
    }))
}

#[inline(always)]
fn past_space(text: &[u8]) -> &[u8] {
    text.strip_prefix(b" ").unwrap_or(text)
}

/// The text between quotes, if it is not empty and needs no decoding.
#[inline]
fn plain_text(value: &[u8]) -> Option<&[u8]> {
    let text = past_space(value).strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let is_odd =
        text.iter().fold(text.is_empty(), |odd, byte| odd | (*byte < b' ') | (*byte == b'\\') | (*byte == b'"'));
    (!is_odd).then_some(text)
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
        let mut rest = line.strip_prefix(b"{")?.strip_suffix(b"}")?;
        loop {
            let (piece, after) = first_piece(past_space(rest))?;
            // These four are different in every line.
            let fact = if let Some(value) = piece.strip_prefix(b"\"id\":") {
                ids[0] = str::from_utf8(plain_text(value)?).ok()?;
                Fact::Id
            } else if let Some(value) = piece.strip_prefix(b"\"traceId\":") {
                ids[1] = str::from_utf8(plain_text(value)?).ok()?;
                Fact::TraceId
            } else if let Some(value) = piece.strip_prefix(b"\"time\":") {
                let time = TIMES.parse_timestamp(plain_text(value)?).ok()?;
                (row.second, row.nanosecond) = (time.as_second(), time.subsec_nanosecond());
                Fact::Time
            } else if let Some(digits @ [b'1'..=b'9', ..]) = piece.strip_prefix(b"\"tokens\":").map(past_space) {
                let more = |number: u64, digit: &u8| {
                    number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into())
                };
                (row.has_tokens, row.tokens) = (true, digits.iter().try_fold(0, more)?);
                Fact::Tokens
            } else {
                self.piece(piece, &mut row)?
            };
            if seen & 1 << fact.index() != 0 {
                return None;
            }
            seen |= 1 << fact.index();
            if after.is_empty() {
                self.push_packed(row, ids);
                return Some(());
            }
            rest = after.strip_prefix(b",")?;
        }
    }

    /// Puts what one key and its value say into the row.
    #[inline(always)]
    fn piece(&mut self, text: &[u8], row: &mut Packed) -> Option<Fact> {
        let outline = Outline::of(text)?;
        let hash = outline.hash(text, &self.shortcut.hasher);
        let Piece { fact, slot, only, .. } = match self.shortcut.pieces.find(hash, |piece| piece.is(&outline, text)) {
            Some(known) => known,
            None => self.learn(outline, text)?,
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
    fn learn(&mut self, outline: Outline, text: &[u8]) -> Option<&Piece> {
        let document = ["{", str::from_utf8(text).ok()?, "}"].concat();
        // A piece that closed the map itself would hide the rest of the line in a comment.
        let node = json::parse(&document).ok()?.filter(|node| node.span.range().len() == document.len())?;
        let [entry] = node.entries().ok()? else { return None };
        let (fact, stated) =
            (Fact::parse(&entry.key)?, Stated::read_one(entry).ok().filter(|stated| !stated.is_empty())?);
        let only = self.pack(&stated.into_request());
        let (Shortcut { pieces, hasher, .. }, piece) =
            (&mut self.shortcut, Piece { outline, text: text.into(), fact, slot: fact.slot(), only });
        let hash = |piece: &Piece| piece.outline.hash(&piece.text, hasher);
        Some(pieces.insert_unique(hash(&piece), piece, hash).into_mut())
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
    const VALUES: [&str; 25] = [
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
        r#""a"}//"#,
        r#""a,b""#,
        r#""a"b""#,
        r#""0123456789012345678901234567890123456789a""#,
        r#""0123456789012345678901234567890123456789b""#,
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_line_that_the_shortcut_takes_is_read_as_the_reader_reads_it(
            entries in prop::collection::vec((prop::sample::select(&KEYS[..]), prop::sample::select(&VALUES[..])), 0..5),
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
