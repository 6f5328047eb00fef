//! Storing each value of a batch once.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::NONE;

/// Finds the values of a pool again.
#[derive(Default)]
pub struct Index {
    places: HashTable<u16>,
    hasher: RandomState,
}

impl Index {
    /// The value's place in the pool, which it is added to if it is new.
    #[inline]
    pub fn intern<T: Hash + Eq + Clone>(&mut self, pool: &mut Vec<T>, value: Option<&T>) -> u16 {
        let Some(value) = value else { return NONE };
        let hash = self.hasher.hash_one(value);
        if let Some(place) = self.places.find(hash, |place| pool[usize::from(*place)] == *value) {
            return *place;
        }
        pool.push(value.clone());
        let place = pool.len() as u16 - 1;
        self.places.insert_unique(hash, place, |place| self.hasher.hash_one(&pool[usize::from(*place)]));
        place
    }
}
