//! What the requests of one group have in common: every check that they fail, and the names behind each.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use sha2::{Digest, Sha256};

use super::{Cause, Facts, Mode, Name, Policy, Seen, Status, Subject, Verdict, Word};

// These bytes are never part of UTF-8, so no two lists of causes give the same signature.
const CODE: u8 = 0xFC;
const FACT: u8 = 0xFD;
const NUMBER: u8 = 0xFE;
const END: u8 = 0xFF;

/// Takes causes in, piece by piece.
pub(crate) trait Sign {
    fn mark(&mut self, mark: [u8; 2]);
    fn bits(&mut self, bits: u64);
    fn text(&mut self, text: &str);

    /// The same as its text.
    fn name(&mut self, name: &Name) {
        self.text(name.as_str());
    }

    #[inline(always)]
    fn add(&mut self, cause: Cause) {
        match cause {
            Cause::Check(_, Some(rule)) => self.name(rule),
            Cause::Check(code, None) => self.mark([CODE, code as u8]),
            Cause::Fact(subject, seen) => {
                match subject {
                    Subject::Fact(fact) => self.mark([FACT, *fact as u8]),
                    Subject::Attribute(name) => self.name(name),
                }
                match seen {
                    Seen::Missing => self.text(""),
                    Seen::Word(word) => self.text(word),
                    Seen::Name(name) | Seen::Text(Some(name)) => self.name(name),
                    Seen::Text(None) => self.text("*"),
                    Seen::Number(_, limit) => {
                        self.mark([NUMBER, limit.map_or(u8::MAX, |(bound, _)| bound as u8)]);
                        self.bits(limit.map_or(0.0, |(_, limit)| limit.as_f64()).to_bits());
                    }
                }
            }
        }
    }
}

/// The causes in full.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Signature(Vec<u8>);

impl Policy {
    /// That of a request's failures. Knowing its verdict makes that quicker.
    pub(crate) fn signature(&self, facts: Facts, as_if: Option<Mode>, known: Option<&Verdict>) -> Signature {
        let mut signature = Signature::default();
        self.causes(facts, as_if, known, |cause| signature.add(cause));
        signature
    }
}

impl Signature {
    /// The length of the id of any but the empty one.
    pub const DIGITS: usize = 12;

    /// A short name for it, the same in every run.
    pub fn id(&self) -> String {
        if self.0.is_empty() {
            return Status::Allowed.text().into();
        }
        let hash = Sha256::digest(&self.0);
        let digits = hash[..Self::DIGITS / 2].iter().flat_map(|byte| [byte >> 4, byte & 15]);
        digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
    }
}

impl Sign for Signature {
    fn mark(&mut self, mark: [u8; 2]) {
        self.0.extend(mark);
    }

    fn bits(&mut self, bits: u64) {
        self.0.extend(bits.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(END);
    }
}

/// Stands for a signature within one process. It is made from the hashes that names carry, so it reads no name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// A million of them may be held at once, each beside a `u16`.
#[repr(Rust, packed(2))]
pub(crate) struct Key(pub u64);

impl Key {
    /// The key of the same, told apart by one more thing.
    #[inline(always)]
    pub fn and(self, more: u64) -> Self {
        Self(FixedState::default().hash_one((self.0, more)))
    }

    /// The key of two parts that were signed apart. An empty part alters nothing.
    #[inline(always)]
    pub fn beside(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Sign for Key {
    #[inline(always)]
    fn mark(&mut self, mark: [u8; 2]) {
        self.bits(u16::from_le_bytes(mark).into());
    }

    #[inline(always)]
    fn bits(&mut self, bits: u64) {
        *self = self.and(bits);
    }

    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.bits(Name::hash_of(text));
    }

    #[inline(always)]
    fn name(&mut self, name: &Name) {
        self.bits(name.hashed());
    }
}
