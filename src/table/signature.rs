//! What requests of one group have in common: every check that they would fail, and the names behind each.

use sha2::{Digest, Sha256};

use super::Row;
use crate::engine::{Cause, Seen, Status, Subject, Word};

// These bytes are never part of UTF-8, so no two lists of causes give the same signature.
const CODE: u8 = 0xFC;
const FACT: u8 = 0xFD;
const NUMBER: u8 = 0xFE;
const END: u8 = 0xFF;

/// Adds a cause to a signature. It is handed over piece by piece, since most signatures are only hashed.
#[inline(always)]
pub fn add(cause: Cause, mut take: impl FnMut(&[u8])) {
    match cause {
        Cause::Check(_, Some(rule)) => add_text(rule, take),
        Cause::Check(code, None) => take(&[CODE, code as u8]),
        Cause::Fact(subject, seen) => {
            match subject {
                Subject::Fact(fact) => take(&[FACT, *fact as u8]),
                Subject::Attribute(name) => add_text(name.as_str(), &mut take),
            }
            match seen {
                Seen::Missing => add_text("", take),
                Seen::Word(word) => add_text(word, take),
                Seen::Text(pattern) => add_text(pattern.map_or("*", |pattern| pattern.as_str()), take),
                Seen::Number(_, limit) => {
                    let (bound, limit) = limit.map_or((u8::MAX, 0.0), |(bound, limit)| (bound as u8, limit.as_f64()));
                    take(&[NUMBER, bound]);
                    take(&limit.to_le_bytes());
                }
            }
        }
    }
}

#[inline(always)]
pub fn add_text(text: &str, mut take: impl FnMut(&[u8])) {
    take(text.as_bytes());
    take(&[END]);
}

/// A short name for a group, the same in every run.
pub fn id(signature: &[u8]) -> String {
    match signature {
        [] => Status::Allowed.text().into(),
        _ => Sha256::digest(signature)[..6]
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 15])
            .filter_map(|digit| char::from_digit(digit.into(), 16))
            .collect(),
    }
}

/// The id of the group that a row is in.
pub fn id_of(row: &Row) -> String {
    let (mut signature, verdict) = (Vec::new(), &row.verdict());
    match verdict.status {
        Status::Allowed | Status::Invalid => return verdict.status.text().into(),
        _ => row.policy().causes(row.facts(), row.enforced(), Some(verdict), |cause| {
            add(cause, |piece| signature.extend_from_slice(piece));
        }),
    };
    id(&signature)
}
