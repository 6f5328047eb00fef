//! Counting a block's rows, without reading most of them.

use super::{Block, Counts, Row, Rows};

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

impl Summary {
    /// The `rows` are those of the block.
    pub fn of(block: &Block, rows: Rows) -> Self {
        // A sample that loses its slot is only taken again.
        let (mut samples, mut slots) = (Vec::<Sample>::new(), [u16::MAX; 1 << 11]);
        let (mut needs_a_look, is_log) = (vec![false; rows.len()], block.sheet.is_log());
        let kinds = block.now.row_kinds().iter().zip(block.before.row_kinds());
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
        Self { counts, needs_a_look: needs_a_look.into() }
    }
}
