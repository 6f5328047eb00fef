//! Deciding a batch's rows.

use super::{Batch, Index, NONE, Place};
use crate::engine::{AgentKey, Edit, Mode, Policy, Setting, Status, Verdict, Word};

impl Batch {
    /// Decides every row. A scenario's own mode wins over `as_if`.
    pub fn judge(&self, policy: &Policy, as_if: Option<Mode>) -> Verdicts {
        let mut pool = Pool::default();
        let judge = |at: usize| match self.rows[at].place {
            Place::Invalid(_) => Verdict::INVALID,
            _ => policy.judge(self.facts(at), self.mode(at).or(as_if)),
        };
        let rows = (0..self.len()).map(judge).map(|verdict| pool.place(verdict, NONE)).collect();
        Verdicts { kinds: pool.kinds.into(), rows }
    }

    /// The same, but quicker for knowing the verdicts from before an edit.
    pub fn judge_after(&self, edit: &Edit, before: &Verdicts) -> Verdicts {
        self.warm();
        let (mut rows, mut pool) = (before.rows.clone(), Pool::default());
        let mut heirs = vec![Heirs { spared: NONE, latest: NONE }; before.kinds.len()];
        for (at, (row, reach)) in rows.iter_mut().zip(edit.reaches(self)).enumerate() {
            let heirs = &mut heirs[usize::from(row.kind)];
            let is_spared = reach == 0 && !(self.has_modes && self.mode(at).is_some());
            if is_spared && heirs.spared != NONE {
                *row = Pooled { kind: heirs.spared, agent: edit.moved(row.agent) };
                continue;
            }
            let was = before.get(at);
            let now = if was.status == Status::Invalid {
                was
            } else {
                edit.judge(self.facts(at), self.mode(at), &was, reach)
            };
            *row = pool.place(now, heirs.latest);
            heirs.latest = row.kind;
            if is_spared && edit.keeps_together(&was) {
                heirs.spared = row.kind;
            }
        }
        Verdicts { kinds: pool.kinds.into(), rows }
    }
}

/// The kinds of verdict that the rows of one kind have after an edit.
#[derive(Clone)]
struct Heirs {
    /// That of all the rows which the edit does not reach, if they stay together.
    spared: u16,
    /// That of the last row which was decided, and so probably of the next.
    latest: u16,
}

/// The verdicts on a batch's rows. But for the agent whose profile decided, few differ, so each kind is stored once.
#[derive(Debug)]
pub struct Verdicts {
    kinds: Box<[Verdict]>,
    rows: Box<[Pooled]>,
}

#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(2))]
struct Pooled {
    kind: u16,
    /// It means nothing unless an agent's profile decided.
    agent: u32,
}

#[derive(Default)]
struct Pool {
    kinds: Vec<Verdict>,
    index: Index,
}

impl Pool {
    /// Trying the `likely` kind is quicker than looking one up.
    #[inline(always)]
    fn place(&mut self, mut verdict: Verdict, likely: u16) -> Pooled {
        let agent = verdict.agent_mut().map_or(0, std::mem::take);
        let is_likely = self.kinds.get(usize::from(likely)) == Some(&verdict);
        Pooled { kind: if is_likely { likely } else { self.index.intern(&mut self.kinds, Some(&verdict)) }, agent }
    }
}

impl Verdicts {
    #[inline(always)]
    pub fn get(&self, at: usize) -> Verdict {
        let Pooled { kind, agent } = self.rows[at];
        let mut verdict = self.kinds[usize::from(kind)];
        verdict.agent_mut().into_iter().for_each(|own| *own = agent);
        verdict
    }

    /// How many rows each setting decides in some batches. A setting may come up more than once.
    pub fn decided<'v>(all: impl Iterator<Item = &'v Self>, policy: &Policy) -> Vec<(Setting, usize)> {
        let (mut by_agent, mut decided) =
            (vec![[0; AgentKey::ALL.len()]; policy.agents.keys().entries().len()], Vec::new());
        for Self { kinds, rows } in all {
            let mut by_kind = vec![0; kinds.len()];
            for &Pooled { kind, agent } in rows {
                match kinds[usize::from(kind)].setting {
                    Some(Setting::Agent(_, key)) => by_agent[agent as usize][key.index()] += 1,
                    _ => by_kind[usize::from(kind)] += 1,
                }
            }
            decided.extend(kinds.iter().zip(by_kind).filter_map(|(kind, rows)| Some((kind.setting?, rows))));
        }
        for (agent, rows) in (0..).zip(by_agent) {
            decided.extend(AgentKey::ALL.iter().map(|key| Setting::Agent(agent, *key)).zip(rows));
        }
        decided.retain(|(_, rows)| *rows > 0);
        decided
    }
}
