//! Lists of numbers.

use std::sync::Arc;

use super::Number;

/// Numbers in the order written, sorted for matching. Copies share them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NumberList {
    entries: Arc<[Number]>,
    sorted: Arc<[Number]>,
    /// An entry that matches nothing in this copy.
    dropped: Option<Number>,
}

impl NumberList {
    /// A number may stand more than once.
    pub fn new(entries: Vec<Number>) -> Self {
        let mut sorted = entries.clone();
        sorted.sort_unstable();
        Self { entries: entries.into(), sorted: sorted.into(), dropped: None }
    }

    /// Matches as if the list lacked one entry, which [`NumberList::entries`] still shows.
    pub(crate) fn without(&self, entry: Number) -> Self {
        let is_repeated = self.sorted.get(self.sorted.partition_point(|other| *other < entry) + 1) == Some(&entry);
        Self { dropped: (!is_repeated).then_some(entry), ..self.clone() }
    }

    /// The entries as written.
    pub fn entries(&self) -> &[Number] {
        &self.entries
    }

    /// The least and the most, unless it is empty.
    pub(super) fn ends(&self) -> Option<(Number, Number)> {
        Some((*self.sorted.first()?, *self.sorted.last()?))
    }

    /// Whether a number is in the list.
    #[inline]
    pub fn admits(&self, number: Number) -> bool {
        self.sorted.binary_search(&number).is_ok() && self.dropped != Some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_an_entry_leaves_its_twin() {
        let list = NumberList::new([7, 3, 7, 5].map(Number::from).into());
        let admitted = |list: NumberList| [3, 4, 5, 7].map(|number| list.admits(number.into()));
        assert_eq!(admitted(list.without(7.into())), [true, false, true, true]);
        assert_eq!(admitted(list.without(5.into())), [true, false, false, true]);
    }
}
