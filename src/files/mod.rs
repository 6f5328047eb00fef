//! From files to typed values, with the place of every mistake.
//!
//! YAML and JSON both parse into one tree of raw text with spans. One set of readers turns that tree into
//! policies, scenarios and requests, so spelling, duplicates and messages are the same in every input.

mod diagnostic;
pub(crate) mod edit;
pub(crate) mod emit;
pub(crate) mod log;
mod policy_file;
pub(crate) mod read;
pub(crate) mod revision;
pub(crate) mod schema;
mod source;
pub(crate) mod stream;
pub(crate) mod syntax;
pub(crate) mod watch;
pub(crate) mod workspace;
pub(crate) mod write;

pub use diagnostic::{Diagnostic, Diagnostics, Excerpt};
pub use policy_file::PolicyFile;
pub use source::{Format, Source};
