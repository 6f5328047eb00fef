//! Noticing that files changed.
//!
//! An event is only a hint. Folders are watched, since a save often replaces the file, and a slow poll
//! covers mounts that send no events. Whoever is woken compares content to learn what really changed.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use hashbrown::HashSet;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::workspace::folder_of;

const POLL: Duration = Duration::from_secs(1);
/// A save is several writes. This much quiet ends it, and a log that never rests is read anyway.
const QUIET: Duration = Duration::from_millis(3);
const LONGEST_BURST: Duration = Duration::from_millis(100);

/// Why [`Watch::wait`] returned. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wake {
    /// Something may have changed.
    Look,
    /// The same, and say when that has been seen to.
    Report,
    /// Read everything again.
    Reload,
    Stop,
}

pub struct Watch {
    /// `None` if the system has no watches left, which leaves the poll.
    watcher: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    wakes: Receiver<Wake>,
}

impl Watch {
    /// The watch, and a way for others to wake it.
    pub fn new() -> (Self, Sender<Wake>) {
        let (waker, wakes) = channel();
        let hint = waker.clone();
        // Without the mask, our own reads would wake us.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |_| _ = hint.send(Wake::Look), config).ok();
        (Self { watcher, watched: HashSet::new(), wakes }, waker)
    }

    /// Watches these folders, the folders of these files and those of the files they link to.
    /// Returns whether any of them is new.
    pub fn follow<'a>(&mut self, folders: &[PathBuf], files: impl Iterator<Item = &'a Path>) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let mut wanted: HashSet<PathBuf> = folders.iter().cloned().collect();
        for file in files {
            wanted.insert(folder_of(file));
            wanted.extend(file.is_symlink().then(|| file.canonicalize().ok()).flatten().map(|real| folder_of(&real)));
        }
        for gone in self.watched.difference(&wanted) {
            let _ = watcher.unwatch(gone);
        }
        wanted.retain(|folder| {
            self.watched.contains(folder) || watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
        });
        let any_new = !wanted.is_subset(&self.watched);
        self.watched = wanted;
        any_new
    }

    /// Like [`Watch::wait`], for a caller that has more to read anyway.
    pub fn poll(&self) -> Wake {
        self.wakes.try_iter().max().unwrap_or(Wake::Look)
    }

    pub fn wait(&self) -> Wake {
        let mut wake = match self.wakes.recv_timeout(POLL) {
            Ok(wake) => wake,
            Err(RecvTimeoutError::Timeout) => return Wake::Look,
            Err(RecvTimeoutError::Disconnected) => return Wake::Stop,
        };
        let began = Instant::now();
        while began.elapsed() < LONGEST_BURST
            && let Ok(next) = self.wakes.recv_timeout(QUIET)
        {
            wake = wake.max(next);
        }
        wake
    }
}

/// What the file system says about a file: enough to skip reading one that has not changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    /// The device and inode, where the system has them.
    pub identity: (u64, u64),
    modified: Option<SystemTime>,
    changed: (i64, i64),
    /// The file is so fresh that another write could leave its times as they are.
    fresh: bool,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let modified = metadata.modified().ok();
        let fresh = modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < Duration::from_secs(2));
        let (identity, changed) = inode(&metadata);
        Some(Self { size: metadata.len(), identity, modified, changed, fresh })
    }

    /// Whether the file was written in the last moments.
    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// Whether a file read under the stamp `earlier` is sure to be the same now.
    pub fn vouches_for(&self, earlier: &Self) -> bool {
        self == earlier && !earlier.fresh
    }

    /// Whether the file looks the same, though it may be too fresh to be sure.
    pub fn resembles(&self, earlier: &Self) -> bool {
        *self == Self { fresh: self.fresh, ..earlier.clone() }
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> ((u64, u64), (i64, i64)) {
    use std::os::unix::fs::MetadataExt;
    ((metadata.dev(), metadata.ino()), (metadata.ctime(), metadata.ctime_nsec()))
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> ((u64, u64), (i64, i64)) {
    Default::default()
}
