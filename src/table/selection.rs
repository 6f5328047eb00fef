//! The rows that pass a filter, in a chosen order, and counts over all rows.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::summary::Summary;
use super::{Counts, Filter, Row, RowId, Runs, Table, map_in_parallel};
use crate::engine::words;

/// Names that agree for longer than this stay in file order.
const SORTED_BYTES: usize = 200;

words! {
    pub enum Sort { File = "file", Problems = "problems first", Decision = "decision", Stage = "stage", Name = "name" }
}

#[derive(Debug, Default)]
pub struct Selection {
    /// `None` for all the rows in file order, which need no list.
    listed: Option<Vec<RowId>>,
    blocks: Runs,
    /// Of the whole table, whatever the filter.
    pub counts: Counts,
}

impl Selection {
    pub fn len(&self) -> usize {
        self.listed.as_ref().map_or(self.blocks.len(), Vec::len)
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<RowId> {
        if let Some(listed) = &self.listed {
            return listed.get(at).copied();
        }
        self.blocks.find(at).map(|(block, rows)| RowId { block: block as u32, at: (at - rows.start) as u32 })
    }

    /// The same rows, without the counts.
    pub fn in_file_order(&self) -> Self {
        let mut listed = self.listed.as_ref().filter(|listed| listed.len() < self.blocks.len()).cloned();
        listed.iter_mut().for_each(|listed| listed.par_sort_unstable());
        Self { listed, blocks: self.blocks.clone(), ..Self::default() }
    }

    pub fn position(&self, id: RowId) -> Option<usize> {
        match &self.listed {
            Some(listed) => listed.iter().position(|other| *other == id),
            None => self.blocks.iter().nth(id.block as usize)?.nth(id.at as usize),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = RowId> + Clone {
        let blocks = (0..).zip(self.blocks.iter()).filter(|_| self.listed.is_none());
        let all = blocks.flat_map(|(block, rows)| (0..rows.len() as u32).map(move |at| RowId { block, at }));
        all.chain(self.listed.iter().flatten().copied())
    }
}

impl Table {
    fn summary(&self, block: u32) -> &Summary {
        let own = &self.blocks[block as usize];
        own.summary.get_or_init(|| Summary::of(own, self.rows_of(block)))
    }

    /// See [`Row::needs_a_look`]. This reads no row.
    #[inline]
    pub fn needs_a_look(&self, id: RowId) -> bool {
        self.summary(id.block).needs_a_look[id.at as usize]
    }

    /// It reads no row of a block in which none has changed.
    #[inline]
    pub fn has_changed(&self, id: RowId) -> bool {
        self.summary(id.block).counts.has_changes() && self.row(id).change().is_some()
    }

    pub fn select(&self, filter: &Filter, sort: Sort) -> Selection {
        let blocks: Vec<_> = (0..self.blocks.len() as u32).collect();
        let mut all =
            Selection { blocks: self.blocks.iter().map(|block| block.batch.len()).collect(), ..Selection::default() };
        let parts = map_in_parallel(&blocks, |block| self.summary(*block));
        parts.iter().for_each(|part| all.counts.merge(&part.counts));
        if !filter.is_empty() || sort != Sort::File {
            let mut rows = self.matching(filter);
            self.sort(&mut rows, sort);
            all.listed = Some(rows);
        }
        all
    }

    fn matching(&self, filter: &Filter) -> Vec<RowId> {
        // A place in a batch takes a quarter of the room of a row's id.
        let places = self.map_blocks(|rows| {
            let answers = (0u16..).zip(filter.matches_each(rows.warmed()));
            Vec::from_iter(answers.filter_map(|(at, matches)| matches.then_some(at)))
        });
        let mut rows = Vec::with_capacity(places.iter().map(Vec::len).sum());
        for (places, block) in places.into_iter().zip(0..) {
            rows.extend(places.into_iter().map(|at| RowId { block, at: at.into() }));
        }
        rows
    }

    fn sort(&self, rows: &mut [RowId], sort: Sort) {
        match sort {
            Sort::File => {}
            Sort::Problems => self.sort_by(rows, |row| (row.passed() != Some(false), !self.needs_a_look(row.id))),
            Sort::Decision => self.sort_by(rows, |row| (Reverse(row.answer().status), row.answer().code)),
            Sort::Stage => self.sort_by(rows, |row| (row.answer().code.stage().is_none(), row.answer().code)),
            Sort::Name => {
                let mut keyed: Vec<_> = rows.iter().map(|id| (0, *id)).collect();
                self.sort_by_name(&mut keyed, 0);
                rows.iter_mut().zip(keyed).for_each(|(row, (_, id))| *row = id);
            }
        }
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

    fn sort_by<'t, K: Ord + Send>(&'t self, rows: &mut [RowId], key: impl Fn(Row<'t>) -> K + Sync) {
        rows.par_sort_by_cached_key(|id| key(self.row(*id)));
    }
}
