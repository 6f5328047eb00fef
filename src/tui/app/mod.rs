//! The workbench's state, and how events change it.

mod commands;
mod data;
mod input;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Time;
use ratatui::layout::Rect;

pub use data::{Data, Shown};

use super::action::Scope;
use super::grid::Grid;
use super::overlay::Overlay;
use crate::files::PolicyFile;
use crate::files::workspace::Workspace;
use crate::table::{Loader, Options, Row, Snapshot};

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
}

pub enum Event {
    Input(crossterm::event::Event),
    /// The files as they are now, for the workspace that was opened in this epoch.
    Loaded(u64, Snapshot),
    Decided(Box<Shown>),
    Terminate,
}

pub type Job = Box<dyn FnOnce() -> Event + Send>;

pub enum Effect {
    Open(Box<Loader>, u64),
    Reload,
    Work(Job),
    Edit(PathBuf, u64),
    Copy(String),
    Suspend,
    Quit,
}

/// One line in the footer, until the next key.
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
}

pub struct App {
    pub launch: Launch,
    pub workspace: Workspace,
    pub data: Data,
    pub grid: Grid,
    pub overlay: Option<Overlay>,
    pub notice: Option<Notice>,
    pub reloaded_at: Option<Time>,
    pub area: Rect,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(launch: Launch, area: Rect) -> Self {
        let workspace = launch.workspaces.first().cloned().unwrap_or_else(|| Workspace::whole(".".into()));
        let data = Data::new(launch.enforce, &launch.filter, launch.against.clone());
        let grid = Grid::default();
        let mut app = Self {
            launch,
            workspace,
            data,
            grid,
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
        (self.workspace, self.grid, self.reloaded_at) = (workspace, Grid::default(), None);
        self.load();
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Input(input) => self.input(&input),
            Event::Loaded(epoch, snapshot) if epoch == self.data.epoch() => {
                if self.data.snapshot.as_ref().is_some_and(|earlier| earlier.progress.is_none()) {
                    self.reloaded_at = Some(jiff::ZonedDateTime::now().time());
                }
                self.data.load(snapshot);
            }
            Event::Loaded(..) => {}
            Event::Decided(shown) => {
                if let Some(earlier) = self.data.show(*shown) {
                    self.grid.follow(&earlier, self.data.shown());
                }
            }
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
        self.grid = self.grid.settled(self);
        if let Some(overlay) = &mut self.overlay {
            overlay.settle(self.area);
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.effects.extend(self.data.take_job().map(Effect::Work));
        std::mem::take(&mut self.effects)
    }

    /// Whether the screen is about to change by itself.
    pub fn is_working(&self) -> bool {
        self.data.is_working()
    }

    /// The scopes whose keys apply now, narrowest first.
    pub fn scopes(&self) -> &'static [Scope] {
        &[Scope::Rows, Scope::Moving, Scope::Everywhere]
    }

    /// The row under the cursor.
    pub fn row(&self) -> Option<Row<'_>> {
        self.data.shown()?.row(self.grid.cursor.at)
    }

    /// A path as the workbench shows it: from the workspace's folder.
    pub fn short(&self, path: &Path) -> String {
        path.strip_prefix(&self.workspace.root).unwrap_or(path).to_string_lossy().into_owned()
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: false });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: true });
    }
}
