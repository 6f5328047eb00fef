//! The verdicts on a batch's rows: what the modes make of each kind of objection.

use std::hint::black_box;
use std::sync::Arc;

use super::found::Kind;
use super::{Batch, Found};
use crate::engine::{AgentKey, Answer, Failures, Mode, Policy, Setting, Verdict, Word};

#[derive(Debug)]
pub struct Verdicts {
    pub found: Arc<Found>,
    kinds: Box<[Judged]>,
}

/// All that a pass over the rows needs of a kind.
#[derive(Debug)]
struct Judged {
    verdict: Verdict,
    enforced: Answer,
    is_cut_short: bool,
}

impl Verdicts {
    /// That is what `policy` found. A scenario's own mode wins over `as_if`.
    pub fn new(found: Arc<Found>, policy: &Policy, as_if: Option<Mode>) -> Self {
        let judge = |kind: &Kind| {
            let (verdict, enforced) = match &kind.objections {
                Some(objections) => (objections.verdict(policy, kind.mode.or(as_if)), objections.enforced(policy)),
                None => (Verdict::INVALID, Verdict::INVALID.answer()),
            };
            Judged { verdict, enforced, is_cut_short: kind.is_cut_short() }
        };
        Self { kinds: found.kinds.iter().map(judge).collect(), found }
    }

    /// Brings the kinds into the cache, as [`Batch::warm`] does names.
    pub fn warm(&self) {
        black_box(self.kinds.iter().fold(false, |any, kind| any | kind.is_cut_short));
    }

    /// Each row's. Rows of one kind have one verdict, but for its agent.
    pub fn row_kinds(&self) -> &[u16] {
        &self.found.kind_of
    }

    #[inline(always)]
    fn kind(&self, at: usize) -> &Judged {
        &self.kinds[usize::from(self.found.kind_of[at])]
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Verdict {
        let mut verdict = self.kind(at).verdict;
        if let Some(Setting::Agent(agent, _)) = &mut verdict.setting {
            *agent = self.found.rows[at].agent;
        }
        verdict
    }

    #[inline(always)]
    pub fn answer(&self, at: usize) -> Answer {
        self.kind(at).verdict.answer()
    }

    /// These verdicts are of `policy` on `batch`.
    #[inline(always)]
    pub fn failures(&self, at: usize, batch: &Batch, policy: &Policy) -> Failures {
        let Judged { enforced, is_cut_short, .. } = *self.kind(at);
        let key = if is_cut_short { self.found.late_keys(batch, policy)[at] } else { self.found.key(at) };
        Failures { key, enforced }
    }

    /// How many rows each setting decides in some batches. A setting may come up more than once.
    pub fn decided<'v>(all: impl Iterator<Item = &'v Self>, policy: &Policy) -> Vec<(Setting, usize)> {
        let (mut by_agent, mut decided) =
            (vec![[0; AgentKey::ALL.len()]; policy.agents.keys().entries().len()], Vec::new());
        for Self { kinds, found } in all {
            let mut by_kind = vec![0; kinds.len()];
            for (&kind, row) in found.kind_of.iter().zip(&found.rows) {
                match kinds[usize::from(kind)].verdict.setting {
                    Some(Setting::Agent(_, key)) => by_agent[row.agent as usize][key.index()] += 1,
                    _ => by_kind[usize::from(kind)] += 1,
                }
            }
            decided.extend(kinds.iter().zip(by_kind).filter_map(|(kind, rows)| Some((kind.verdict.setting?, rows))));
        }
        for (agent, rows) in (0..).zip(by_agent) {
            decided.extend(AgentKey::ALL.iter().map(|key| Setting::Agent(agent, *key)).zip(rows));
        }
        decided.retain(|(_, rows)| *rows > 0);
        decided
    }
}
