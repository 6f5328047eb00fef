//! One job runs and one waits. A newer job replaces the one that waits.

use std::sync::mpsc::{Sender, channel};
use std::thread;

use crate::tui::app::{Event, Job};

pub struct Worker(Sender<Job>);

impl Worker {
    pub fn start(events: Sender<Event>) -> Self {
        let (submit, jobs) = channel::<Job>();
        thread::spawn(move || {
            while let Ok(job) = jobs.recv() {
                let _ = events.send(jobs.try_iter().last().unwrap_or(job)());
            }
        });
        Self(submit)
    }

    pub fn submit(&self, job: Job) {
        let _ = self.0.send(job);
    }
}
