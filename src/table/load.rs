//! Loading a workspace, again and again: only the files that changed are read.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use rayon::prelude::*;

use super::Sheet;
use super::tail::Tail;
use crate::engine::Assumptions;
use crate::files::read::scenario::{MAX_ROWS, Suite};
use crate::files::watch::Stamp;
use crate::files::workspace::{Kind, Listing, REVIEWED, WHAT_IFS, Workspace};
use crate::files::{Diagnostic, Diagnostics, PolicyFile, Source};
use crate::text::grouped;

/// How long one refresh may spend on logs before it shows what it has.
const LOG_SLICE: Duration = Duration::from_millis(30);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Laid over the policy's own.
    pub assume: Assumptions,
    /// Follow every log, a slice at a time. Otherwise only the logs named as targets are read, whole and strictly.
    pub follow_logs: bool,
    /// The rows that other workspaces hold, which count towards the limit.
    pub rows_elsewhere: usize,
}

impl Options {
    pub fn policy(&self, source: Source) -> Result<PolicyFile, Diagnostics> {
        Ok(PolicyFile::parse(source)?.assuming(&self.assume))
    }
}

/// A workspace at one moment. A broken file is stood in for by its last good version.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub policy: Option<Arc<PolicyFile>>,
    pub sheets: Vec<Arc<Sheet>>,
    pub problems: Vec<Diagnostic>,
    /// The files whose last good version is in use.
    pub stale: Vec<PathBuf>,
    /// How far the reading of logs has got, if it is not done.
    pub progress: Option<f64>,
    /// The logs that were not read.
    pub skipped_logs: usize,
}

pub struct Loader {
    pub workspace: Workspace,
    pub listing: Listing,
    options: Options,
    policy: Cached<PolicyFile>,
    files: HashMap<PathBuf, File>,
    /// For the next refresh. The first screen waits for no more than the start of each log.
    slice: Duration,
}

enum File {
    Scenarios(Cached<Suite>, Option<Arc<Sheet>>),
    Log(Box<Tail>),
    AlternativePolicy(Cached<PolicyFile>),
}

/// The last good reading of a file, and what is wrong with it now.
pub struct Cached<T> {
    pub good: Option<Arc<T>>,
    pub problems: Vec<Diagnostic>,
    stamp: Option<Stamp>,
    content: Option<u64>,
}

impl<T> Cached<T> {
    pub fn new() -> Self {
        Self { good: None, problems: Vec::new(), stamp: None, content: None }
    }

    /// Returns whether anything changed.
    pub fn refresh(&mut self, path: &Path, parse: impl FnOnce(Source) -> Result<T, Diagnostics>) -> bool {
        let earlier = std::mem::replace(&mut self.stamp, Stamp::of(path));
        if self.stamp.as_ref().zip(earlier).is_some_and(|(now, earlier)| now.vouches_for(&earlier)) {
            return false;
        }
        let bytes = match Source::bytes(path) {
            Ok(bytes) => bytes,
            Err(problem) => return self.fail(problem),
        };
        let content = Some(foldhash::fast::FixedState::default().hash_one((path, &bytes)));
        if std::mem::replace(&mut self.content, content) == content {
            return false;
        }
        match Source::decode(path, &bytes).and_then(parse) {
            Ok(value) => (self.good, self.problems) = (Some(Arc::new(value)), Vec::new()),
            Err(Diagnostics(problems)) => self.problems = problems,
        }
        true
    }

    fn fail(&mut self, problem: Diagnostic) -> bool {
        (self.stamp, self.content) = (None, None);
        std::mem::replace(&mut self.problems, vec![problem]) != self.problems
    }

    fn is_stale(&self) -> bool {
        self.good.is_some() && !self.problems.is_empty()
    }
}

impl Loader {
    pub fn new(workspace: Workspace, options: Options) -> Self {
        Self {
            workspace,
            listing: Listing::default(),
            options,
            policy: Cached::new(),
            files: HashMap::new(),
            slice: Duration::ZERO,
        }
    }

    /// Makes the next refresh read everything, whatever the file system claims.
    pub fn distrust(&mut self) {
        (self.policy.stamp, self.policy.content) = (None, None);
        for file in self.files.values_mut() {
            match file {
                File::Scenarios(cached, _) => cached.stamp = None,
                File::AlternativePolicy(cached) => cached.stamp = None,
                File::Log(tail) => **tail = Tail::default(),
            }
        }
    }

    /// Reads what has changed. Returns whether anything has.
    pub fn refresh(&mut self) -> bool {
        let mut listing = self.workspace.list();
        // What the workbench has written belongs on its screen, whichever files it was opened on.
        for own in [REVIEWED, WHAT_IFS]
            .map(|name| self.workspace.file(name))
            .into_iter()
            .filter(|own| self.options.follow_logs && own.exists())
        {
            if !listing.files.iter().any(|(path, _)| {
                path.file_name() == own.file_name() && path.canonicalize().ok() == own.canonicalize().ok()
            }) {
                listing.files.push((own, Kind::Scenarios));
            }
        }
        let mut changed = listing.files != self.listing.files || listing.problems != self.listing.problems;
        self.listing = listing;
        changed |= match self.workspace.policy() {
            Ok(path) => self.policy.refresh(&path, |source| self.options.policy(source)),
            Err(problem) => self.policy.fail(problem),
        };

        let mut earlier = std::mem::take(&mut self.files);
        for (path, kind) in &self.listing.files {
            let file = earlier.remove(path).unwrap_or_else(|| match kind {
                Kind::Scenarios => File::Scenarios(Cached::new(), None),
                Kind::Log => File::Log(Box::default()),
                Kind::AlternativePolicy => File::AlternativePolicy(Cached::new()),
            });
            if *kind != Kind::Log || self.options.follow_logs || self.workspace.targets.contains(path) {
                self.files.insert(path.clone(), file);
            }
        }

        let deadline = self.options.follow_logs.then(|| Instant::now() + self.slice);
        let refresh = |(path, file): (&PathBuf, &mut File)| match file {
            File::Scenarios(cached, _) => cached.refresh(path, |source| Suite::parse(&source)),
            File::AlternativePolicy(cached) => cached.refresh(path, PolicyFile::parse),
            File::Log(tail) => tail.refresh(path, deadline),
        };
        changed |=
            self.files.iter_mut().collect::<Vec<_>>().into_par_iter().map(refresh).reduce(|| false, |a, b| a | b);
        self.slice = LOG_SLICE;
        if changed && self.file_past_row_limit().is_none() {
            self.expand();
        }
        changed
    }

    fn file_past_row_limit(&self) -> Option<&Path> {
        let mut total = self.options.rows_elsewhere;
        let past = self.listing.files.iter().find(|(path, _)| {
            if let Some(File::Scenarios(Cached { good: Some(suite), .. }, _)) = self.files.get(path) {
                total += suite.weight;
            }
            total > MAX_ROWS
        });
        past.map(|(path, _)| path.as_path())
    }

    /// Turns the scenario files that changed into rows.
    fn expand(&mut self) {
        self.files.iter_mut().collect::<Vec<_>>().into_par_iter().for_each(|(path, file)| {
            if let File::Scenarios(Cached { good: Some(suite), .. }, sheet) = file
                && !sheet.as_ref().and_then(|sheet| sheet.suite.as_ref()).is_some_and(|old| Arc::ptr_eq(old, suite))
            {
                *sheet = Some(Arc::new(Sheet::of_suite(path, Arc::clone(suite))));
            }
        });
    }

    pub fn snapshot(&self) -> Snapshot {
        let problems = [&self.policy.problems[..], &self.listing.problems].concat();
        let mut snapshot = Snapshot { policy: self.policy.good.clone(), problems, ..Snapshot::default() };
        let stale_policy = self.policy.good.iter().filter(|_| self.policy.is_stale());
        snapshot.stale.extend(stale_policy.map(|policy| policy.source.path.clone()));
        let mut progress = Vec::new();
        for (path, _) in &self.listing.files {
            match self.files.get(path) {
                Some(File::Scenarios(cached, sheet)) => {
                    snapshot.sheets.extend(sheet.clone());
                    snapshot.problems.extend_from_slice(&cached.problems);
                    snapshot.stale.extend(cached.is_stale().then(|| path.clone()));
                }
                Some(File::Log(tail)) => {
                    snapshot.sheets.push(Arc::clone(&tail.sheet));
                    snapshot.problems.extend(tail.problem.clone());
                    progress.extend(tail.progress());
                }
                Some(File::AlternativePolicy(cached)) => snapshot.problems.extend_from_slice(&cached.problems),
                None => snapshot.skipped_logs += 1,
            }
        }
        snapshot.progress = (!progress.is_empty()).then(|| progress.iter().sum::<f64>() / progress.len() as f64);
        let too_many = format!("takes the scenarios past the limit of {} rows", grouped(MAX_ROWS));
        snapshot.problems.extend(self.file_past_row_limit().map(|path| Diagnostic::about(path, too_many)));
        snapshot
    }
}
