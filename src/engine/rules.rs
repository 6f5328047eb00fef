//! A policy's own rules, indexed so that a request is put only to those that could fire on it.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::OnceLock;

use hashbrown::HashMap;

use super::alike::Classes;
use super::shortlist::Shortlist;
use super::{Condition, Facts, Mode, Name, Status, Subject, Test, Truth, words};
use crate::text::one_line;

/// A restriction that fires unless its `when` is no or its `unless` is yes.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The code of the decisions it makes.
    pub id: Name,
    /// The requests it is about.
    pub when: Option<Condition>,
    /// The requests it spares.
    pub unless: Option<Condition>,
    /// What it does.
    pub then: Action,
    /// The author's words for why.
    pub reason: Option<String>,
    /// Whether it is enforced.
    pub mode: Mode,
}

words! {
    /// What a rule does when it fires.
    pub enum Action {
        /// Block the request.
        Block = "block",
        /// Ask for an approval that lists the rule.
        RequireApproval = "require_approval",
    }
}

/// The rules in the order written.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    all: Vec<Rule>,
    shortlist: Shortlist,
    /// For each, worked out when first asked for.
    digests: Vec<OnceLock<Digest>>,
    classes: OnceLock<Classes>,
    /// Of the [`Rule::statuses`] of those that are on.
    gravest: Option<[Status; 2]>,
}

/// What the causes and the reason need of a rule each time that it fires.
#[derive(Clone, Debug)]
pub(super) struct Digest {
    /// Each subject that it tests, once and in the order written, with its tests.
    pub tested: Vec<(Subject, Vec<Test>)>,
    /// Its author's words, as the start of a reason.
    pub lead: String,
}

impl Digest {
    fn of(rule: &Rule) -> Self {
        let (mut tested, mut places) = (Vec::new(), HashMap::new());
        for test in rule.tests() {
            let at = *places.entry(&test.subject).or_insert_with(|| {
                tested.push((test.subject.clone(), Vec::new()));
                tested.len() - 1
            });
            tested[at].1.push(test.clone());
        }
        let lead = |reason| format!("{}: ", one_line(reason).trim_end_matches('.'));
        Self { tested, lead: rule.reason.as_deref().map_or_default(lead) }
    }
}

impl Rule {
    /// The status that it calls for in its own mode, and if enforced.
    #[inline(always)]
    pub(super) fn statuses(&self) -> [Status; 2] {
        [Status::of(self.then, self.mode), Status::of(self.then, Mode::Enforce)]
    }

    /// Those of its `when`, and then those of its `unless`.
    pub(crate) fn tests(&self) -> impl Iterator<Item = &Test> {
        self.when.iter().chain(&self.unless).flat_map(Condition::tests)
    }

    /// The clauses of its `when`. No `when` is one clause with no tests.
    pub(crate) fn clauses(&self) -> &[Vec<Test>] {
        const ALWAYS: &[Vec<Test>] = &[Vec::new()];
        self.when.as_ref().map_or(ALWAYS, Condition::clauses)
    }
}

impl Rules {
    /// Indexes the rules by what their `when` asks for.
    pub fn new(all: Vec<Rule>) -> Self {
        let on = (0..).zip(&all).filter(|(_, rule)| rule.mode != Mode::Disabled);
        let clauses = on.clone().flat_map(|(at, rule)| rule.clauses().iter().map(move |it| (at, &it[..])));
        Self {
            gravest: on.map(|(_, rule)| rule.statuses()).reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]),
            classes: OnceLock::new(),
            shortlist: Shortlist::new(clauses.collect()),
            digests: vec![OnceLock::new(); all.len()],
            all,
        }
    }

    /// Just the rules at some places.
    pub(crate) fn only(&self, places: &BTreeSet<u32>) -> Self {
        Self::new(places.iter().map(|at| self.all[*at as usize].clone()).collect())
    }

    /// The gravest statuses that one can give, but for one that is being changed. `None` if all are Disabled.
    #[inline]
    pub(super) fn gravest(&self) -> Option<[Status; 2]> {
        self.gravest
    }

    /// Visits in order the rules that could fire on a request whose gaps have been filled, until `visit` returns true,
    /// and says whether it did. One that is being changed is visited even so.
    #[inline(always)]
    pub(super) fn shortlisted<'a>(&'a self, facts: &Facts, mut visit: impl FnMut(u32, &'a Rule) -> bool) -> bool {
        self.shortlist.any(Truth::Unknown, facts, |at| visit(at, &self.all[at as usize]))
    }

    #[inline]
    pub(super) fn digest(&self, at: u32) -> &Digest {
        self.digests[at as usize].get_or_init(|| Digest::of(&self.all[at as usize]))
    }

    pub(super) fn classes(&self) -> &Classes {
        self.classes.get_or_init(|| Classes::of(self))
    }

    /// A rule that is on, to change or, the second time, to change back. One can be changed at a time.
    pub(crate) fn edit(&mut self, at: u32) -> &mut Rule {
        self.shortlist.toggle(at);
        self.digests[at as usize].take();
        self.classes.take();
        &mut self.all[at as usize]
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.all == other.all
    }
}

impl Deref for Rules {
    type Target = [Rule];

    fn deref(&self) -> &[Rule] {
        &self.all
    }
}
