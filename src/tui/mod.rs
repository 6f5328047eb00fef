//! The workbench: state, actions and views that only read the state.
//!
//! Keys, file changes and finished jobs arrive on one channel. The [`App`] answers with [`Effect`]s, and
//! this module alone carries them out.

mod action;
mod app;
mod findings;
mod frame;
mod grid;
mod map;
mod overlay;
mod present;
mod review;
mod system;
#[cfg(test)]
mod tests;
mod tune;
mod what_if;
mod widgets;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use app::Launch;
use app::{App, Effect, Event, Job, Lane};
pub use present::Show;
use system::{Input, Live, Screen, Worker};

/// How long a key waits for the rows it asked for. A quick job then lands in the same frame.
const PATIENCE: Duration = Duration::from_millis(4);
/// The longest that keys typed ahead wait for the rows that they are meant for.
const LONGEST_HOLD: Duration = Duration::from_secs(2);
const HEARTBEAT: Duration = Duration::from_secs(1);

pub fn run(launch: Launch) -> Result<()> {
    let (sender, events) = channel();
    system::forward_signals(sender.clone())?;
    let screen = Screen::enter()?;
    let app = App::new(launch, screen.area()?);
    let (input, workers) = (Input::start(sender.clone()), std::array::from_fn(|_| Worker::start(sender.clone())));
    Session { app, screen, input, workers, key_came: None, deferred: Vec::new(), live: None, sender, events }.run()
}

struct Session {
    app: App,
    screen: Screen,
    input: Input,
    /// When the last key came, until the next one may.
    key_came: Option<Instant>,
    workers: [Worker; Lane::COUNT],
    /// Jobs that could hold the frame up, and so start once it is drawn.
    deferred: Vec<(Lane, Job)>,
    live: Option<Live>,
    sender: Sender<Event>,
    events: Receiver<Event>,
}

impl Session {
    fn run(mut self) -> Result<()> {
        let mut shown_at = Instant::now();
        let mut has_asked = false;
        loop {
            let effects = self.app.take_effects();
            let is_settled = effects.is_empty();
            for effect in effects {
                if !self.perform(effect)? {
                    return Ok(());
                }
            }
            // One effect may lead to another.
            if !is_settled {
                has_asked = true;
                continue;
            }
            let is_patient = has_asked && self.app.is_waiting();
            let patience = if is_patient { PATIENCE.saturating_sub(shown_at.elapsed()) } else { Duration::ZERO };
            let event = match self.events.recv_timeout(patience) {
                Ok(event) => event,
                Err(_) => {
                    self.screen.draw(&self.app)?;
                    self.deferred.drain(..).for_each(|(lane, job)| self.workers[lane as usize].submit(job));
                    let event = self.wait();
                    (shown_at, has_asked) = (Instant::now(), false);
                    event
                }
            };
            self.key_came = matches!(event, Event::Input(_)).then(Instant::now).or(self.key_came);
            self.app.handle(event);
        }
    }

    /// Sleeps until there is something new to draw.
    fn wait(&mut self) -> Event {
        loop {
            if self.key_came.take_if(|came| !self.app.is_behind() || came.elapsed() > LONGEST_HOLD).is_some() {
                self.input.go_on();
            }
            match self.events.recv_timeout(HEARTBEAT) {
                Ok(event) => return event,
                Err(_) if self.screen.is_gone() => return Event::Terminate,
                Err(_) => {}
            }
        }
    }

    /// Returns whether to carry on.
    fn perform(&mut self, effect: Effect) -> Result<bool> {
        match effect {
            Effect::Quit => return Ok(false),
            Effect::Open(loader, epoch) => self.live = Some(Live::start(*loader, epoch, self.sender.clone())),
            Effect::Load(wake) => self.live.iter().for_each(|live| live.wake(wake)),
            Effect::Work(lane @ (Lane::Findings | Lane::Coverage | Lane::Prepare), job) => {
                self.deferred.push((lane, job))
            }
            Effect::Work(lane, job) => self.workers[lane as usize].submit(job),
            Effect::AfterFrame(work) => {
                self.screen.draw(&self.app)?;
                work(&mut self.app);
            }
            Effect::Copy(text) => self.screen.copy(&text)?,
            Effect::Suspend => self.screen.step_aside(system::suspend)?,
            Effect::Edit(path, line) => {
                if let Err(error) = self.screen.step_aside(|| system::edit(&path, line))? {
                    self.app.warn(format!("{error:#}"));
                }
            }
        }
        self.app.resize(self.screen.area()?);
        Ok(true)
    }
}
