//! The decision: a pure function of a [`Policy`] and a request's [`Facts`].
//!
//! [`Policy::judge`] gives a [`Verdict`] of a few bytes, and builds no text. [`Policy::explain`] runs
//! the same stages and keeps what it needs to put them into words.
//!
//! ```
//! use gatelab::engine::{Fact, Mode, Policy, Request, Stage, Status, Trust, TrustGate};
//!
//! let gate = TrustGate { mode: Some(Mode::Enforce), trust_levels: vec![Trust::Trusted], ..Default::default() };
//! let policy = Policy { trust: Some(gate), ..Default::default() };
//! let request = Request::default().with(Fact::Caller, "agent/intern");
//!
//! let verdict = policy.judge(request.facts(), None);
//! assert_eq!((verdict.status, verdict.stage()), (Status::Blocked, Some(Stage::Trust)));
//! assert_eq!(policy.decide(&request).reason, "trust is Unverified; needs Trusted");
//! ```

mod alike;
mod answer;
mod attributes;
mod case;
mod cause;
mod condition;
mod decision;
mod edit;
mod evaluator;
mod explain;
mod fact;
mod failures;
mod first;
mod marks;
mod name;
mod name_list;
mod need;
mod number;
mod number_list;
mod objections;
mod pattern;
pub(crate) mod pipeline;
mod policy;
mod profiles;
mod reason;
mod request;
mod rules;
mod setting;
mod shortlist;
mod signature;
mod stage;
mod verdict;
pub(crate) mod version;
mod word;

pub(crate) use alike::Alike;
pub(crate) use answer::Answer;
pub use attributes::{Attribute, Attributes};
pub(crate) use case::Case;
pub(crate) use cause::{Cause, Seen};
pub use condition::{Bound, Condition, Subject, Test, TestKind, Truth, Values};
pub use decision::{Decision, Status};
pub(crate) use edit::{Edit, RequestList};
pub use explain::{Explanation, Finding, Step};
pub use fact::{ApprovalStatus, Classification, Fact, Trust, Value};
pub(crate) use failures::Failures;
pub use name::Name;
pub use name_list::NameList;
pub(crate) use need::{Check, Need};
pub use number::Number;
pub use number_list::NumberList;
pub(crate) use objections::{Fired, Objections};
pub use pattern::Pattern;
pub use policy::{
    Agent, Agents, Assumptions, Boundary, Environment, EnvironmentGate, Mode, Policy, TargetLimits, TrustGate,
};
pub use profiles::Profiles;
pub(crate) use request::Names;
pub use request::{Approval, Extras, Facts, Request};
pub use rules::{Action, Rule, Rules};
pub use setting::{AgentKey, EnvironmentGateKey, EnvironmentKey, PolicyKey, RuleKey, Setting, Side, TrustKey};
pub(crate) use signature::{Key, Sign, Signature};
pub use stage::{Code, Gate, Outcome, Stage};
pub use verdict::Verdict;
pub use word::Word;
pub(crate) use word::{same_word, words};
