//! Telling which of a million hashes stand alone, in a fraction of the room of a table of them all.

use rayon::prelude::*;

/// Each thread fills a sieve of its own, so more would spend their time merging.
const MOST_THREADS: usize = 4;

pub struct Sieve {
    /// A bit for each slot that a hash falls in, and one for each that two or more do.
    words: Vec<[u64; 2]>,
}

impl Sieve {
    /// `count` is about how many `hashes` the `runs` have in all.
    pub fn new<'r, Run: Sync, Hashes: Iterator<Item = u64>>(
        count: usize,
        runs: &'r [Run],
        hashes: impl Fn(&'r Run) -> Hashes + Sync,
    ) -> Self {
        let empty = || Self { words: vec![[0; 2]; count.div_ceil(8).next_power_of_two()] };
        let fill = |runs: &'r [Run]| {
            let mut sieve = empty();
            runs.iter().flat_map(&hashes).for_each(|hash| {
                let (word, bit) = sieve.slot(hash);
                lay_over(&mut sieve.words[word], [bit, 0]);
            });
            sieve
        };
        let merge = |mut sieve: Self, other: Self| {
            sieve.words.iter_mut().zip(other.words).for_each(|(word, more)| lay_over(word, more));
            sieve
        };
        let share = runs.len().div_ceil(rayon::current_num_threads().min(MOST_THREADS));
        runs.par_chunks(share.max(1)).map(fill).reduce_with(merge).unwrap_or_else(empty)
    }

    #[inline]
    fn slot(&self, hash: u64) -> (usize, u64) {
        ((hash / 64) as usize & (self.words.len() - 1), 1 << (hash % 64))
    }

    /// False only if the hash stood once. With eight slots for each, it is true of one in nine of those too.
    #[inline]
    pub fn may_repeat(&self, hash: u64) -> bool {
        let (word, bit) = self.slot(hash);
        self.words[word][1] & bit != 0
    }
}

#[inline]
fn lay_over([taken, shared]: &mut [u64; 2], [more, more_shared]: [u64; 2]) {
    *shared |= more_shared | *taken & more;
    *taken |= more;
}
