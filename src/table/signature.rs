//! What requests of one group have in common: every check that they would fail, and the names behind each.

use sha2::{Digest, Sha256};

use super::Row;
use crate::engine::{Cause, Facts, Mode, Policy, Seen, Status, Subject, Verdict, Word};

// These bytes are never part of UTF-8, so no two lists of causes give the same signature.
const CODE: u8 = 0xFC;
const FACT: u8 = 0xFD;
const NUMBER: u8 = 0xFE;
const END: u8 = 0xFF;

/// Reused from row to row.
#[derive(Default)]
pub struct Signature {
    /// Empty for a request that fails nothing.
    pub bytes: Vec<u8>,
    /// Whether a number had a part.
    pub has_numbers: bool,
}

impl Signature {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.has_numbers = false;
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(END);
    }

    // So that a row's facts are unpacked straight to where they are read.
    #[inline(always)]
    pub fn add(&mut self, policy: &Policy, facts: Facts, as_if: Option<Mode>, known: Option<&Verdict>) -> Verdict {
        policy.causes(
            facts,
            as_if,
            known,
            #[inline(always)]
            |cause| match cause {
                Cause::Check(_, Some(rule)) => self.push(rule),
                Cause::Check(code, None) => self.bytes.extend([CODE, code as u8]),
                Cause::Fact(subject, seen) => {
                    match subject {
                        Subject::Fact(fact) => self.bytes.extend([FACT, *fact as u8]),
                        Subject::Attribute(name) => self.push(name.as_str()),
                    }
                    match seen {
                        Seen::Missing => self.push(""),
                        Seen::Word(word) => self.push(word),
                        Seen::Text(pattern) => self.push(pattern.map_or("*", |pattern| pattern.as_str())),
                        Seen::Number(_, limit) => {
                            self.has_numbers = true;
                            let (bound, limit) =
                                limit.map_or((u8::MAX, 0.0), |(bound, limit)| (bound as u8, limit.as_f64()));
                            self.bytes.extend([NUMBER, bound]);
                            self.bytes.extend(limit.to_le_bytes());
                        }
                    }
                }
            },
        )
    }

    /// Becomes the row's signature, and gives its verdict as if enforced.
    #[inline]
    pub fn take(&mut self, row: &Row) -> Verdict {
        self.clear();
        match row.verdict().status {
            Status::Allowed | Status::Invalid => *row.verdict(),
            _ => self.add(row.policy(), row.facts(), row.enforced(), Some(row.verdict())),
        }
    }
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
    let mut signature = Signature::default();
    let status = signature.take(row).status;
    if status == Status::Invalid { status.text().into() } else { id(&signature.bytes) }
}
