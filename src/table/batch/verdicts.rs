//! Deciding a batch's rows.

use super::{Batch, Index, NONE, Packed, Place};
use crate::engine::{Edit, Mode, Policy, Verdict};

impl Batch {
    /// Decides every row. A scenario's own mode wins over `as_if`.
    pub fn judge(&self, policy: &Policy, as_if: Option<Mode>) -> Verdicts {
        self.verdicts(|at, row, pool| pool.place(&policy.judge(self.facts(at), row.mode.or(as_if))))
    }

    /// The same, but quicker for knowing the verdicts from before an edit.
    pub fn judge_after(&self, edit: &Edit, before: &Verdicts) -> Verdicts {
        self.warm();
        before.warm();
        // For each earlier verdict: the place of the one that its rows have now, if they stay together.
        let mut heirs = vec![NONE; before.distinct.len()];
        self.verdicts(|at, row, pool| {
            let (reach, heir) = (edit.reach(self.facts(at)), &mut heirs[usize::from(before.places[at])]);
            let is_spared = reach == 0 && row.mode.is_none();
            if is_spared && *heir != NONE {
                return *heir;
            }
            let place = pool.place(&edit.judge(self.facts(at), row.mode, &before[at], reach));
            if is_spared && edit.keeps_together(&before[at]) {
                *heir = place;
            }
            place
        })
    }

    #[inline(always)]
    fn verdicts(&self, mut place: impl FnMut(usize, &Packed, &mut Pool) -> u16) -> Verdicts {
        let mut pool = Pool { distinct: Vec::new(), index: Index::with_capacity(self.len() / 2) };
        let place = |(at, row): (usize, &Packed)| match row.place {
            Place::Invalid(_) => pool.place(&Verdict::INVALID),
            _ => place(at, row, &mut pool),
        };
        let places = self.rows.iter().enumerate().map(place).collect();
        Verdicts { distinct: pool.distinct.as_slice().into(), places }
    }
}

struct Pool {
    distinct: Vec<Verdict>,
    index: Index,
}

impl Pool {
    #[inline]
    fn place(&mut self, verdict: &Verdict) -> u16 {
        self.index.intern(&mut self.distinct, Some(verdict))
    }
}

/// The verdicts on a batch's rows. Few differ, so each is stored once.
#[derive(Debug)]
pub struct Verdicts {
    distinct: Box<[Verdict]>,
    places: Box<[u16]>,
}

impl Verdicts {
    /// As [`Batch::warm`].
    pub fn warm(&self) {
        std::hint::black_box(self.distinct.iter().fold(0, |sum, verdict| sum ^ verdict.status as u8));
    }

    /// Each verdict, and how many rows have it.
    pub fn counted(&self) -> impl Iterator<Item = (&Verdict, usize)> {
        let mut counts = vec![0; self.distinct.len()];
        self.places.iter().for_each(|place| counts[usize::from(*place)] += 1);
        self.distinct.iter().zip(counts)
    }
}

impl std::ops::Index<usize> for Verdicts {
    type Output = Verdict;

    #[inline]
    fn index(&self, at: usize) -> &Verdict {
        &self.distinct[usize::from(self.places[at])]
    }
}
