//! A batch of rows, decided.

use std::sync::{Arc, OnceLock};

use super::batch::Verdicts;
use super::{Batch, Counts, Lens, Row, Rows, Sheet};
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

#[derive(Debug)]
pub struct Summary {
    pub counts: Counts,
    /// What each row says to [`Row::needs_a_look`].
    pub needs_a_look: Box<[bool]>,
}

/// A row that stands for so many with the same kinds of verdict and the same result.
struct Sample<'t> {
    row: Row<'t>,
    likeness: (u32, Option<bool>),
    count: usize,
    needs_a_look: bool,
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

    /// These `rows` are its own.
    pub fn sum_up(&self, rows: Rows) -> Summary {
        // A sample that loses its slot is only taken again.
        let (mut samples, mut slots) = (Vec::<Sample>::new(), [u16::MAX; 1 << 11]);
        let (mut needs_a_look, is_log) = (vec![false; rows.len()], self.sheet.is_log());
        let kinds = self.now.row_kinds().iter().zip(self.before.row_kinds());
        for ((row, (&now, &before)), looks) in rows.zip(kinds).zip(&mut needs_a_look) {
            let likeness = (u32::from(now) << 16 | u32::from(before), if is_log { None } else { row.passed() });
            let slot = &mut slots[(likeness.0.wrapping_mul(0x9E37_79B1) >> 21) as usize];
            let sample = match samples.get_mut(usize::from(*slot)).filter(|sample| sample.likeness == likeness) {
                Some(sample) => sample,
                None => {
                    *slot = samples.len() as u16;
                    samples.push_mut(Sample { row, likeness, count: 0, needs_a_look: row.needs_a_look() })
                }
            };
            (sample.count, *looks) = (sample.count + 1, sample.needs_a_look);
        }
        let mut counts = Counts::default();
        samples.iter().for_each(|sample| counts.add(&sample.row, sample.count));
        Summary { counts, needs_a_look: needs_a_look.into() }
    }
}
