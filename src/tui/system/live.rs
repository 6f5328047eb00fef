//! The thread that keeps a workspace loaded.

use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use crate::files::watch::{Wake, Watch};
use crate::table::{Loader, Snapshot};
use crate::tui::app::Event;

/// Some editors empty or move a file before they write it. Bad news waits this long, in case it passes.
const GRACE: Duration = Duration::from_millis(40);

/// Stops the thread when dropped.
pub struct Live(Sender<Wake>);

impl Live {
    /// Sends a snapshot, marked with `epoch`, whenever the workspace changes.
    pub fn start(mut loader: Loader, epoch: u64, events: Sender<Event>) -> Self {
        let (mut watch, waker) = Watch::new();
        thread::spawn(move || {
            let (mut wake, mut shown) = (Wake::Reload, None::<Snapshot>);
            while wake != Wake::Stop {
                if wake == Wake::Reload {
                    loader.distrust();
                }
                if loader.refresh() || wake == Wake::Reload {
                    let mut now = loader.snapshot();
                    if shown.as_ref().is_some_and(|shown| is_worse(&now, shown)) {
                        thread::sleep(GRACE);
                        loader.refresh();
                        now = loader.snapshot();
                    }
                    shown = Some(now.clone());
                    let _ = events.send(Event::Loaded(epoch, now));
                }
                if wake >= Wake::Report {
                    let _ = events.send(Event::CaughtUp(epoch));
                }
                let policy = loader.workspace.policy().ok();
                let files = loader.listing.files.iter().map(|(path, _)| path).chain(&policy);
                // A folder that has only now been watched may have changed since it was read.
                let unseen = watch.follow(&loader.listing.folders, files.map(AsRef::as_ref));
                wake = if unseen || shown.as_ref().is_some_and(|shown| shown.progress.is_some()) {
                    watch.poll()
                } else {
                    watch.wait()
                };
            }
        });
        Self(waker)
    }

    pub fn wake(&self, wake: Wake) {
        let _ = self.0.send(wake);
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.0.send(Wake::Stop);
    }
}

fn is_worse(now: &Snapshot, before: &Snapshot) -> bool {
    now.sheets.len() < before.sheets.len() || (!now.problems.is_empty() && now.problems != before.problems)
}
