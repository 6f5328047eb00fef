//! Which files belong together: a policy, and the scenario files and logs in and below its folder.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use ignore::WalkBuilder;

use super::read::scenario::SuiteKey;
use super::syntax::Node;
use super::{Diagnostic, Format, Source};

/// Where workspaces are looked for if the current folder is not one.
pub const DEFAULT_FOLDER: &str = "scenarios";

/// Each workspace looks for ignore files in all the folders above it, so deep ones cost much.
const MAX_DEPTH: usize = 64;

/// The scenario files that the workbench writes, in a workspace's own folder.
pub const WHAT_IFS: &str = "what-if.yaml";
pub const REVIEWED: &str = "reviewed.yaml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workspace {
    pub root: PathBuf,
    /// A policy to use in place of the folder's own.
    pub chosen_policy: Option<PathBuf>,
    /// The files and folders to read.
    pub targets: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scenarios,
    Log,
    /// `policy.NAME.yaml`, which must parse but is not used.
    AlternativePolicy,
}

/// What a workspace holds right now.
#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<(PathBuf, Kind)>,
    pub folders: Vec<PathBuf>,
    /// The folders below that have a policy of their own.
    pub nested: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_app_settings(path: &Path) -> bool {
    let name = lower_name(path);
    name.starts_with("appsettings") && Format::of(path) == Some(Format::Json)
}

pub fn is_log(path: &Path) -> bool {
    let name = lower_name(path);
    [".jsonl", ".ndjson"].iter().any(|extension| name.trim_end_matches(".gz").ends_with(extension))
}

pub fn is_main_policy(path: &Path) -> bool {
    Format::of(path).is_some() && path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("policy"))
}

fn is_any_policy(path: &Path) -> bool {
    is_app_settings(path) || (Format::of(path).is_some() && lower_name(path).starts_with("policy."))
}

pub fn policies_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| tidy(&entry.path()));
    let mut policies: Vec<_> =
        paths.filter(|path| is_main_policy(path) && (path.is_file() || !path.exists())).collect();
    policies.sort();
    policies
}

fn has_policy(folder: &Path) -> bool {
    !policies_in(folder).is_empty()
}

/// The path without a leading `./`.
fn tidy(path: &Path) -> PathBuf {
    let path = path.strip_prefix(".").unwrap_or(path);
    if path.as_os_str().is_empty() { ".".into() } else { path.into() }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The folder that a path is, or is in.
pub fn folder_of(path: &Path) -> PathBuf {
    if path.is_dir() { tidy(path) } else { tidy(path.parent().unwrap_or(path)) }
}

/// The nearest folder with a policy, from `folder` up.
fn nearest_home(folder: &Path) -> Option<PathBuf> {
    if has_policy(folder) {
        return Some(folder.into());
    }
    let home = folder.canonicalize().ok()?.ancestors().skip(1).find(|folder| has_policy(folder))?.to_owned();
    let here = Path::new(".").canonicalize().ok()?;
    Some(match (home.strip_prefix(&here), here.strip_prefix(&home)) {
        (Ok(below), _) => tidy(below),
        (_, Ok(above)) => above.components().map(|_| "..").collect(),
        _ => home,
    })
}

/// The folder to use when no path is given, if there is one.
pub fn default_path() -> Option<PathBuf> {
    let (here, default) = (Path::new("."), Path::new(DEFAULT_FOLDER));
    match (has_policy(here), default.is_dir()) {
        (false, true) => Some(default.into()),
        _ => nearest_home(here).map(|_| here.into()),
    }
}

pub fn no_policy(path: &Path) -> Diagnostic {
    Diagnostic::about(path, "no policy.yaml, .yml, .json or .jsonc is here or in a folder above")
        .help("name one with --policy, or make a workspace with `gatelab init`")
}

/// The policy for a request file, or for standard input.
pub fn policy_for(file: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let home = file.and_then(|file| nearest_home(&folder_of(file))).or_else(|| nearest_home(&default_path()?));
    Workspace::whole(home.ok_or_else(|| no_policy(file.unwrap_or(Path::new("."))))?).policy()
}

/// The workspaces that the paths are in, and those below them.
pub fn discover(paths: &[PathBuf], policy: Option<&Path>) -> Result<Vec<Workspace>, Diagnostic> {
    let default = [default_path().unwrap_or_else(|| ".".into())];
    let mut found: Vec<Workspace> = Vec::new();
    for path in if paths.is_empty() { &default } else { paths } {
        fs::metadata(path).map_err(|error| Diagnostic::about(path, format!("cannot be read: {error}")))?;
        for workspace in around(&tidy(path), policy)? {
            match found.iter_mut().find(|known| known.has_policy_of(&workspace)) {
                Some(known) => known.targets.extend(workspace.targets),
                None => found.push(workspace),
            }
        }
    }
    Ok(found)
}

/// The workspace that the paths are in, for a command that judges by one policy.
pub fn the_one(paths: &[PathBuf], policy: Option<&Path>) -> Result<Workspace, Diagnostic> {
    let found = discover(paths, policy)?;
    let is_below_first = |other: &Workspace| other.root.starts_with(&found[0].root) || found[0].root == Path::new(".");
    let was_named = |other: &Workspace| paths.iter().any(|path| other.targets.contains(&tidy(path)));
    match found.iter().skip(1).find(|other| was_named(other) || !is_below_first(other)) {
        Some(other) => {
            Err(Diagnostic::about(&other.root, format!("has another policy than {}", found[0].root.display()))
                .help("name one workspace, or one policy with --policy"))
        }
        None => Ok(found[0].clone()),
    }
}

/// The workspace that a path is in, and those below it. Links can lead in circles, so each is taken once, and under a
/// link's name only if it has no other.
fn around(path: &Path, policy: Option<&Path>) -> Result<Vec<Workspace>, Diagnostic> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting = VecDeque::from([(path.to_owned(), 0)]);
    while let Some((next, depth)) = waiting.pop_front() {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::about(next, format!("workspaces are nested more than {MAX_DEPTH} deep")));
        } else if !seen.insert(real(&next)) {
            continue;
        }
        let (own, nested) = at(&next, policy.filter(|_| depth == 0))?;
        all.extend(own);
        for folder in nested.into_iter().rev() {
            match folder.ancestors().take_while(|up| *up != next).any(Path::is_symlink) {
                true => waiting.push_back((folder, depth + 1)),
                false => waiting.push_front((folder, depth + 1)),
            }
        }
    }
    if all.is_empty() { Err(no_policy(path)) } else { Ok(all) }
}

/// The workspace that a path is in, and the folders of the next ones below.
fn at(path: &Path, policy: Option<&Path>) -> Result<(Option<Workspace>, Vec<PathBuf>), Diagnostic> {
    let folder = folder_of(path);
    if !path.is_dir() && is_any_policy(path) {
        let chosen_policy = policy.or((!is_main_policy(path)).then_some(path)).map(PathBuf::from);
        return Ok((Some(Workspace { chosen_policy, ..Workspace::whole(folder) }), Vec::new()));
    }
    let home = nearest_home(&folder);
    let has_home = home.is_some() || policy.is_some();
    let own = Workspace {
        root: home.unwrap_or(folder),
        chosen_policy: policy.map(PathBuf::from),
        targets: vec![path.into()],
    };
    let listing = own.list();
    if has_home && (own.root == path || listing.nested.is_empty() || !listing.files.is_empty()) {
        return Ok((Some(own), listing.nested));
    }
    // Other files out here are not ours, but scenarios that lost their policy must not drop out of a run.
    match listing.files.iter().find(|(file, _)| holds_scenarios(file)) {
        Some((orphan, _)) => Err(no_policy(orphan)),
        None => Ok((None, listing.nested)),
    }
}

/// Whether a file exists and is one that gatelab reads, so that no output may replace it.
pub fn is_input(path: &Path) -> bool {
    path.is_file() && (is_any_policy(path) || is_log(path) || holds_scenarios(path))
}

fn holds_scenarios(path: &Path) -> bool {
    let holds = |source: Source| {
        let has_list = |all: Vec<Node>| all.iter().any(|root| root.field(SuiteKey::Scenarios).is_some());
        let listed = source.documents().map_or_else(|_| source.text().contains("expect"), has_list);
        listed || super::read::scenario::Suite::parse(&source).is_ok_and(|suite| suite.weight > 0)
    };
    Format::of(path).is_some() && Source::read(path).is_ok_and(holds)
}

impl Workspace {
    pub fn whole(root: PathBuf) -> Self {
        Self { targets: vec![root.clone()], root, chosen_policy: None }
    }

    fn has_policy_of(&self, other: &Self) -> bool {
        self.chosen_policy == other.chosen_policy && (self.chosen_policy.is_some() || self.root == other.root)
    }

    /// The policy's file, as things stand now.
    pub fn policy(&self) -> Result<PathBuf, Diagnostic> {
        if let Some(chosen) = &self.chosen_policy {
            return Ok(chosen.clone());
        }
        match &policies_in(&self.root)[..] {
            [] => Err(no_policy(&self.root)),
            [only] => Ok(only.clone()),
            [first, second, ..] => {
                Err(Diagnostic::about(second, format!("a second policy, beside {}", first.display()))
                    .help("keep one, or name the other policy.NAME.yaml"))
            }
        }
    }

    /// A file in the workspace's own folder.
    pub fn file(&self, name: &str) -> PathBuf {
        tidy(&self.root.join(name))
    }

    pub fn list(&self) -> Listing {
        let mut listing = Listing::default();
        for target in &self.targets {
            if target.is_dir() {
                listing.walk(target);
            } else {
                listing
                    .files
                    .push((target.clone(), if Format::of(target).is_some() { Kind::Scenarios } else { Kind::Log }));
            }
        }
        // One file can be reached by several targets, and a chosen policy can have any name.
        if self.targets.len() > 1 || self.chosen_policy.is_some() {
            let mut seen: HashSet<_> = self.chosen_policy.as_deref().map(real).into_iter().collect();
            listing.files.retain(|(path, _)| seen.insert(real(path)));
        }
        listing
    }
}

impl Listing {
    fn walk(&mut self, folder: &Path) {
        // In a repository, a .gitignore above its top has no say.
        let in_repository = folder.canonicalize().is_ok_and(|real| real.ancestors().any(|up| up.join(".git").exists()));
        let (found_nested, nested) = std::sync::mpsc::channel();
        let walk = WalkBuilder::new(folder)
            .ignore(false)
            .git_global(false)
            .git_exclude(false)
            .require_git(in_repository)
            .add_custom_ignore_filename(".gatelabignore")
            .follow_links(true)
            .filter_entry(move |entry| {
                let is_skipped = entry.file_name().to_string_lossy().starts_with(['.', '#', '~']);
                let is_nested = || entry.file_type().is_some_and(|found| found.is_dir()) && has_policy(entry.path());
                !(is_skipped || is_nested() && found_nested.send(tidy(entry.path())).is_ok())
            })
            .sort_by_file_name(Ord::cmp)
            .build();
        for entry in walk {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.problems.extend(walk_problem(folder, &error));
                    continue;
                }
            };
            let path = tidy(entry.path());
            match (entry.file_type(), kind(&path)) {
                (Some(found), _) if found.is_dir() => self.folders.push(path),
                (Some(found), Some(kind)) if found.is_file() => self.files.push((path, kind)),
                (_, Some(_)) => self.problems.push(Diagnostic::about(path, "is not a regular file")),
                (_, None) => {}
            }
        }
        self.nested.extend(nested.try_iter());
    }
}

fn kind(path: &Path) -> Option<Kind> {
    match Format::of(path) {
        None => is_log(path).then_some(Kind::Log),
        Some(_) if is_main_policy(path) || is_app_settings(path) => None,
        Some(_) => Some(if is_any_policy(path) { Kind::AlternativePolicy } else { Kind::Scenarios }),
    }
}

/// A link that loops, or dangles under a name that is not ours, hides nothing. Anything else might.
fn walk_problem(path: &Path, error: &ignore::Error) -> Option<Diagnostic> {
    match error {
        ignore::Error::Loop { .. } => None,
        ignore::Error::WithDepth { err, .. } => walk_problem(path, err),
        ignore::Error::WithPath { path, err } => {
            let is_ours = kind(path).is_some() && !lower_name(path).starts_with(['.', '#', '~']);
            (is_ours || path.is_dir()).then(|| walk_problem(&tidy(path), err))?
        }
        _ => Some(Diagnostic::about(path, format!("cannot be read: {error}"))),
    }
}
