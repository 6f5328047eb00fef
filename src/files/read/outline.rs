//! Where the scenarios of a file stand in its text, so that one can be changed without parsing the rest.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::RandomState;

use crate::files::Source;
use crate::files::syntax::Span;

#[derive(Debug)]
pub struct Outline {
    /// A valid scenario file.
    pub source: Source,
    /// In the order written.
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub name: TextHash,
    pub span: Span,
    /// How many rows it counts as.
    pub weight: usize,
    pub opens_list: bool,
    /// A YAML alias may repeat some of it.
    pub is_shared: bool,
}

/// Stands for a text within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextHash(pub u64);

impl TextHash {
    pub fn of(text: &str) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(Default::default);
        Self(HASHER.hash_one(text))
    }
}

impl Outline {
    /// `shared` are the values that aliases repeat.
    pub(super) fn new(source: Source, mut items: Vec<Item>, shared: &[Span]) -> Self {
        for value in shared {
            let first = items.partition_point(|item| item.span.end < value.start);
            let touched = items[first..].iter_mut().take_while(|item| item.span.start <= value.end);
            touched.for_each(|item| item.is_shared = true);
        }
        Self { source, items }
    }

    pub fn is_of(&self, source: &Source) -> bool {
        self.source.path == source.path && self.source.text() == source.text()
    }
}
