//! Deciding a batch's rows.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::{Batch, Index, NONE, Place};
use crate::engine::{
    AgentKey, Alike, Answer, Edit, Fact, Failures, Key, MANY_RULES, Mode, Policy, RequestList, Setting, Stage, Status,
    Verdict, Word,
};

fn unread() -> (Verdict, Option<Failures>) {
    (Verdict::INVALID, Some(Failures { key: Key::default(), enforced: Verdict::INVALID.answer() }))
}

impl Batch {
    /// Decides every row. A scenario's own mode wins over `as_if`.
    pub fn judge(&self, policy: &Policy, as_if: Option<Mode>) -> Verdicts {
        let (mut pool, target) = (Pool::default(), self.targets(policy));
        let judge = |at: usize| match self.labels[at].place {
            Place::Invalid(_) => unread(),
            _ => policy.judge_and_sum_up(self.facts(at), target(at), self.mode(at).or(as_if), Stage::EVERY, MANY_RULES),
        };
        let rows = (0..self.len()).map(judge).map(|found| pool.place(found, NONE)).collect();
        Verdicts { kinds: pool.kinds.into(), rows, late: OnceLock::new() }
    }

    /// The same, but quicker for knowing the verdicts from before an edit.
    pub fn judge_after(&self, edit: &Edit, before: &Verdicts) -> Verdicts {
        self.warm();
        let (mut rows, mut pool, target) = (before.rows.clone(), Pool::default(), self.targets(edit.new));
        let mut heirs = vec![Heirs { spared: NONE, latest: NONE }; before.kinds.len()];
        for (at, (row, reach)) in rows.iter_mut().zip(edit.reaches(self)).enumerate() {
            let heirs = &mut heirs[usize::from(row.kind)];
            let is_spared = reach == 0 && !(self.has_modes && self.mode(at).is_some());
            if is_spared && heirs.spared != NONE {
                (row.kind, row.agent) = (heirs.spared, edit.moved(row.agent));
                continue;
            }
            let Kind { verdict: was, enforced } = &before.kinds[usize::from(row.kind)];
            let now = if was.status == Status::Invalid {
                unread()
            } else {
                edit.judge(self.facts(at), target(at), self.mode(at), (was, enforced.is_none()), reach)
            };
            *row = pool.place(now, heirs.latest);
            heirs.latest = row.kind;
            if is_spared && edit.keeps_together(was) {
                heirs.spared = row.kind;
            }
        }
        Verdicts { kinds: pool.kinds.into(), rows, late: OnceLock::new() }
    }

    /// The place of each row's target's profile. Among many profiles, looking one up is mostly a wait for memory.
    fn targets(&self, policy: &Policy) -> impl Fn(usize) -> Option<u32> {
        self.map_names(Fact::Target.slot().unwrap_or_default(), |name| policy.agents.keys().position(name?))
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
    kinds: Box<[Kind]>,
    rows: Box<[Pooled]>,
    /// Every row's failures, once some are asked for that were not summed up as it was decided.
    late: OnceLock<Box<[Failures]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Kind {
    verdict: Verdict,
    /// `None` if the failures were not summed up.
    enforced: Option<Answer>,
}

impl Hash for Kind {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.verdict, self.enforced.map_or(0, Answer::code_index)).hash(state);
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(2))]
struct Pooled {
    kind: u16,
    /// It means nothing unless an agent's profile decided.
    agent: u32,
    /// That of its failures.
    key: Key,
}

#[derive(Default)]
struct Pool {
    kinds: Vec<Kind>,
    index: Index,
}

impl Pool {
    /// Trying the `likely` kind is quicker than looking one up.
    #[inline(always)]
    fn place(&mut self, (mut verdict, failures): (Verdict, Option<Failures>), likely: u16) -> Pooled {
        let agent = verdict.agent_mut().map_or(0, std::mem::take);
        let kind = Kind { verdict, enforced: failures.map(|it| it.enforced) };
        let is_likely = self.kinds.get(usize::from(likely)) == Some(&kind);
        let kind = if is_likely { likely } else { self.index.intern(&mut self.kinds, Some(&kind)) };
        Pooled { kind, agent, key: failures.map_or_default(|it| it.key) }
    }
}

impl Verdicts {
    #[inline(always)]
    pub fn kind_of(&self, at: usize) -> u16 {
        self.rows[at].kind
    }

    #[inline(always)]
    fn kind(&self, at: usize) -> &Kind {
        &self.kinds[usize::from(self.kind_of(at))]
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Verdict {
        let mut verdict = self.kind(at).verdict;
        verdict.agent_mut().into_iter().for_each(|own| *own = self.rows[at].agent);
        verdict
    }

    #[inline(always)]
    pub fn answer(&self, at: usize) -> Answer {
        self.kind(at).verdict.answer()
    }

    /// These verdicts are of `policy` on `batch`.
    #[inline(always)]
    pub fn failures(&self, at: usize, batch: &Batch, policy: &Policy) -> Failures {
        self.summed_up(at).unwrap_or_else(|| self.late.get_or_init(|| self.sum_up_all(batch, policy))[at])
    }

    fn sum_up_all(&self, batch: &Batch, policy: &Policy) -> Box<[Failures]> {
        let mut alike = Alike::new(policy);
        let of = |at| self.summed_up(at).unwrap_or_else(|| alike.failures(batch.facts(at), &self.kind(at).verdict));
        (0..self.rows.len()).map(of).collect()
    }

    #[inline(always)]
    fn summed_up(&self, at: usize) -> Option<Failures> {
        Some(Failures { key: self.rows[at].key, enforced: self.kind(at).enforced? })
    }

    /// How many rows each setting decides in some batches. A setting may come up more than once.
    pub fn decided<'v>(all: impl Iterator<Item = &'v Self>, policy: &Policy) -> Vec<(Setting, usize)> {
        let (mut by_agent, mut decided) =
            (vec![[0; AgentKey::ALL.len()]; policy.agents.keys().entries().len()], Vec::new());
        for Self { kinds, rows, .. } in all {
            let mut by_kind = vec![0; kinds.len()];
            for &Pooled { kind, agent, .. } in rows {
                match kinds[usize::from(kind)].verdict.setting {
                    Some(Setting::Agent(_, key)) => by_agent[agent as usize][key.index()] += 1,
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
