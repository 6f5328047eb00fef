//! Decides whether an AI agent's request is admitted.
//!
//! [`engine`] is the pure decision, and [`files`] reads policies and requests for it.
//!
//! ```
//! use gatelab::engine::{Fact, Request, Status};
//! use gatelab::files::{PolicyFile, Source};
//!
//! let text = "trustAdmission: {mode: Enforce, allowedPeers: [agent/ci-*]}";
//! let policy = PolicyFile::parse(Source::new("policy.yaml", text))?.policy;
//!
//! let decision = policy.decide(&Request::default().with(Fact::Caller, "agent/intern"));
//! assert_eq!(decision.status, Status::Blocked);
//! assert_eq!(decision.reason, "caller is agent/intern; the policy allows agent/ci-*");
//! # Ok::<(), gatelab::files::Diagnostics>(())
//! ```

#![warn(missing_docs)]

mod advice;
mod analysis;
#[cfg(test)]
mod any_input;
#[doc(hidden)]
pub mod cli;
pub mod engine;
pub mod files;
mod lesson;
mod report;
mod review;
mod server;
mod table;
mod text;
mod tui;
