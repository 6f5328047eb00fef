//! For each row of a batch, the key of the rules that it fires. Most edits alter none, so copies share them.

use std::sync::Arc;

use crate::engine::Key;

#[derive(Clone, Debug, Default)]
pub struct RuleKeys(Arc<Vec<Key>>);

impl RuleKeys {
    #[inline(always)]
    pub fn get(&self, at: usize) -> Key {
        self.0.get(at).copied().unwrap_or_default()
    }

    /// They take no room until one of so many `rows` has a key.
    #[inline(always)]
    pub fn set(&mut self, at: usize, rows: usize, key: Key) {
        if self.get(at) != key {
            let keys = Arc::make_mut(&mut self.0);
            keys.resize(rows, Key::default());
            keys[at] = key;
        }
    }
}
