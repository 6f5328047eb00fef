//! Deciding over HTTP.
//!
//! `listen` and `connection` bound what a client can hold, `routes` answers, and `reload` and `log` each keep a
//! thread for their file.

mod access;
mod body;
mod connection;
mod cores;
mod listen;
mod log;
mod log_file;
mod peer;
mod reload;
mod reply;
mod routes;
mod served;
mod socket;

use std::fmt::Display;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use tokio::runtime::{Builder, Handle};
use tokio::sync::Semaphore;

use self::access::Operators;
pub use self::access::{KEY_VARIABLE, digest};
use self::cores::Cores;
use self::log::Log;
use self::reload::{Current, Reloader};
use crate::engine::Mode;
use crate::table::Options;

/// Large bodies are parsed on this many threads of their own, so that they delay no small one.
const LARGE_BODY_THREADS: usize = 2;

pub struct Config {
    pub address: SocketAddr,
    pub policy: PathBuf,
    pub options: Options,
    pub as_if: Option<Mode>,
    /// What the operator's routes ask for.
    pub key: Option<String>,
    pub log: Option<PathBuf>,
    /// How long a request's head may take to arrive, and then its body.
    pub timeout: Duration,
}

/// What all connections share.
struct Server {
    current: Arc<ArcSwap<Current>>,
    operators: Operators,
    log: Option<Log>,
    /// A permit for each byte that large bodies may hold.
    memory: Semaphore,
    /// The runtime whose threads parse them.
    large_bodies: Handle,
    timeout: Duration,
}

/// Serves until a signal says to stop. Fails if a decision is then missing from the log.
pub fn run(config: Config) -> Result<()> {
    let Config { address, policy, options, as_if, key, log, timeout } = config;
    let operators = Operators::new(key.as_deref(), address.ip())?;
    let current = Reloader::new(policy, options, as_if).start()?;
    let runtime = Builder::new_current_thread().max_blocking_threads(LARGE_BODY_THREADS).enable_all().build()?;
    runtime.block_on(async {
        let listener = listen::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        let (log, memory) = (log.map(Log::start).transpose()?, Semaphore::new(body::MEMORY));
        let server = Arc::new(Server { current, operators, log, memory, large_bodies: Handle::current(), timeout });
        let (cores, stop) = (Cores::start()?, stop_signal()?);
        tell(format_args!("listening on http://{}", listener.local_addr()?));
        listen::serve(listener, &server, cores, stop).await;
        match &server.log {
            Some(log) => log.close(timeout).await,
            None => Ok(()),
        }
    })
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// Tells the operator, in one write. A closed standard error must not stop the server.
fn tell(news: impl Display) {
    let _ = io::stderr().write_all(format!("{:.0} {news}\n", jiff::Timestamp::now()).as_bytes());
}
