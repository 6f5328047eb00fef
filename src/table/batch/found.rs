//! What a policy's stages hold against a batch's rows. Few rows differ but for an agent, so each kind is stored once.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::rule_keys::RuleKeys;
use super::{Batch, Index, NONE, Place};
use crate::engine::{Alike, Edit, Fact, Key, Mode, Objections, Policy, RequestList};

#[derive(Debug)]
pub struct Found {
    pub(super) kinds: Box<[Kind]>,
    /// For each row. Most passes read only its kind, so that stands apart.
    pub(super) kind_of: Vec<u16>,
    pub(super) rows: Vec<Own>,
    rule_keys: RuleKeys,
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

impl Kind {
    #[inline]
    pub fn is_cut_short(&self) -> bool {
        self.objections.and_then(|objections| objections.fired).is_some_and(|fired| fired.is_cut_short)
    }
}

impl Hash for Kind {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.objections.iter().for_each(|objections| objections.hash(state));
    }
}

/// What a row does not share with its kind.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Own {
    /// It means nothing unless an agent's profile objects.
    pub agent: u32,
    /// That of its gates' failures.
    key: Key,
}

impl Batch {
    /// Puts every row to the stages.
    pub fn examine(&self, policy: &Policy) -> Found {
        let (mut pool, target) = (Pool::default(), self.targets(policy));
        let mut rule_keys = RuleKeys::default();
        let examine = |at: usize| match (self.labels[at].place, self.mode(at)) {
            (Place::Invalid(_), mode) => (pool.intern(Kind { objections: None, mode }), Own::default()),
            (_, mode) => {
                let (mut objections, key, of_rules) = policy.objections(self.facts(at), target(at), mode);
                rule_keys.set(at, self.len(), of_rules);
                let own = Own { agent: objections.take_agent(), key };
                (pool.intern(Kind { objections: Some(objections), mode }), own)
            }
        };
        let (kind_of, rows) = (0..self.len()).map(examine).unzip();
        Found { kinds: pool.kinds.into(), kind_of, rows, rule_keys, late: OnceLock::new() }
    }

    /// The same, but quicker for knowing what was found before an edit.
    pub fn examine_after(&self, edit: &Edit, before: &Found) -> Found {
        self.warm();
        let (mut pool, target) = (Pool::default(), self.targets(edit.new));
        let (mut kind_of, mut rows, mut rule_keys) =
            (before.kind_of.clone(), before.rows.clone(), before.rule_keys.clone());
        let mut heirs = Vec::from_iter(before.kinds.iter().map(|kind| Heirs::of(kind, edit)));
        for (at, ((kind, row), reach)) in kind_of.iter_mut().zip(&mut rows).zip(edit.reaches(self)).enumerate() {
            let Heirs { carried, reach: own_reach, spared, latest } = &mut heirs[usize::from(*kind)];
            let (reach, mode) = (reach | *own_reach, carried.mode);
            row.agent = edit.moved_agent(row.agent);
            let Some(mut now) = carried.objections.filter(|_| reach != 0) else {
                *kind = *spared.get_or_insert_with(|| pool.intern(*carried));
                continue;
            };
            if let Some(key) = edit.renew_gates(&mut now, (self.facts(at), target(at), mode), reach) {
                *row = Own { agent: now.take_agent(), key };
            }
            if let Some(key) = edit.renew_rules(&mut now, self.facts(at), mode, reach) {
                rule_keys.set(at, self.len(), key);
            }
            *latest = pool.place(Kind { objections: Some(now), mode }, *latest);
            *kind = *latest;
        }
        Found { kinds: pool.kinds.into(), kind_of, rows, rule_keys, late: OnceLock::new() }
    }

    /// The place of each row's target's profile. Among many profiles, looking one up is mostly a wait for memory.
    fn targets(&self, policy: &Policy) -> impl Fn(usize) -> Option<u32> {
        self.map_names(Fact::Target.slot().unwrap_or_default(), |name| policy.agents.keys().position(name?))
    }
}

/// What becomes of the rows of one kind after an edit.
struct Heirs {
    carried: Kind,
    /// The stages that the edit reaches for them all.
    reach: u16,
    /// The kind of those that it does not reach.
    spared: Option<u16>,
    /// The kind of the last that it did, and so probably of the next.
    latest: u16,
}

impl Heirs {
    fn of(kind: &Kind, edit: &Edit) -> Self {
        Self {
            carried: Kind { objections: kind.objections.map(|found| edit.carry(found)), ..*kind },
            reach: kind.objections.as_ref().map_or(0, |found| edit.reach_of(found)),
            spared: None,
            latest: NONE,
        }
    }
}

#[derive(Default)]
struct Pool {
    kinds: Vec<Kind>,
    index: Index,
}

impl Pool {
    /// Trying the `likely` kind is quicker than looking one up.
    #[inline(always)]
    fn place(&mut self, kind: Kind, likely: u16) -> u16 {
        if self.kinds.get(usize::from(likely)) == Some(&kind) { likely } else { self.intern(kind) }
    }

    #[inline(never)]
    fn intern(&mut self, kind: Kind) -> u16 {
        self.index.intern(&mut self.kinds, Some(&kind))
    }
}

impl Found {
    /// That of a row's failures, unless its rules were cut short.
    #[inline(always)]
    pub(super) fn key(&self, at: usize) -> Key {
        self.rows[at].key.beside(self.rule_keys.get(at))
    }

    /// Those of all the rows. This is what `policy` found in `batch`.
    #[inline]
    pub(super) fn late_keys(&self, batch: &Batch, policy: &Policy) -> &[Key] {
        self.late.get_or_init(|| {
            let mut alike = Alike::new(policy);
            let key = |at: usize| match self.kinds[usize::from(self.kind_of[at])].is_cut_short() {
                true => self.rows[at].key.beside(alike.key(batch.facts(at))),
                false => self.key(at),
            };
            (0..self.rows.len()).map(key).collect()
        })
    }
}
