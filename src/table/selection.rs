//! The rows that pass a filter, in a chosen order, and counts over all rows.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::block::Summary;
use super::{Counts, Filter, Row, RowId, Table, map_in_parallel};
use crate::engine::{Setting, words};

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
            Sort::Name => self.sort(rows, |row| {
                let name = row.name();
                // Most comparisons end at these first bytes, without following a pointer.
                let start: [u8; 8] =
                    std::array::from_fn(|at| name.as_bytes().get(at).map_or(0, u8::to_ascii_lowercase));
                (u64::from_be_bytes(start), name)
            }),
        }
        all
    }

    fn sort<'t, K: Ord + Send>(&'t self, rows: &mut [RowId], key: impl Fn(Row<'t>) -> K + Sync) {
        rows.par_sort_by_cached_key(|id| key(self.row(*id)));
    }
}
