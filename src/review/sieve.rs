//! Telling which of a million hashes stand alone, in a fraction of the room of a table of them all.

pub struct Sieve {
    /// A bit for each slot that two or more hashes fall in.
    shared: Vec<u64>,
}

impl Sieve {
    /// `count` is about how many hashes there are.
    pub fn new(count: usize, hashes: impl Iterator<Item = u64>) -> Self {
        let words = count.div_ceil(8).next_power_of_two();
        let (mut sieve, mut taken) = (Self { shared: vec![0; words] }, vec![0; words]);
        hashes.for_each(|hash| {
            let (word, bit) = sieve.slot(hash);
            sieve.shared[word] |= taken[word] & bit;
            taken[word] |= bit;
        });
        sieve
    }

    #[inline]
    fn slot(&self, hash: u64) -> (usize, u64) {
        ((hash / 64) as usize & (self.shared.len() - 1), 1 << (hash % 64))
    }

    /// False only if the hash stood once. With eight slots for each, it is true of one in nine of those too.
    #[inline]
    pub fn may_repeat(&self, hash: u64) -> bool {
        let (word, bit) = self.slot(hash);
        self.shared[word] & bit != 0
    }
}
