//! What a policy's stages hold against a batch's rows. Few rows differ but for an agent, so each kind is stored once.

use std::cell::LazyCell;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::{Batch, Index, NONE, Place};
use crate::engine::{Alike, Edit, Fact, Key, Keys, Mode, Objections, Policy, RequestList, Stage};

#[derive(Debug)]
pub struct Found {
    pub(super) kinds: Box<[Kind]>,
    pub(super) rows: Box<[Pooled]>,
    /// Every row's key, once one is asked for whose rules were cut short.
    late: OnceLock<Box<[Key]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind {
    /// `None` if the request could not be read.
    pub objections: Option<Objections>,
    /// The mode that its scenario asks for.
    pub mode: Option<Mode>,
}

impl Hash for Kind {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.objections.iter().for_each(|objections| objections.hash(state));
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(Rust, packed(2))]
pub(super) struct Pooled {
    pub kind: u16,
    /// It means nothing unless an agent's profile objects.
    pub agent: u32,
    keys: Keys,
}

impl Batch {
    /// Puts every row to the stages.
    pub fn examine(&self, policy: &Policy) -> Found {
        let (mut pool, target) = (Pool::default(), self.targets(policy));
        let examine = |at: usize| match (self.labels[at].place, self.mode(at)) {
            (Place::Invalid(_), mode) => {
                Pooled { kind: pool.intern(Kind { objections: None, mode }), ..Pooled::default() }
            }
            (_, mode) => pool.place(policy.objections(self.facts(at), target(at), mode, Stage::EVERY), mode, NONE),
        };
        let rows = (0..self.len()).map(examine).collect();
        Found { kinds: pool.kinds.into(), rows, late: OnceLock::new() }
    }

    /// The same, but quicker for knowing what was found before an edit.
    pub fn examine_after(&self, edit: &Edit, before: &Found) -> Found {
        self.warm();
        let (mut pool, target) = (Pool::default(), LazyCell::new(|| self.targets(edit.new)));
        let mut heirs = vec![Heirs { spared: NONE, latest: NONE }; before.kinds.len()];
        let examine = |(at, (row, reach)): (usize, (&Pooled, u16))| {
            let (heirs, kind) = (&mut heirs[usize::from(row.kind)], &before.kinds[usize::from(row.kind)]);
            if let Some(was) = &kind.objections
                && let reach @ 1.. = reach | edit.reach_of(was)
            {
                let now = edit.objections(self.facts(at), target(at), kind.mode, (was, row.keys), reach);
                let now = pool.place(now, kind.mode, heirs.latest);
                heirs.latest = now.kind;
                return now;
            }
            if heirs.spared == NONE {
                heirs.spared = pool.intern(Kind { objections: kind.objections.map(|was| edit.carry(was)), ..*kind });
            }
            Pooled { kind: heirs.spared, agent: edit.moved_agent(row.agent), ..*row }
        };
        let rows = before.rows.iter().zip(edit.reaches(self)).enumerate().map(examine).collect();
        Found { kinds: pool.kinds.into(), rows, late: OnceLock::new() }
    }

    /// The place of each row's target's profile. Among many profiles, looking one up is mostly a wait for memory.
    fn targets(&self, policy: &Policy) -> impl Fn(usize) -> Option<u32> {
        self.map_names(Fact::Target.slot().unwrap_or_default(), |name| policy.agents.keys().position(name?))
    }
}

/// The kinds that the rows of one kind have after an edit.
#[derive(Clone)]
struct Heirs {
    /// That of all the rows which the edit does not reach.
    spared: u16,
    /// That of the last row which it did, and so probably of the next.
    latest: u16,
}

#[derive(Default)]
struct Pool {
    kinds: Vec<Kind>,
    index: Index,
}

impl Pool {
    /// Trying the `likely` kind is quicker than looking one up.
    #[inline(always)]
    fn place(&mut self, (mut objections, keys): (Objections, Keys), mode: Option<Mode>, likely: u16) -> Pooled {
        let agent = objections.agent_mut().map_or(0, std::mem::take);
        let kind = Kind { objections: Some(objections), mode };
        let is_likely = self.kinds.get(usize::from(likely)) == Some(&kind);
        Pooled { kind: if is_likely { likely } else { self.intern(kind) }, agent, keys }
    }

    #[inline]
    fn intern(&mut self, kind: Kind) -> u16 {
        self.index.intern(&mut self.kinds, Some(&kind))
    }
}

impl Found {
    /// That of a row's failures. This is what `policy` found in `batch`.
    #[inline(always)]
    pub(super) fn key(&self, at: usize, batch: &Batch, policy: &Policy) -> Key {
        let row = &self.rows[at];
        if self.is_cut_short(row) { self.late.get_or_init(|| self.keys(batch, policy))[at] } else { row.keys.whole() }
    }

    #[inline(always)]
    fn is_cut_short(&self, row: &Pooled) -> bool {
        self.kinds[usize::from(row.kind)].objections.as_ref().is_some_and(|objections| objections.is_cut_short)
    }

    fn keys(&self, batch: &Batch, policy: &Policy) -> Box<[Key]> {
        let mut alike = Alike::new(policy);
        let key = |(at, row): (usize, &Pooled)| {
            let of_rules = if self.is_cut_short(row) { alike.key(batch.facts(at)) } else { row.keys.of_rules };
            Keys { of_rules, ..row.keys }.whole()
        };
        self.rows.iter().enumerate().map(key).collect()
    }
}
