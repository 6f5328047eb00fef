//! One fact of a request, set to another value.

use crate::engine::{
    Action, Approval, ApprovalStatus, Attribute, Case, Classification, Fact, Mode, Need, Policy, Request, Subject,
    Trust, Word,
};
use crate::text::brief;

#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    pub subject: Subject,
    /// A level is its rank, and an approval is whether it is valid. `None` leaves the fact out.
    pub value: Option<Attribute>,
}

impl Variation {
    /// The request with these variations. An approval is made last, to fit the others.
    pub fn apply<'a>(variations: impl IntoIterator<Item = &'a Self>, request: &Request, policy: &Policy) -> Request {
        let (mut request, mut approved) = (request.clone(), false);
        for Self { subject, value } in variations {
            let number = if let Some(Attribute::Number(number)) = value { Some(number.as_f64()) } else { None };
            let rank = number.map(|rank| rank as usize);
            match (subject, value) {
                (Subject::Attribute(name), _) => request.set_attribute(name, value.clone()),
                (Subject::Fact(Fact::Trust), _) => request.trust = rank.and_then(|rank| Trust::ALL.get(rank).copied()),
                (Subject::Fact(Fact::Classification), _) => {
                    request.classification = rank.and_then(|rank| Classification::ALL.get(rank).copied())
                }
                (Subject::Fact(Fact::Tokens), _) => request.tokens = number.map(|tokens| tokens as u64),
                (Subject::Fact(Fact::Seconds), _) => request.seconds = number,
                (Subject::Fact(Fact::Approval), Some(Attribute::Flag(true))) => approved = true,
                (Subject::Fact(Fact::Approval), _) => request.extras.approval = None,
                (Subject::Fact(fact), Some(Attribute::Text(name))) => request.set_name(*fact, Some(name.clone())),
                (Subject::Fact(fact), _) => request.copy_fact(*fact, &Request::default()),
            }
        }
        if approved {
            approve(&mut request, policy);
        }
        request
    }

    /// The value alone.
    pub fn label(&self) -> String {
        match (&self.subject, &self.value) {
            (Subject::Fact(Fact::Approval), Some(Attribute::Flag(true))) => "valid".into(),
            (_, None) => "left out".into(),
            (subject, Some(Attribute::Number(number))) => subject.show(*number),
            (_, Some(value)) => brief(&value.to_string()).into(),
        }
    }
}

/// Gives the request an active approval for its own effect and environment, and for the rules that ask for one.
fn approve(request: &mut Request, policy: &Policy) {
    let [environment_id, effect] = [Fact::Environment, Fact::Effect].map(|fact| request.name(fact).cloned());
    let mut approval = Approval { status: ApprovalStatus::Active, environment_id, effect, rules: Vec::new(), id: None };
    request.extras.approval = Some(Box::new(approval.clone()));
    let case = Case::new(policy, request.facts());
    let asking = policy.rules.iter().filter(|rule| rule.then == Action::RequireApproval && rule.mode != Mode::Disabled);
    approval.rules = asking.filter(|rule| !Need::Spared(rule).holds(&case)).map(|rule| rule.id.clone()).collect();
    request.extras.approval = Some(Box::new(approval));
}
