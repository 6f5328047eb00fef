//! The rows that pass a filter, in a chosen order, and counts over all rows.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::block::Summary;
use super::{Counts, Filter, Row, RowId, Table, map_in_parallel};
use crate::engine::{Setting, words};

/// Names that agree for longer than this stay in file order.
const SORTED_BYTES: usize = 200;

words! {
    pub enum Sort { File = "file", Problems = "problems first", Decision = "decision", Stage = "stage", Name = "name" }
}

#[derive(Debug, Default)]
pub struct Selection {
    pub rows: Vec<RowId>,
    /// Of the whole table, whatever the filter.
    pub counts: Counts,
    /// How many rows each setting decides.
    pub decided: HashMap<Setting, usize>,
}

impl Table {
    fn summary(&self, block: u32) -> &Summary {
        self.blocks[block as usize].summary.get_or_init(|| Summary::of(self.rows_of(block)))
    }

    /// Whether a row failed, changed or could not be read.
    #[inline]
    pub fn needs_a_look(&self, id: RowId) -> bool {
        self.summary(id.block).needs_a_look[id.at as usize]
    }

    pub fn select(&self, filter: &Filter, sort: Sort) -> Selection {
        let blocks: Vec<_> = (0..self.blocks.len() as u32).collect();
        // A place in a batch takes a quarter of the room of a row's id.
        let parts = map_in_parallel(&blocks, |block| {
            let places = self.rows_of(*block).filter(|row| filter.matches(row)).map(|row| row.id.at as u16);
            (self.summary(*block), places.collect::<Vec<_>>())
        });
        let room = parts.iter().map(|(_, places)| places.len()).sum();
        let mut all = Selection { rows: Vec::with_capacity(room), ..Selection::default() };
        for ((part, places), block) in parts.into_iter().zip(0..) {
            all.rows.extend(places.into_iter().map(|at| RowId { block, at: at.into() }));
            all.counts.merge(&part.counts);
            part.decided.iter().for_each(|(setting, rows)| *all.decided.entry(*setting).or_default() += rows);
        }
        let rows = &mut all.rows;
        match sort {
            Sort::File => {}
            Sort::Problems => self.sort(rows, |row| (row.passed() != Some(false), !self.needs_a_look(row.id))),
            Sort::Decision => self.sort(rows, |row| (Reverse(row.verdict().status), row.verdict().code)),
            Sort::Stage => self.sort(rows, |row| (row.verdict().stage().is_none(), row.verdict().code)),
            Sort::Name => {
                let mut keyed: Vec<_> = rows.iter().map(|id| (0, *id)).collect();
                self.sort_by_name(&mut keyed, 0);
                rows.iter_mut().zip(keyed).for_each(|(row, (_, id))| *row = id);
            }
        }
        all
    }

    /// Sorts by eight bytes of the names at a time, whatever their case, so that no comparison follows a pointer.
    fn sort_by_name(&self, rows: &mut [(u64, RowId)], from: usize) {
        rows.par_iter_mut().with_min_len(1024).for_each(|(key, id)| {
            let name = self.row(*id).name();
            *key = u64::from_be_bytes(std::array::from_fn(|at| {
                name.as_bytes().get(from + at).map_or(0, u8::to_ascii_lowercase)
            }));
        });
        rows.par_sort_unstable();
        let goes_on = |ties: &&mut [(u64, RowId)]| ties.len() > 1 && ties[0].0 as u8 != 0 && from < SORTED_BYTES;
        let ties: Vec<_> = rows.chunk_by_mut(|a, b| a.0 == b.0).filter(goes_on).collect();
        ties.into_par_iter().for_each(|ties| self.sort_by_name(ties, from + 8));
    }

    fn sort<'t, K: Ord + Send>(&'t self, rows: &mut [RowId], key: impl Fn(Row<'t>) -> K + Sync) {
        rows.par_sort_by_cached_key(|id| key(self.row(*id)));
    }
}
