//! Knowing the rows of a review's group by its id.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Row;
use crate::engine::{Key, Signature, Status, Word};

/// How many other groups are remembered, so that each is signed about once.
const OTHERS: usize = 1 << 16;

/// Working out a row's id is slow, so its key is compared instead wherever that tells.
#[derive(Debug)]
pub struct GroupId {
    id: String,
    /// Once one of its rows has been found.
    key: OnceLock<Key>,
    /// Until then, some keys that are not its own.
    others: OnceLock<Box<[AtomicU64]>>,
}

impl GroupId {
    pub fn new(id: String) -> Self {
        let key = if id == Signature::default().id() { Key::default().into() } else { OnceLock::new() };
        Self { id, key, others: OnceLock::new() }
    }

    /// Saves it a search for its first row, if this is its id.
    pub fn learn(&self, id: &str, key: Key) {
        if self.id == id {
            self.key.get_or_init(|| key);
        }
    }

    pub fn has(&self, row: &Row) -> bool {
        if row.answer().status == Status::Invalid {
            return self.id == Status::Invalid.text();
        }
        let key = row.failures().key;
        if self.key.get().is_none() && self.id.len() == Signature::DIGITS {
            let others = self.others.get_or_init(|| (0..OTHERS).map(|_| AtomicU64::new(0)).collect());
            // With one slot each, two large groups that shared it would be signed again and again.
            let slots = [0, 16, 32, 48].map(|shift| &others[(key.0 >> shift) as usize % OTHERS]);
            let holding = |value: u64| slots.into_iter().find(|slot| slot.load(Relaxed) == value);
            if key != Key::default() && holding(key.0).is_none() {
                match row.signature().id() == self.id {
                    true => _ = self.key.set(key),
                    false => holding(0).unwrap_or(slots[0]).store(key.0, Relaxed),
                }
            }
        }
        self.key.get() == Some(&key)
    }
}
