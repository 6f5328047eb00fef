//! Readers from the syntax tree to typed values.

pub mod condition;
pub mod expectation;
pub mod invariant;
pub mod lint;
pub mod matrix;
pub mod notes;
pub mod outline;
pub mod policy;
mod profile;
pub mod record;
pub mod request;
pub mod scenario;
pub mod value;
