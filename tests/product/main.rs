//! The real binary, driven as its users drive it.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod check;
mod decisions;
mod docs;
mod eval;
mod mistakes;
mod picture;
mod present;
mod proofs;
mod report;
mod serve;
mod setup;
#[cfg(unix)]
mod workbench;
mod workspaces;
