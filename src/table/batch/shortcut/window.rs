//! The bytes of a line from where a piece starts. They are cut, hashed and compared by the same few steps whatever its
//! length, which leaves the processor no branch to guess.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use wide::u8x16;

/// Nearly every piece is shorter.
pub const WINDOW: usize = 48;

#[derive(Clone, Copy)]
pub struct Window([u8x16; WINDOW / 16]);

impl Window {
    #[inline(always)]
    pub fn on(text: &[u8]) -> Option<Self> {
        let parts = text.first_chunk::<WINDOW>()?.as_chunks().0;
        Some(Self(std::array::from_fn(|at| u8x16::from_array(parts[at]))))
    }

    /// The place of its first comma or brace.
    #[inline(always)]
    pub fn first_mark(self) -> Option<usize> {
        let marks = |part: &u8x16| {
            let is = |mark| part.simd_eq(u8x16::splat(mark));
            u64::from((is(b',') | is(b'{') | is(b'}')).to_bitmask())
        };
        let bits = self.0.iter().rfold(0, |bits, part| bits << 16 | marks(part));
        bits.lowest_one().map(|at| at as usize)
    }

    /// With all but so many bytes blanked.
    #[inline(always)]
    pub fn cut(self, length: usize) -> Option<Self> {
        const EDGE: [[u8; WINDOW]; 2] = [[0; _], [0xFF; _]];
        let blank = Self::on(&EDGE.as_flattened()[WINDOW.saturating_sub(length)..])?;
        Some(Self(std::array::from_fn(|at| self.0[at] | blank.0[at])))
    }

    /// The hash of the text that it was cut to.
    #[inline(always)]
    pub fn hash(&self, text: &[u8], hasher: &RandomState) -> u64 {
        let mut hasher = hasher.build_hasher();
        self.0.iter().for_each(|part| hasher.write_u128(u128::from_le_bytes(part.to_array())));
        text.get(WINDOW..).into_iter().for_each(|rest| hasher.write(rest));
        hasher.finish()
    }

    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(u8x16::splat(0xFF), |same, (own, other)| same & own.simd_eq(other)).all()
    }
}
