//! One decided row. Its words are built when they are asked for.

use std::borrow::Cow;
use std::ops::Range;

use jiff::Timestamp;

use super::batch::Origin;
use super::{Block, Lens, Sheet, Table};
use crate::engine::{
    Answer, Decision, Explanation, Fact, Facts, Failures, Mode, Name, Policy, Request, Signature, Status, Verdict,
};
use crate::files::Diagnostic;
use crate::files::read::expectation::Expectation;
use crate::files::read::record::Recorded;
use crate::files::read::scenario::Scenario;

/// A row's place in one table. Ids sort in file order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowId {
    pub block: u32,
    pub at: u32,
}

/// How a decision differs from the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    Admitted,
    Refused,
    /// Its status or code differs, but not whether it gets in.
    Otherwise,
}

impl Change {
    pub fn between(before: Status, now: Status, same_code: bool) -> Option<Self> {
        match (before.admitted(), now.admitted()) {
            (false, true) => Some(Self::Admitted),
            (true, false) => Some(Self::Refused),
            _ => (before != now || !same_code).then_some(Self::Otherwise),
        }
    }

    /// Its mark, and what the mark means.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Admitted => ("▲", "newly admitted"),
            Self::Refused => ("▼", "newly refused"),
            Self::Otherwise => ("~", "changed"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Row<'t> {
    pub id: RowId,
    lens: &'t Lens,
    block: &'t Block,
}

/// The rows that are left of one block.
#[derive(Clone)]
pub struct Rows<'t> {
    first: Row<'t>,
    places: Range<u32>,
}

impl<'t> Iterator for Rows<'t> {
    type Item = Row<'t>;

    #[inline]
    fn next(&mut self) -> Option<Row<'t>> {
        Some(Row { id: RowId { at: self.places.next()?, ..self.first.id }, ..self.first })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.places.size_hint()
    }
}

impl ExactSizeIterator for Rows<'_> {}

impl<'t> Rows<'t> {
    pub fn sheet(&self) -> &'t Sheet {
        self.first.sheet()
    }

    /// Readies the block for a pass that reads most rows' names.
    pub fn warmed(self) -> Self {
        self.first.warm_block();
        self
    }
}

impl<'t> Row<'t> {
    pub(super) fn new(table: &'t Table, id: RowId) -> Self {
        Self { id, lens: &table.lens, block: &table.blocks[id.block as usize] }
    }

    pub(super) fn and_after(self) -> Rows<'t> {
        Rows { first: self, places: self.id.at..self.block.batch.len() as u32 }
    }

    fn at(&self) -> usize {
        self.id.at as usize
    }

    fn origin(&self) -> Origin<'t> {
        self.block.batch.origin(self.at())
    }

    /// Readies its block for a pass over many of the rows.
    pub fn warm_block(&self) {
        self.block.batch.warm();
        self.block.now.warm();
    }

    pub fn lens(&self) -> &'t Lens {
        self.lens
    }

    pub fn policy(&self) -> &'t Policy {
        &self.lens.policy.policy
    }

    pub fn sheet(&self) -> &'t Sheet {
        &self.block.sheet
    }

    /// Its scenario and its row in the matrix, unless it is from a log.
    pub fn scenario(&self) -> Option<(&'t Scenario, usize)> {
        let suite = self.sheet().suite.as_ref()?;
        let Origin::Scenario { index, row } = self.origin() else { return None };
        Some((suite.scenarios.get(index)?, row))
    }

    /// What is wrong with a log's line that could not be read.
    pub fn problem(&self) -> Option<&'t Diagnostic> {
        if let Origin::Invalid(problem) = self.origin() { Some(problem) } else { None }
    }

    /// The decision that the log says was made at the time.
    pub fn recorded(&self) -> Option<&'t Recorded> {
        self.block.batch.recorded(self.at())
    }

    pub fn line(&self) -> u64 {
        match self.origin() {
            Origin::Line(line) => line,
            Origin::Invalid(problem) => problem.position.map_or(0, |(line, _)| line),
            Origin::Scenario { .. } => self.scenario().map_or(0, |(scenario, _)| scenario.line),
        }
    }

    pub fn name(&self) -> Cow<'t, str> {
        match (self.scenario(), self.ids()) {
            (Some((scenario, row)), _) => scenario.row_name(row),
            (None, [Some(id), _]) => id.into(),
            (None, _) => format!("line {}", self.line()).into(),
        }
    }

    /// The request's id and trace id.
    pub fn ids(&self) -> [Option<&'t str>; 2] {
        self.block.batch.ids(self.at())
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.block.batch.time(self.at())
    }

    /// Its time, in whole seconds.
    pub fn second(&self) -> Option<i64> {
        self.block.batch.second(self.at())
    }

    /// One fact as the request states it.
    #[inline]
    pub fn name_of(&self, fact: Fact) -> Option<&'t Name> {
        self.facts().name(fact)
    }

    /// The facts as the request states them.
    #[inline(always)]
    pub fn facts(&self) -> Facts<'t> {
        self.block.batch.facts(self.at())
    }

    pub fn request(&self) -> Request {
        let [id, trace_id] = self.ids().map(|id| id.map(Into::into));
        Request { id, trace_id, time: self.time(), ..self.facts().to_request() }
    }

    /// The mode that its scenario asks to be judged in.
    pub fn own_mode(&self) -> Option<Mode> {
        self.block.batch.mode(self.at())
    }

    /// The mode that it is judged in, if not the policy's.
    pub fn as_if(&self) -> Option<Mode> {
        self.own_mode().or(self.lens.as_if())
    }

    /// The mode that shows what enforcing would do to it.
    pub fn enforced(&self) -> Option<Mode> {
        self.own_mode().filter(|mode| *mode == Mode::Disabled).or(Some(Mode::Enforce))
    }

    #[inline(always)]
    pub fn verdict(&self) -> Verdict {
        self.block.now.get(self.at())
    }

    #[inline(always)]
    pub fn answer(&self) -> Answer {
        self.block.now.answer(self.at())
    }

    #[inline]
    pub fn code(&self) -> &'t str {
        self.answer().code_text(self.policy())
    }

    /// The verdict and code under the baseline.
    pub fn before(&self) -> (Verdict, &'t str) {
        let verdict = self.block.before.get(self.at());
        (verdict, verdict.code_text(&self.lens.baseline.policy))
    }

    #[inline(always)]
    pub fn failures(&self) -> Failures {
        self.block.now.failures(self.at(), &self.block.batch, self.policy())
    }

    /// Those under the baseline.
    #[inline(always)]
    pub fn failures_before(&self) -> Failures {
        self.block.before.failures(self.at(), &self.block.batch, &self.lens.baseline.policy)
    }

    /// That of its failures.
    pub fn signature(&self) -> Signature {
        self.policy().signature(self.facts(), self.enforced(), Some(&self.verdict()))
    }

    #[inline(always)]
    pub fn change(&self) -> Option<Change> {
        if std::sync::Arc::ptr_eq(&self.block.now, &self.block.before) {
            return None;
        }
        self.lens.change(self.block.before.answer(self.at()), self.answer())
    }

    /// Whether it failed, changed or could not be read.
    pub(super) fn needs_a_look(&self) -> bool {
        self.passed() == Some(false) || self.change().is_some() || self.answer().status == Status::Invalid
    }

    pub fn expectation(&self) -> Option<&'t Expectation> {
        self.scenario()?.0.expect.as_ref()
    }

    /// Whether its expectation holds, if it has one.
    #[inline(always)]
    pub fn passed(&self) -> Option<bool> {
        Some(self.expectation()?.is_met(&self.verdict(), self.policy()))
    }

    /// `None` if the request could not be read.
    pub fn explain(&self) -> Option<Explanation<'t>> {
        self.problem().is_none().then(|| self.policy().explain(self.facts(), self.as_if()))
    }

    pub fn reason(&self) -> String {
        let mut reason = String::with_capacity(128);
        self.write_reason(&mut reason);
        reason
    }

    pub(super) fn write_reason(&self, out: &mut String) {
        match self.problem() {
            Some(problem) => out.push_str(&problem.reason()),
            None => self.policy().write_reason(self.facts(), self.as_if(), &self.verdict(), out),
        }
    }

    pub fn decision(&self) -> Decision {
        match self.explain() {
            Some(explanation) => explanation.decision(self.ids()[0]),
            None => Decision::invalid(self.reason(), Some(self.line())),
        }
    }
}
