//! Every approval that a request can carry.

use hashbrown::HashMap;

use super::circuit::{Bit, Choice, Circuit};
use crate::engine::{Approval, ApprovalStatus, Fact, Name, Request, Word};

/// What an approval says of one fact, beside the request's own value. Class 0 says nothing.
const SAME: usize = 1;
const DIFFERENT: usize = 2;

const SCOPE: [Fact; 2] = [Fact::Environment, Fact::Effect];

pub struct Approvals {
    /// None, or one of the statuses.
    status: Choice,
    scope: [Choice; 2],
    /// The approvals that list each rule.
    rules: HashMap<Name, Bit>,
}

impl Approvals {
    pub fn new(circuit: &Circuit, rules: Vec<Name>) -> Self {
        Self {
            status: Choice::new(circuit, ApprovalStatus::ALL.len() + 1),
            scope: SCOPE.map(|_| Choice::new(circuit, 3)),
            rules: rules.into_iter().map(|id| (id, circuit.input())).collect(),
        }
    }

    pub fn given(&self) -> Bit {
        !self.status.is(0)
    }

    pub fn has(&self, status: ApprovalStatus) -> Bit {
        self.status.is(status.index() + 1)
    }

    /// `given` says where the request states a fact.
    pub fn in_scope(&self, circuit: &Circuit, given: impl Fn(Fact) -> Bit) -> Bit {
        let same = self.scope.iter().map(|choice| choice.is(SAME));
        circuit.all(same.chain(SCOPE.map(given)).chain([self.given()]))
    }

    pub fn answers(&self, circuit: &Circuit, rule: &Name) -> Bit {
        let lists = self.rules.get(rule).copied().unwrap_or(Bit::NO);
        let agrees = self.scope.iter().map(|choice| !choice.is(DIFFERENT));
        circuit.all(agrees.chain([self.has(ApprovalStatus::Active), lists]))
    }

    /// The approval in the last answer, whose other facts are in `request`.
    pub fn chosen(&self, circuit: &Circuit, request: &Request) -> Option<Approval> {
        let status = ApprovalStatus::ALL[self.status.chosen(circuit).checked_sub(1)?];
        let [environment_id, effect] =
            [0, 1].map(|at| match (self.scope[at].chosen(circuit), request.name(SCOPE[at])) {
                (SAME, own) => own.cloned(),
                (DIFFERENT, own) => Some(Name::new(&format!("not-{}", own.map_or("this", Name::as_str)))),
                _ => None,
            });
        let mut rules: Vec<_> =
            self.rules.iter().filter(|(_, lists)| circuit.value(**lists)).map(|(id, _)| id.clone()).collect();
        rules.sort_by_key(|id| self.rules.get(id));
        Some(Approval { status, environment_id, effect, rules, id: None })
    }
}
