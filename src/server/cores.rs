//! A thread for each core, which connections are dealt to in turn.
//!
//! Requests are all short, so none gains from moving between threads. Tokio's scheduler that moves them also needs the
//! C maths library, and loading that would lengthen the start of every command by a twentieth.

use std::num::NonZero;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle};

/// One thread answers about 100,000 requests a second.
const MOST: usize = 16;

pub struct Cores {
    runtimes: Vec<Handle>,
    turn: usize,
}

impl Cores {
    pub fn start() -> io::Result<Self> {
        let start = |_| {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let handle = runtime.handle().clone();
            thread::Builder::new().spawn(move || runtime.block_on(future::pending::<()>())).map(|_| handle)
        };
        let count = thread::available_parallelism().map_or(1, NonZero::get).min(MOST);
        Ok(Self { runtimes: (0..count).map(start).collect::<io::Result<_>>()?, turn: 0 })
    }

    /// The one whose turn it is.
    pub fn deal(&mut self) -> &Handle {
        self.turn = (self.turn + 1) % self.runtimes.len();
        &self.runtimes[self.turn]
    }

    /// Each runtime keeps four, to wait on sockets and signals.
    #[cfg(unix)]
    pub fn open_files(&self) -> usize {
        4 * self.runtimes.len()
    }
}
