//! The keys and values that a batch has met, by their text.

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::window::{WINDOW, Window};
use crate::engine::Fact;
use crate::table::batch::Packed;

#[derive(Default)]
pub struct Pieces {
    known: HashTable<(Window, Box<[u8]>, Piece)>,
    hasher: RandomState,
}

/// What one key and its value say.
pub struct Piece {
    pub fact: Fact,
    pub slot: Option<usize>,
    /// A row that has only that fact.
    pub(in crate::table::batch) only: Packed,
}

impl Pieces {
    /// The window is on the text, and cut to it.
    #[inline(always)]
    pub fn get(&self, window: Window, text: &[u8]) -> Option<&Piece> {
        self.known
            .find(
                window.hash(text, &self.hasher),
                #[inline(always)]
                |(known, whole, _)| {
                    known.is(&window) && whole.len() == text.len() && (text.len() <= WINDOW || **whole == *text)
                },
            )
            .map(|(.., piece)| piece)
    }

    pub fn add(&mut self, window: Window, text: &[u8], piece: Piece) -> &Piece {
        let hash = |(window, text, _): &(Window, Box<[u8]>, _)| window.hash(text, &self.hasher);
        let entry = (window, text.into(), piece);
        &self.known.insert_unique(hash(&entry), entry, hash).into_mut().2
    }
}
