use std::process::ExitCode;

use include_dir::{Dir, include_dir};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static EXAMPLES: Dir = include_dir!("$OUT_DIR/scenarios");

fn main() -> ExitCode {
    gatelab::cli::main(&EXAMPLES)
}
