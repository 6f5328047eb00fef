use std::process::ExitCode;

use include_dir::{Dir, include_dir};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static EXAMPLES: Dir = include_dir!("$OUT_DIR/scenarios");

fn main() -> ExitCode {
    // These reuse a little memory, so clearing the allocator's huge pages would cost more than they save.
    #[cfg(target_os = "linux")]
    if std::env::args_os().nth(1).is_some_and(|command| command == "eval" || command == "report") {
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    gatelab::cli::main(&EXAMPLES)
}
