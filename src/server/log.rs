//! The decision log.
//!
//! A request waits until its record is written, so an answered decision survives `kill -9`, and a slow disk slows
//! the server down. While writing fails, records are held and tried again; those that do not fit are counted.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, anyhow};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};

use super::log_file::LogFile;
use super::tell;
use crate::text::counted;

/// The most that may wait for the writer, and again the most that it holds while writing fails.
const HELD_BYTES: usize = 32 << 20;
/// How often an idle writer looks at its file, and a failing one says so.
const RETRY: Duration = Duration::from_secs(1);
/// A write that takes this long counts as failing.
const STALLED: Duration = Duration::from_secs(2);

pub struct Log {
    jobs: Sender<Job>,
    /// A permit for each byte that may wait for the writer.
    room: Arc<Semaphore>,
    health: watch::Receiver<Health>,
}

enum Job {
    Append(Vec<u8>, Waiter),
    Close(oneshot::Sender<Result<()>>),
}

/// Dropping it lets a request go on.
type Waiter = (oneshot::Sender<()>, Option<OwnedSemaphorePermit>);

#[derive(Default)]
struct Health {
    failure: Option<String>,
    writing_since: Option<Instant>,
}

impl Log {
    pub fn start(path: PathBuf) -> Result<Self> {
        let mut file = LogFile::new(path);
        file.append(&mut Vec::new()).with_context(|| format!("cannot write {}", file.path.display()))?;
        let ((jobs, queue), (report, health)) = (mpsc::channel(), watch::channel(Health::default()));
        let writer = Writer { file, held: Vec::new(), lost: 0, told: None, health: report };
        thread::spawn(move || writer.run(&queue));
        Ok(Self { jobs, room: Arc::new(Semaphore::new(HELD_BYTES)), health })
    }

    /// Returns once the line is written, held or counted as lost.
    pub async fn append(&self, line: Vec<u8>) {
        let room = Arc::clone(&self.room).acquire_many_owned(line.len().min(HELD_BYTES) as u32).await.ok();
        let (done, wait) = oneshot::channel();
        let _ = self.jobs.send(Job::Append(line, (done, room)));
        let _ = wait.await;
    }

    /// Why the log cannot be written, if it cannot.
    pub fn problem(&self) -> Option<String> {
        let health = self.health.borrow();
        let stalled = health.writing_since.is_some_and(|since| since.elapsed() > STALLED);
        health.failure.clone().or_else(|| stalled.then(|| "the log cannot be written: a write hangs".into()))
    }

    /// Fails if any record is missing from the file.
    pub async fn close(&self, patience: Duration) -> Result<()> {
        let (done, wait) = oneshot::channel();
        let _ = self.jobs.send(Job::Close(done));
        let closed = tokio::time::timeout(patience, wait).await.ok().and_then(Result::ok);
        closed.context("a write to the log hangs; the requests that waited for it got no answer")?
    }
}

struct Writer {
    file: LogFile,
    /// Whole lines that are not written yet.
    held: Vec<u8>,
    lost: usize,
    /// When the operator was last told of the present failure, and what.
    told: Option<(Instant, String)>,
    health: watch::Sender<Health>,
}

impl Writer {
    fn run(mut self, queue: &Receiver<Job>) {
        loop {
            let first = match queue.recv_timeout(RETRY) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            // All that has come shares one write.
            let mut waiters = Vec::new();
            for job in first.into_iter().chain(queue.try_iter()) {
                match job {
                    Job::Append(line, waiter) => {
                        self.hold(&line);
                        waiters.push(waiter);
                    }
                    Job::Close(done) => return drop(done.send(self.close())),
                }
            }
            self.write();
        }
    }

    fn hold(&mut self, line: &[u8]) {
        if self.told.is_some() && self.held.len() + line.len() > HELD_BYTES {
            self.lost += 1;
        } else {
            self.held.extend_from_slice(line);
        }
    }

    fn write(&mut self) {
        self.health.send_modify(|health| health.writing_since = Some(Instant::now()));
        let failure = self.file.append(&mut self.held).err().map(|error| self.describe(&error));
        self.health.send_replace(Health { failure: failure.clone(), writing_since: None });
        match (failure, &self.told) {
            (None, None) => {}
            (None, Some(_)) => {
                tell(format_args!("the log is written again; {} lost so far", counted(self.lost, "record")));
                self.told = None;
            }
            (Some(failure), Some((at, told))) if failure == *told || at.elapsed() < RETRY => {}
            (Some(failure), _) => {
                tell(&failure);
                self.told = Some((Instant::now(), failure));
            }
        }
    }

    fn describe(&self, error: &io::Error) -> String {
        let (held, lost) = (self.held.len().div_ceil(1 << 10), counted(self.lost, "record"));
        format!("the log cannot be written: {error}; {held} KiB held for another try, {lost} lost")
    }

    fn close(mut self) -> Result<()> {
        self.write();
        let path = self.file.path.display();
        match self.lost + memchr::memchr_iter(b'\n', &self.held).count() {
            0 => self.file.sync().with_context(|| format!("cannot write {path}")),
            lost => Err(anyhow!("{} could not be written to {path}", counted(lost, "record"))),
        }
    }
}
