//! Ranges of numbers, searched for the first and the last that could hold a number.

use crate::engine::{Bound, Test, TestKind, Values};

/// Places that are out of order must be sorted for each request, which pays only if they are this many times fewer.
const WORTH_SORTING: usize = 8;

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
    /// In the order written or, as for narrow bands in no order, by where they start.
    places: Vec<u32>,
    pub is_as_written: bool,
    up_to: Vec<Span>,
    from: Vec<Span>,
}

impl Spans {
    /// Spans that share a place count as one.
    pub fn new(spans: Vec<(u32, Span)>) -> Self {
        let places = spans.chunk_by(|a, b| a.0 == b.0);
        let hull = |place: &[(u32, Span)]| place.iter().copied().reduce(|(at, a), (_, b)| (at, a.hull(b)));
        let mut own: Vec<_> = places.filter_map(hull).collect();
        let written = Self::of(&own, true);
        if own.is_sorted_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).is_le()) {
            return written;
        }
        own.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
        let sorted = Self::of(&own, false);
        let ends = own.iter().flat_map(|(_, span)| [span.0, span.1]).filter(|end| end.is_finite());
        let found = |spans: &Self| ends.clone().map(|end| spans.around(end).len()).sum::<usize>();
        if found(&sorted) * WORTH_SORTING < found(&written) { sorted } else { written }
    }

    fn of(spans: &[(u32, Span)], is_as_written: bool) -> Self {
        let (places, mut up_to): (_, Vec<_>) = spans.iter().copied().unzip();
        let mut from = up_to.clone();
        (1..up_to.len()).for_each(|at| up_to[at] = up_to[at].hull(up_to[at - 1]));
        (1..from.len()).rev().for_each(|at| from[at - 1] = from[at - 1].hull(from[at]));
        Self { places, is_as_written, up_to, from }
    }

    /// No other place's span holds the number. If the spans are tiers in order, all of these do.
    #[inline]
    pub fn around(&self, number: f64) -> &[u32] {
        let holds = |span: &Span| (span.0..=span.1).contains(&number);
        let start = self.up_to.partition_point(|span| !holds(span));
        &self.places[start..start + self.from[start..].partition_point(holds)]
    }
}
