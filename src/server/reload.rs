//! The thread that keeps the newest good policy in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{iter, thread};

use arc_swap::ArcSwap;

use super::served::Served;
use super::tell;
use crate::engine::Mode;
use crate::files::Diagnostics;
use crate::files::watch::{Stamp, Watch};
use crate::table::{Cached, Options};

/// The first half of a policy can be a valid and looser one, so a file must stay the same for this long to count.
const QUIET: Duration = Duration::from_millis(200);

/// What requests go by. It is replaced whole.
pub struct Current {
    pub served: Arc<Served>,
    /// Why the file as it is now is not the one in force.
    pub reload_error: Option<String>,
}

pub struct Reloader {
    path: PathBuf,
    options: Options,
    as_if: Option<Mode>,
    file: Cached<Served>,
}

impl Reloader {
    pub fn new(path: PathBuf, options: Options, as_if: Option<Mode>) -> Self {
        Self { path, options, as_if, file: Cached::new() }
    }

    /// Loads the policy, and follows it for as long as the process lives.
    pub fn start(mut self) -> Result<Arc<ArcSwap<Current>>, Diagnostics> {
        self.refresh();
        let served = self.settle(|| thread::sleep(QUIET))?;
        tell(format_args!("serving {served}"));
        let current = Arc::new(ArcSwap::from_pointee(Current { served, reload_error: None }));
        let shared = Arc::clone(&current);
        thread::spawn(move || self.follow(&shared));
        Ok(current)
    }

    fn follow(mut self, current: &ArcSwap<Current>) {
        let (mut watch, _waker) = Watch::new();
        loop {
            watch.follow(&[], iter::once(self.path.as_path()));
            if self.refresh() {
                let loaded = self.settle(|| thread::sleep(QUIET));
                current.store(Arc::new(current.load().after(loaded)));
            }
            watch.wait();
        }
    }

    /// Returns whether the file has changed.
    fn refresh(&mut self) -> bool {
        self.file.refresh(&self.path, |source| Served::new(self.options.policy(source)?, self.as_if))
    }

    /// What the file holds once it has got through a `pause` untouched.
    fn settle(&mut self, mut pause: impl FnMut()) -> Result<Arc<Served>, Diagnostics> {
        loop {
            let before = Stamp::of(&self.path);
            pause();
            // The stamp tells apart two saves that were each caught at the same point.
            if !self.refresh() && Stamp::of(&self.path).zip(before).is_none_or(|(now, before)| now.resembles(&before)) {
                let good = self.file.good.clone().filter(|_| self.file.problems.is_empty());
                return good.ok_or_else(|| Diagnostics(self.file.problems.clone()));
            }
        }
    }
}

impl Current {
    fn after(&self, loaded: Result<Arc<Served>, Diagnostics>) -> Self {
        match loaded {
            Ok(served) => {
                tell(format_args!("reloaded {served}"));
                Self { served, reload_error: None }
            }
            Err(problems) => {
                tell(format_args!("policy {} stays in force: {problems}", self.served.fingerprint));
                let first =
                    problems.0.first().map(|first| format!("{}: {}", first.place(Path::new(".")), first.reason()));
                Self { served: Arc::clone(&self.served), reload_error: first }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const HALF: &str = "trustAdmission:\n  mode: Enforce\n  allowedIntents: [review]\n";

    /// What comes of a save that is first seen as `HALF`, and goes on with `rest` during the pause.
    fn save_in_two_parts(rest: &str) -> Result<Arc<Served>, Diagnostics> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("policy.yaml");
        let mut reloader = Reloader::new(path.clone(), Options::default(), None);
        fs::write(&path, HALF).unwrap();
        assert!(reloader.refresh() && reloader.file.good.is_some());
        let mut whole = Some(format!("{HALF}{rest}"));
        reloader.settle(|| whole.take().into_iter().for_each(|whole| fs::write(&path, whole).unwrap()))
    }

    #[test]
    fn a_valid_first_half_never_comes_into_force() {
        let served = save_in_two_parts("  allowedPeers: [planner]\n").unwrap();
        assert!(served.policy.trust.as_ref().unwrap().peers.is_some());
        assert!(save_in_two_parts("  allowedPeers: [").is_err());
    }
}
