//! The workbench's state, and how events change it.

mod advisor;
mod commands;
mod data;
mod history;
mod input;
mod views;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Time;
use ratatui::layout::Rect;

pub use data::{Data, Shown};
pub use views::{Tab, View};

use super::findings::Findings;
use super::grid::Grid;
use super::map::Map;
use super::overlay::Overlay;
use super::present::{Present, Show};
use super::review::ReviewState;
use super::tune::Tune;
use super::what_if::WhatIf;
use crate::files::PolicyFile;
use crate::files::edit::scenarios::Editor;
use crate::files::watch::Wake;
use crate::files::workspace::Workspace;
use crate::table::{Loader, Options, Row, Snapshot};
use advisor::Advisor;
use history::History;

/// What the workbench was started with.
#[derive(Default)]
pub struct Launch {
    pub paths: Vec<PathBuf>,
    /// The first one is opened.
    pub workspaces: Vec<Workspace>,
    /// The folder of the built-in examples, if those are what is open.
    pub examples: Option<PathBuf>,
    /// The first baseline, in place of the policy at start-up.
    pub against: Option<Arc<PolicyFile>>,
    pub options: Options,
    pub enforce: bool,
    pub filter: String,
    /// Start on the first slide.
    pub show: Option<Show>,
}

pub enum Event {
    Input(crossterm::event::Event),
    /// The files as they are now, for the workspace that was opened in this epoch.
    Loaded(u64, Snapshot),
    /// The answer to a [`Wake::Report`]: whatever had changed has been sent.
    CaughtUp(u64),
    Decided(Box<Shown>),
    /// A job's result, to be taken in if the workspace of this epoch is still open.
    Done(u64, Box<dyn FnOnce(&mut App) + Send>),
    Terminate,
}

pub type Job = Box<dyn FnOnce() -> Event + Send>;

/// Jobs of one lane replace each other, and never wait for those of another.
#[derive(Clone, Copy)]
pub enum Lane {
    Rows,
    Advice,
    Review,
    Fix,
    Prepare,
    Invariants,
    Findings,
    Coverage,
}

impl Lane {
    pub const COUNT: usize = 8;
}

pub enum Effect {
    Open(Box<Loader>, u64),
    Load(Wake),
    Work(Lane, Job),
    /// Draws a frame and then does this, before any other event.
    AfterFrame(Box<dyn FnOnce(&mut App)>),
    Edit(PathBuf, u64),
    Copy(String),
    Suspend,
    Quit,
}

/// One line in the footer, until the next key.
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    /// It stands in for a dialog, so the Enter that was meant for that does nothing else.
    pub takes_enter: bool,
}

/// Where the user is, in every view.
#[derive(Default)]
pub struct Views {
    pub tab: Tab,
    pub grid: Grid,
    pub history: History,
    pub tune: Tune,
    pub review: ReviewState,
    pub map: Map,
    pub findings: Findings,
    /// Covers the tab while it is open, and a what-if covers both.
    pub present: Option<Present>,
    pub what_if: Option<WhatIf>,
}

pub struct App {
    pub launch: Launch,
    pub workspace: Workspace,
    pub data: Data,
    pub views: Views,
    pub advisor: Advisor,
    pub editor: Editor,
    pub overlay: Option<Overlay>,
    pub notice: Option<Notice>,
    pub reloaded_at: Option<Time>,
    pub area: Rect,
    /// The character of the key being handled, for an action that several keys share.
    pub last_key: Option<char>,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(launch: Launch, area: Rect) -> Self {
        let workspace = launch.workspaces.first().cloned().unwrap_or_else(|| Workspace::whole(".".into()));
        let data = Data::new(launch.enforce, &launch.filter, launch.against.clone());
        let mut app = Self {
            views: Views { present: launch.show.map(Present::new), ..Views::default() },
            last_key: None,
            launch,
            workspace,
            data,
            advisor: Advisor::default(),
            editor: Editor::default(),
            overlay: None,
            notice: None,
            reloaded_at: None,
            area,
            effects: Vec::new(),
        };
        app.load();
        app
    }

    fn load(&mut self) {
        let loader = Loader::new(self.workspace.clone(), self.launch.options.clone());
        self.effects.push(Effect::Open(Box::new(loader), self.data.epoch()));
    }

    fn open(&mut self, workspace: Workspace) {
        self.data.start_over(workspace.root == self.workspace.root);
        (self.workspace, self.views, self.reloaded_at) = (workspace, Views::default(), None);
        self.advisor = Advisor::default();
        self.load();
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Input(input) => self.input(&input),
            Event::Loaded(epoch, snapshot) if epoch == self.data.epoch() => {
                if self.data.snapshot.as_ref().is_some_and(|earlier| earlier.progress.is_none()) {
                    self.reloaded_at = Some(jiff::ZonedDateTime::now().time());
                }
                self.editor.loaded =
                    snapshot.sheets.iter().flat_map(|sheet| &sheet.suite).map(|suite| suite.outline.clone()).collect();
                if self.data.load(snapshot) {
                    self.tell("The policy changed on disk; your draft now builds on the new version");
                }
            }
            Event::CaughtUp(epoch) if epoch == self.data.epoch() => self.data.awaits_files = false,
            Event::Decided(shown) => {
                if let Some(earlier) = self.data.show(*shown) {
                    self.views.grid.follow(&earlier, self.data.shown());
                    self.view().rows_changed(self);
                }
            }
            Event::Done(epoch, take_in) if epoch == self.data.epoch() => take_in(self),
            // These are from a workspace that has been closed.
            Event::Loaded(..) | Event::CaughtUp(_) | Event::Done(..) => {}
            Event::Terminate => self.effects.push(Effect::Quit),
        }
        self.settle();
    }

    pub fn resize(&mut self, area: Rect) {
        self.area = area;
        self.settle();
    }

    /// Brings cursors and scrolling in line with what there is to show.
    fn settle(&mut self) {
        self.views.history.follow(self.data.draft());
        self.view().settle(self);
        if let Some(overlay) = &mut self.overlay {
            overlay.settle(self.area);
        }
    }

    /// Runs `work` on another thread. What it returns is then applied, if the workspace is still open.
    pub fn in_background<Then: FnOnce(&mut Self) + Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce() -> Then + Send + 'static,
    ) {
        let epoch = self.data.epoch();
        self.effects.push(Effect::Work(lane, Box::new(move || Event::Done(epoch, Box::new(work())))));
    }

    /// Does `work` that writes a file. No one can tell how long a disk will take, so the key gets its frame first.
    pub fn announce_write(&mut self, path: &Path, work: impl FnOnce(&mut Self) + 'static) {
        self.after_telling(format!("Writing {}…", self.short(path)), work);
    }

    /// Runs `work` as soon as the `wait` is on screen.
    fn after_telling(&mut self, wait: String, work: impl FnOnce(&mut Self) + 'static) {
        self.tell(wait);
        self.effects.push(Effect::AfterFrame(Box::new(|app| {
            app.notice = None;
            work(app);
            app.settle();
        })));
    }

    /// Has the files looked at now, since the workbench itself has just written one.
    pub fn catch_up(&mut self) {
        self.effects.push(Effect::Load(Wake::Look));
    }

    /// The same, and keys typed ahead wait for the new rows.
    fn wait_for_rows(&mut self) {
        self.data.awaits_files = true;
        self.effects.push(Effect::Load(Wake::Report));
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.effects.extend(self.data.take_job().map(|job| Effect::Work(Lane::Rows, job)));
        self.ask_for_advice();
        self.ask_for_findings();
        if !self.views.review.is_busy()
            && let Some(table) = self.data.tune_ahead()
        {
            self.prepare(move || _ = (table.lens.policy.root(), table.decided()));
        }
        self.data.plan_ahead().into_iter().for_each(|plan| self.prepare(move || _ = plan.texts()));
        std::mem::take(&mut self.effects)
    }

    /// Does now what a key would otherwise wait for.
    fn prepare(&mut self, work: impl FnOnce() + Send + 'static) {
        self.in_background(Lane::Prepare, move || {
            work();
            |_: &mut Self| {}
        });
    }

    /// Whether the screen is about to change by itself.
    pub fn is_waiting(&self) -> bool {
        self.data.is_working() || self.advisor.is_thinking() || self.views.review.is_busy()
    }

    /// Whether the next key had better wait for the screen to show what the last one asked for.
    pub fn is_behind(&self) -> bool {
        self.overlay.is_none() && self.is_waiting() && self.view().is_behind(self)
    }

    /// The row under the cursor.
    pub fn row(&self) -> Option<Row<'_>> {
        self.data.shown()?.row(self.views.grid.cursor.at)
    }

    /// A path as the workbench shows it: from the workspace's folder.
    pub fn short(&self, path: &Path) -> String {
        path.trim_prefix(&self.workspace.root).to_string_lossy().into_owned()
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: false, takes_enter: false });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: true, takes_enter: false });
    }
}
