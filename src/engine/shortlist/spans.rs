//! Ranges of numbers in the order written, searched for the first and the last that could hold a number.

use std::ops::Range;

use crate::engine::{Bound, Number, Test, TestKind, Values};

/// The least and the most. They are rounded and both are included, so a span may hold a number too many.
#[derive(Clone, Copy, Debug)]
pub struct Span(f64, f64);

impl Span {
    /// The numbers outside which a test is no.
    pub fn of(test: &Test) -> Option<Self> {
        match &test.kind {
            TestKind::Compare(Bound::Above | Bound::AtLeast, limit) => Some(Self(limit.as_f64(), f64::INFINITY)),
            TestKind::Compare(_, limit) => Some(Self(f64::NEG_INFINITY, limit.as_f64())),
            TestKind::Is(Values::Numbers(all)) => all.ends().map(|(least, most)| Self(least.as_f64(), most.as_f64())),
            _ => None,
        }
    }

    pub fn overlap(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }
}

/// For each place, the hull of its spans and all before, and that of its spans and all after. Hulls only grow, so they
/// can be searched by halves.
#[derive(Clone, Debug)]
pub struct Spans {
    up_to: Vec<Span>,
    from: Vec<Span>,
}

impl Spans {
    /// Spans that share a place count as one.
    pub fn new(spans: Vec<(u32, Span)>) -> Self {
        let places = spans.chunk_by(|a, b| a.0 == b.0);
        let own: Vec<_> = places.filter_map(|place| place.iter().map(|(_, span)| *span).reduce(Span::hull)).collect();
        let (mut up_to, mut from) = (own.clone(), own);
        (1..up_to.len()).for_each(|at| up_to[at] = up_to[at].hull(up_to[at - 1]));
        (1..from.len()).rev().for_each(|at| from[at - 1] = from[at - 1].hull(from[at]));
        Self { up_to, from }
    }

    /// No span outside these holds the number. If the spans are tiers in order, all inside do.
    #[inline]
    pub fn around(&self, number: Number) -> Range<usize> {
        let holds = |span: &Span| (span.0..=span.1).contains(&number.as_f64());
        let start = self.up_to.partition_point(|span| !holds(span));
        start..start + self.from[start..].partition_point(holds)
    }
}
