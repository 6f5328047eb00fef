//! Finding the few of a million hashes that stand twice, in a fraction of the room of a table of them all.

use hashbrown::HashSet;

pub struct Sieve {
    /// A bit for each slot that two or more hashes fall in. With eight slots for each, one hash in nine shares its own.
    shared: Vec<u64>,
    repeated: HashSet<u32>,
}

impl Sieve {
    /// `count` is about how many hashes there are.
    pub fn new<H: Iterator<Item = u32>>(count: usize, hashes: impl Fn() -> H) -> Self {
        let mut taken = vec![0; count.div_ceil(8).next_power_of_two()];
        let mut sieve = Self { shared: taken.clone(), repeated: HashSet::new() };
        hashes().for_each(|hash| {
            let (word, bit) = sieve.slot(hash);
            sieve.shared[word] |= taken[word] & bit;
            taken[word] |= bit;
        });
        let mut seen = HashSet::with_capacity(sieve.shared.iter().map(|word| 2 * word.count_ones() as usize).sum());
        hashes().for_each(|hash| {
            if sieve.is_shared(hash) && !seen.insert(hash) {
                sieve.repeated.insert(hash);
            }
        });
        sieve
    }

    #[inline]
    fn slot(&self, hash: u32) -> (usize, u64) {
        ((hash as usize / 64) & (self.shared.len() - 1), 1 << (hash % 64))
    }

    #[inline]
    fn is_shared(&self, hash: u32) -> bool {
        let (word, bit) = self.slot(hash);
        self.shared[word] & bit != 0
    }

    #[inline]
    pub fn is_repeated(&self, hash: u32) -> bool {
        self.is_shared(hash) && self.repeated.contains(&hash)
    }
}
