use std::process::ExitCode;

use include_dir::{Dir, include_dir};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// Included here and not in the library, so that editing an example rebuilds only this file.
static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

fn main() -> ExitCode {
    gatelab::cli::main(&EXAMPLES)
}
