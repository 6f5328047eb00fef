//! The keys and values that a batch has met, by their text.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::engine::Fact;
use crate::table::batch::Packed;

#[derive(Default)]
pub struct Pieces {
    known: HashTable<(Outline, Box<[u8]>, Piece)>,
    hasher: RandomState,
}

/// What one key and its value say.
pub struct Piece {
    pub fact: Fact,
    pub slot: Option<usize>,
    /// A row that has only that fact.
    pub(in crate::table::batch) only: Packed,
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

impl Pieces {
    #[inline(always)]
    pub fn get(&self, text: &[u8]) -> Option<&Piece> {
        let outline = Outline::of(text)?;
        let is_it = |(known, whole, _): &(Outline, Box<[u8]>, _)| {
            let differs = known.0.iter().zip(outline.0).fold(0, |differs, (own, other)| differs | (own ^ other));
            differs == 0 && Outline::rest(text).is_none_or(|_| **whole == *text)
        };
        self.known.find(outline.hash(text, &self.hasher), is_it).map(|(.., piece)| piece)
    }

    pub fn add(&mut self, text: &[u8], piece: Piece) -> Option<&Piece> {
        let hash = |(outline, text, _): &(Outline, Box<[u8]>, _)| outline.hash(text, &self.hasher);
        let entry = (Outline::of(text)?, text.into(), piece);
        Some(&self.known.insert_unique(hash(&entry), entry, hash).into_mut().2)
    }
}
