//! A thread for each core, which connections are dealt to in turn.
//!
//! Requests are all short, so none gains from moving between threads. Tokio's scheduler that moves them also needs the
//! C maths library, and loading that would lengthen the start of every command by a twentieth.

use std::num::NonZero;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle};

/// Starts the threads, and gives their runtimes in turn, without end.
pub fn start() -> io::Result<impl Iterator<Item = Handle>> {
    let start = |_| {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        thread::Builder::new().spawn(move || runtime.block_on(future::pending::<()>())).map(|_| handle)
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    Ok((0..cores).map(start).collect::<io::Result<Vec<_>>>()?.into_iter().cycle())
}
