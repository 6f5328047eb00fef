//! A workspace's rows, decided: expectations, changes against a baseline, filtering and sorting.
//!
//! Rows are parsed once into [`Batch`]es. A policy edit only decides them again.

mod batch;
mod block;
mod counts;
mod filter;
mod filters;
mod group_id;
mod load;
pub mod query;
mod row;
mod runs;
mod selection;
mod sheet;
mod summary;
mod tail;
mod wording;

use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use rayon::prelude::*;

pub use batch::MAX_ROWS;
use batch::{Batch, Verdicts};
use block::Block;
pub use counts::Counts;
pub use filter::Filter;
pub use filters::Filters;
pub use load::{Cached, Loader, Options, Snapshot};
pub use row::{Change, Row, RowId, Rows};
pub use runs::Runs;
pub use selection::{Selection, Sort};
pub use sheet::Sheet;

use crate::engine::{Answer, Code, Edit, Mode, Setting};
use crate::files::PolicyFile;

/// What rows are decided by.
#[derive(Clone, Debug)]
pub struct Lens {
    pub policy: Arc<PolicyFile>,
    /// The policy that changes are marked against.
    pub baseline: Arc<PolicyFile>,
    /// Treat DryRun as Enforce, in both policies.
    pub enforce: bool,
}

impl Lens {
    pub fn new(policy: Arc<PolicyFile>, enforce: bool) -> Self {
        Self { baseline: Arc::clone(&policy), policy, enforce }
    }

    pub fn as_if(&self) -> Option<Mode> {
        self.enforce.then_some(Mode::Enforce)
    }

    /// How an answer of the policy differs from one of the baseline.
    #[inline(always)]
    pub fn change(&self, before: Answer, now: Answer) -> Option<Change> {
        // A rule is known by its id, since an edit can move it.
        let same_rule = || before.code_text(&self.baseline.policy) == now.code_text(&self.policy.policy);
        Change::between(before.status, now.status, before.code == now.code && (now.code != Code::Rule || same_rule()))
    }

    /// The same as if enforced, unless that could make no difference.
    pub fn enforced(&self) -> Option<Self> {
        let hides_some = !self.enforce && (self.baseline.policy.has_dry_run() || self.policy.policy.has_dry_run());
        hides_some.then(|| Self { enforce: true, ..self.clone() })
    }
}

#[derive(Debug)]
pub struct Table {
    pub lens: Lens,
    blocks: Vec<Block>,
    decided: OnceLock<HashMap<Setting, usize>>,
}

impl Table {
    /// Decides every row, except those that `earlier` already decided by the same policy.
    pub fn new(lens: Lens, sheets: &[Arc<Sheet>], earlier: Option<&Self>) -> Self {
        let old = earlier.map(|table| &table.lens.policy).filter(|old| !Arc::ptr_eq(old, &lens.policy));
        let edit = old.map(|old| Edit::between(&old.policy, &lens.policy.policy));
        let blocks =
            earlier.iter().flat_map(|table| table.blocks.iter().map(|block| (&table.lens, block, edit.as_ref())));
        let known: HashMap<_, _> = blocks.map(|known| (Arc::as_ptr(&known.1.batch).addr(), known)).collect();
        let batches: Vec<_> =
            sheets.iter().flat_map(|sheet| sheet.batches.iter().map(move |batch| (sheet, batch))).collect();
        let blocks = map_in_parallel(&batches, |(sheet, batch)| {
            Block::new(&lens, sheet, batch, known.get(&Arc::as_ptr(batch).addr()).copied())
        });
        Self { lens: lens.clone(), blocks, decided: OnceLock::new() }
    }

    /// Decides one sheet on this thread, for a caller that is already one of many.
    pub fn alone(lens: Lens, sheet: Sheet) -> Self {
        let sheet = Arc::new(sheet);
        let blocks = sheet.batches.iter().map(|batch| Block::new(&lens, &sheet, batch, None)).collect();
        Self { lens, blocks, decided: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.batch.len()).sum()
    }

    pub fn row(&self, id: RowId) -> Row<'_> {
        Row::new(self, id)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        (0..self.blocks.len() as u32).flat_map(|block| self.rows_of(block))
    }

    /// Runs `work` on each block's rows, on all cores, and gives the results in order.
    pub fn map_blocks<'t, T: Send>(&'t self, work: impl Fn(Rows<'t>) -> T + Sync) -> Vec<T> {
        let blocks: Vec<_> = (0..self.blocks.len() as u32).collect();
        map_in_parallel(&blocks, |block| work(self.rows_of(*block)))
    }

    /// How many rows each setting decides. It is counted when first asked for.
    pub fn decided(&self) -> &HashMap<Setting, usize> {
        self.decided.get_or_init(|| self.count_decided())
    }

    fn count_decided(&self) -> HashMap<Setting, usize> {
        // Each share needs a count for every agent, so they are few and large.
        let share = self.blocks.len().div_ceil(rayon::current_num_threads()).max(32);
        let of =
            |blocks: &&[Block]| Verdicts::decided(blocks.iter().map(|block| &*block.now), &self.lens.policy.policy);
        let mut decided = HashMap::new();
        for (setting, rows) in map_in_parallel(&Vec::from_iter(self.blocks.chunks(share)), of).into_iter().flatten() {
            *decided.entry(setting).or_default() += rows;
        }
        decided
    }

    fn rows_of(&self, block: u32) -> Rows<'_> {
        self.row(RowId { block, at: 0 }).and_after()
    }
}

/// One item is not worth waking another thread for. Of many, any that are left go to whichever thread is free.
fn map_in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    if items.len() > 1 {
        items.par_iter().with_max_len(1).map(&work).collect()
    } else {
        items.iter().map(work).collect()
    }
}
