//! A quick way through the flat requests that most logs are made of, bare or in records.
//!
//! A log says `"caller":"agent/planner"` again and again. The request reader reads each such piece of text once for a
//! batch, and after that it is looked up. A line that holds anything unusual is left, whole, to the reader.

mod endings;
mod pieces;
mod window;

use jiff::fmt::temporal::DateTimeParser;

use self::endings::Endings;
use self::pieces::{Piece, Pieces};
use self::window::{WINDOW, Window};
use super::{NONE, Packed, Packer, Place};
use crate::engine::{Fact, Word};
use crate::files::read::request::Stated;
use crate::files::syntax::json;

/// After this many lines in a row that it could not take, the log is of another shape.
const PATIENCE: usize = 8;
/// A longer line holds a payload, and is not worth copying.
const LONGEST: usize = 16 << 10;

static TIMES: DateTimeParser = DateTimeParser::new();

#[derive(Default)]
pub struct Shortcut {
    pieces: Pieces,
    endings: Endings,
    misses: usize,
    /// The line, and enough spaces for a window on its end.
    padded: Vec<u8>,
}

/// Splits off the first key and value. A wrong cut, as at a comma in a name, gives a piece that cannot be read.
#[inline(always)]
fn first_piece(text: &[u8], window: Window) -> Option<(&[u8], &[u8])> {
    text.split_at_checked(match window.first_mark().or_else(|| memchr::memchr3(b',', b'{', b'}', text))? {
        brace if text[brace] == b'{' => brace + memchr::memchr(b'}', &text[brace..])? + 1,
        end => end,
    })
}

#[inline(always)]
fn past_space(text: &[u8]) -> &[u8] {
    text.trim_prefix(b" ")
}

/// The text between quotes, if it is not empty and needs no decoding.
#[inline]
fn plain_text(value: &[u8]) -> Option<&[u8]> {
    let text = past_space(value).strip_circumfix(b"\"", b"\"")?;
    let is_odd =
        text.iter().fold(text.is_empty(), |odd, byte| odd | (*byte < b' ') | (*byte == b'\\') | (*byte == b'"'));
    (!is_odd).then_some(text)
}

impl Packer {
    /// Adds the line as a row, if it is a flat request of plain facts. Returns whether it did.
    #[inline]
    pub fn take_shortcut(&mut self, number: u64, line: &[u8]) -> bool {
        if self.shortcut.misses >= PATIENCE || line.len() > LONGEST {
            return false;
        }
        let mut padded = std::mem::take(&mut self.shortcut.padded);
        padded.clear();
        padded.extend_from_slice(line.trim_ascii());
        padded.extend_from_slice(&[b' '; WINDOW]);
        let taken = self.flat(number, &padded).is_some();
        self.shortcut.padded = padded;
        self.shortcut.misses = if taken { 0 } else { self.shortcut.misses + 1 };
        taken
    }

    /// The line is padded.
    fn flat(&mut self, number: u64, line: &[u8]) -> Option<()> {
        let (mut row, mut time, mut ids, mut seen) = (Packed::EMPTY, None, [""; 2], 0u32);
        let in_record = line.strip_prefix(b"{\"request\":").map(past_space);
        let mut rest = in_record.unwrap_or(line).strip_prefix(b"{")?;
        loop {
            if let [b' ', more @ ..] = rest {
                // As a branch, this does not hold up the reading of the window.
                std::hint::cold_path();
                rest = more;
            }
            let window = Window::on(rest)?;
            let (piece, after) = first_piece(rest, window)?;
            // These four are different in every line.
            let fact = match rest.first_chunk::<4>()? {
                b"\"id\"" if let Some(value) = piece.strip_prefix(b"\"id\":") => {
                    ids[0] = str::from_utf8(plain_text(value)?).ok()?;
                    Fact::Id
                }
                b"\"tra" if let Some(value) = piece.strip_prefix(b"\"traceId\":") => {
                    ids[1] = str::from_utf8(plain_text(value)?).ok()?;
                    Fact::TraceId
                }
                b"\"tim" if let Some(value) = piece.strip_prefix(b"\"time\":") => {
                    time = Some(TIMES.parse_timestamp(plain_text(value)?).ok()?);
                    Fact::Time
                }
                b"\"tok"
                    if let Some(digits @ [b'1'..=b'9', ..]) = piece.strip_prefix(b"\"tokens\":").map(past_space) =>
                {
                    let more = |number: u64, digit: &u8| {
                        number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into())
                    };
                    (row.has_tokens, row.tokens) = (true, digits.iter().try_fold(0, more)?);
                    Fact::Tokens
                }
                _ => self.piece(window.cut(piece.len())?, piece, &mut row)?,
            };
            if seen & 1 << fact.index() != 0 {
                return None;
            }
            seen |= 1 << fact.index();
            rest = after.get(1..)?;
            match after[0] {
                b',' => {}
                b'}' => break,
                _ => return None,
            }
        }
        let rest = rest.get(..rest.len().checked_sub(WINDOW)?)?;
        let recorded = match in_record {
            None => rest.is_empty().then_some(NONE)?,
            Some(_) => self.recorded_in(rest)?,
        };
        self.push_packed(row, Place::line(number, recorded), time, ids);
        Some(())
    }

    /// Puts what one key and its value say into the row.
    #[inline(always)]
    fn piece(&mut self, window: Window, text: &[u8], row: &mut Packed) -> Option<Fact> {
        let Piece { fact, slot, only } = match self.shortcut.pieces.get(window, text) {
            Some(known) => known,
            None => self.learn(window, text)?,
        };
        if only.extras != NONE {
            // Two kinds of extras would have to be joined.
            row.extras = (row.extras == NONE).then_some(only.extras)?;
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
    fn learn(&mut self, window: Window, text: &[u8]) -> Option<&Piece> {
        let document = ["{", str::from_utf8(text).ok()?, "}"].concat();
        // A piece that closed the map itself would hide the rest of the line in a comment.
        let node = json::parse(&document).ok()?.filter(|node| node.span.range().len() == document.len())?;
        let [entry] = node.entries().ok()? else { return None };
        let (fact, stated) =
            (Fact::parse(&entry.key)?, Stated::read_one(entry).ok().filter(|stated| !stated.is_empty())?);
        let only = self.pack(&stated.into_request());
        Some(self.shortcut.pieces.add(window, text, Piece { fact, slot: fact.slot(), only }))
    }
}

#[cfg(test)]
mod tests;
