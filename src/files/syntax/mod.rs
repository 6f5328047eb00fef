//! The tree that YAML and JSON parse into. Scalars keep their text, so `1.10` and `no` survive.

pub mod json;
mod mistake;
mod slips;
pub mod yaml;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub use mistake::{Mistake, Mistakes, Read};

/// The deepest that lists and maps may nest.
const MAX_DEPTH: usize = 64;

/// The largest policy or scenario file, also after aliases are expanded.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// A range of bytes in the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What a text parses into.
pub struct Parsed<'t> {
    /// Those that are not empty. JSON has one at most.
    pub documents: Vec<Node<'t>>,
    /// The anchored values that some YAML alias repeats.
    pub shared: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Node<'t> {
    pub data: Data<'t>,
    pub span: Span,
}

impl Node<'_> {
    pub fn empty_map() -> Self {
        Self { data: Data::Map([].into()), span: Span::default() }
    }

    pub fn owned(&self) -> Node<'static> {
        let own = |text: &str| Cow::Owned(text.to_owned());
        let data = match &self.data {
            Data::Null => Data::Null,
            Data::Bare(text) => Data::Bare(own(text)),
            Data::Quoted(text) => Data::Quoted(own(text)),
            Data::Joined(text) => Data::Joined(own(text)),
            Data::List(items) => Data::List(items.iter().map(Self::owned).collect()),
            Data::Map(entries) => Data::Map(
                entries
                    .iter()
                    .map(|entry| Entry { key: own(&entry.key), key_span: entry.key_span, value: entry.value.owned() })
                    .collect(),
            ),
        };
        Node { data, span: self.span }
    }
}

/// Lists and maps are shared, so an alias costs no copy.
#[derive(Clone, Debug)]
pub enum Data<'t> {
    Null,
    /// Written without quotes: a word, a number, true or false.
    Bare(Cow<'t, str>),
    Quoted(Cow<'t, str>),
    /// Written without quotes over several lines, which YAML has joined: right for prose, and a slip in a name.
    Joined(Cow<'t, str>),
    List(Arc<[Node<'t>]>),
    Map(Arc<[Entry<'t>]>),
}

#[derive(Clone, Debug)]
pub struct Entry<'t> {
    pub key: Cow<'t, str>,
    pub key_span: Span,
    pub value: Node<'t>,
}

fn too_deep(span: Span) -> Mistakes {
    Mistake::at(span, format!("nesting is deeper than the limit of {MAX_DEPTH} levels")).into()
}
