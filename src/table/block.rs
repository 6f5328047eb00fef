//! A batch of rows, decided.

use std::sync::{Arc, OnceLock};

use super::batch::Verdicts;
use super::summary::Summary;
use super::{Batch, Lens, Sheet};
use crate::engine::Edit;
use crate::files::PolicyFile;

#[derive(Debug)]
pub struct Block {
    pub sheet: Arc<Sheet>,
    pub batch: Arc<Batch>,
    /// The verdicts under the policy, and under the baseline.
    pub now: Arc<Verdicts>,
    pub before: Arc<Verdicts>,
    /// Worked out when first asked for, and kept for as long as both sets of verdicts are.
    pub summary: Arc<OnceLock<Summary>>,
}

impl Block {
    /// Reuses what it can of the same batch's block in an `earlier` table, which comes with the edit since then.
    pub fn new(
        lens: &Lens,
        sheet: &Arc<Sheet>,
        batch: &Arc<Batch>,
        earlier: Option<(&Lens, &Self, Option<&Edit>)>,
    ) -> Self {
        let verdicts = |file: &Arc<PolicyFile>| {
            let mut known = earlier
                .iter()
                .flat_map(|(then, block, _)| [(&then.policy, &block.now), (&then.baseline, &block.before)]);
            let found = match (known.find(|(known, _)| Arc::ptr_eq(known, file)), earlier) {
                (Some((_, verdicts)), Some((then, ..))) if then.enforce == lens.enforce => return Arc::clone(verdicts),
                (Some((_, verdicts)), _) => Arc::clone(&verdicts.found),
                (None, Some((_, block, Some(edit)))) if Arc::ptr_eq(&lens.policy, file) => match &block.now.found {
                    found if edit.reaches_none() => Arc::clone(found),
                    found => Arc::new(batch.examine_after(edit, found)),
                },
                _ => Arc::new(batch.examine(&file.policy)),
            };
            Arc::new(Verdicts::new(found, &file.policy, lens.as_if()))
        };
        let now = verdicts(&lens.policy);
        let before =
            if Arc::ptr_eq(&lens.policy, &lens.baseline) { Arc::clone(&now) } else { verdicts(&lens.baseline) };
        let same = earlier.filter(|(_, block, _)| Arc::ptr_eq(&block.now, &now) && Arc::ptr_eq(&block.before, &before));
        let summary = same.map_or_default(|(_, block, _)| Arc::clone(&block.summary));
        Self { sheet: Arc::clone(sheet), batch: Arc::clone(batch), now, before, summary }
    }
}
