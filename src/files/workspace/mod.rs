//! Which files belong together: a policy, and the scenario files and logs in and below its folder.

mod discover;
mod listing;

use std::fs;
use std::path::{Path, PathBuf};

pub use discover::{DEFAULT_FOLDER, default_path, discover, policy_for, the_one};
pub use listing::{Kind, Listing};

use super::read::scenario::SuiteKey;
use super::syntax::Node;
use super::{Diagnostic, Format, Source};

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

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_app_settings(path: &Path) -> bool {
    let name = lower_name(path);
    name.starts_with("appsettings") && Format::of(path) == Some(Format::Json)
}

pub fn is_log(path: &Path) -> bool {
    let name = lower_name(path);
    [".jsonl", ".ndjson"].iter().any(|extension| name.trim_suffix(".gz").ends_with(extension))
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
    let path = path.trim_prefix(".");
    if path.is_empty() { ".".into() } else { path.into() }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The folder that a path is, or is in.
pub fn folder_of(path: &Path) -> PathBuf {
    if path.is_dir() { tidy(path) } else { tidy(path.parent().unwrap_or(path)) }
}

pub fn no_policy(path: &Path) -> Diagnostic {
    Diagnostic::about(path, "no policy.yaml, .yml, .json or .jsonc is here or in a folder above")
        .help("name one with --policy, or make a workspace with `gatelab init`")
}

/// Whether a file exists and is one that gatelab reads, so that no output may replace it.
pub fn is_input(path: &Path) -> bool {
    path.is_file() && (is_any_policy(path) || is_log(path) || holds_scenarios(path))
}

fn holds_scenarios(path: &Path) -> bool {
    let holds = |source: Source| {
        let has_list = |all: Vec<Node>| all.iter().any(|root| root.field(SuiteKey::Scenarios).is_some());
        let listed =
            source.parse().map(|parsed| parsed.documents).map_or_else(|_| source.text().contains("expect"), has_list);
        listed || super::read::scenario::Suite::parse(&source).is_ok_and(|suite| suite.weight > 0)
    };
    Format::of(path).is_some() && Source::read(path).is_ok_and(holds)
}

impl Workspace {
    /// Whether a file is among those to read, or in one of those folders.
    pub fn covers(&self, path: &Path) -> bool {
        self.targets.iter().any(|target| real(path).starts_with(real(target)))
    }

    pub fn whole(root: PathBuf) -> Self {
        Self { targets: vec![root.clone()], root, chosen_policy: None }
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
}
