//! Finding, among many clauses, the few that could hold for a request.
//!
//! Each clause is filed under one of its tests, and a request is put only to those which that test does not rule out.

mod index;
mod key;
mod spans;
#[cfg(test)]
mod tests;

use hashbrown::HashMap;

use self::index::Index;
use self::key::Key;
use super::{Facts, Name, Test, Truth};

/// More keys than this would cost more to look up than they save.
const KEYS: usize = 8;
/// So few clauses are quicker asked than looked up.
pub(super) const FEW: usize = 6;

/// Each with its place, in order. Several may share one, as those of a rule do.
type Clauses<'a> = Vec<(u32, &'a [Test])>;

#[derive(Clone, Debug, Default)]
pub(super) struct Shortlist {
    /// The places that are filed under nothing.
    always: Vec<u32>,
    indexes: Vec<Index>,
    by_attribute: HashMap<Name, Vec<u32>>,
    /// The place whose clauses are not those that were filed.
    edited: Option<u32>,
}

impl Shortlist {
    pub fn new(mut clauses: Clauses) -> Self {
        let mut keys = if clauses.len() > FEW { Key::ranked(&clauses) } else { Vec::new() };
        keys.truncate(KEYS);
        let mut shortlist = Self::default();
        for (rank, &key) in keys.iter().enumerate() {
            if clauses.len() <= FEW {
                break;
            }
            let taken: Clauses = clauses.extract_if(.., |(_, clause)| key.takes(clause)).collect();
            if key == Key::Attributes {
                let needed =
                    |(at, clause): (_, &[Test])| Some((at, clause.iter().find_map(Test::needed_attribute)?.clone()));
                for (at, name) in taken.into_iter().filter_map(needed) {
                    file(shortlist.by_attribute.entry(name).or_default(), at);
                }
            } else if !taken.is_empty() {
                shortlist.indexes.extend(Index::new(key, taken, &keys[rank + 1..]));
            }
        }
        Self { always: places(&clauses), ..shortlist }
    }

    /// Says that the clauses at a place are being changed or, the second time, changed back. In between, every request
    /// is put to them.
    pub fn toggle(&mut self, at: u32) {
        assert!(self.edited.is_none_or(|edited| edited == at), "two places are edited at once");
        self.edited = self.edited.xor(Some(at));
    }

    /// Visits in order the places with a clause that could be `floor` or better, until `visit` returns true, and
    /// says whether it did. An edited place is visited even so.
    #[inline(always)]
    pub fn any(&self, floor: Truth, facts: &Facts, mut visit: impl FnMut(u32) -> bool) -> bool {
        let (mut lists, mut count, mut strays) = ([&[][..]; KEYS + 2], 0, Vec::new());
        let mut add = |list| {
            lists[count] = list;
            count += usize::from(!lists[count].is_empty());
        };
        add(&self.always[..]);
        self.indexes.iter().for_each(|index| add(index.find(floor, facts, &mut strays)));
        if !(strays.is_empty() && self.by_attribute.is_empty() && self.edited.is_none()) {
            self.gather(facts, &mut strays);
            add(&strays);
        }
        // Mostly there is nothing to merge.
        if count < 2 && self.edited.is_none() {
            return lists[0].iter().any(|at| visit(*at));
        }
        let (lists, mut is_done) = (&mut lists[..count], false);
        while let Some(at) = lists.iter().filter_map(|list| list.first().copied()).min() {
            is_done |= visit(at);
            if is_done {
                // What is known of the others does not hold for it.
                lists.fill(&[]);
                lists[0] = if self.edited > Some(at) { self.edited.as_slice() } else { &[] };
            }
            lists.iter_mut().for_each(|list| *list = list.trim_prefix(&[at]));
        }
        is_done
    }

    /// Completes and sorts the places that stand in no one list.
    fn gather(&self, facts: &Facts, strays: &mut Vec<u32>) {
        let attributes = facts.extras.attributes.iter().take_while(|_| !self.by_attribute.is_empty());
        strays.extend(attributes.filter_map(|(name, _)| self.by_attribute.get(name)).flatten().chain(&self.edited));
        strays.sort();
        strays.dedup();
    }
}

fn file(places: &mut Vec<u32>, at: u32) {
    places.extend((places.last() != Some(&at)).then_some(at));
}

fn places(clauses: &Clauses) -> Vec<u32> {
    clauses.chunk_by(|a, b| a.0 == b.0).map(|place| place[0].0).collect()
}
