//! The files that a workspace holds.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use ignore::WalkBuilder;

use super::{Workspace, has_policy, is_any_policy, is_app_settings, is_log, is_main_policy, lower_name, real, tidy};
use crate::files::{Diagnostic, Format};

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

impl Workspace {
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
