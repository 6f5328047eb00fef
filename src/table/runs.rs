//! Parts of different lengths, laid end to end.

use std::ops::Range;

/// The place after the last of each part.
#[derive(Clone, Debug, Default)]
pub struct Runs(Vec<usize>);

impl Runs {
    /// Of all the parts together.
    pub fn len(&self) -> usize {
        self.0.last().copied().unwrap_or(0)
    }

    /// The places of each part.
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        std::iter::once(&0).chain(&self.0).zip(&self.0).map(|(start, end)| *start..*end)
    }

    /// The number of the part that holds a place, and that part's places.
    pub fn find(&self, at: usize) -> Option<(usize, Range<usize>)> {
        let part = self.0.partition_point(|end| *end <= at);
        Some((part, part.checked_sub(1).map_or(0, |previous| self.0[previous])..*self.0.get(part)?))
    }
}

/// From the lengths of the parts.
impl FromIterator<usize> for Runs {
    fn from_iter<I: IntoIterator<Item = usize>>(lengths: I) -> Self {
        let end = |end: &mut usize, length| {
            *end += length;
            Some(*end)
        };
        Self(lengths.into_iter().scan(0, end).collect())
    }
}
