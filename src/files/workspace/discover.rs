//! From the paths on a command line to the workspaces that they mean.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::{Workspace, folder_of, has_policy, holds_scenarios, is_any_policy, is_main_policy, no_policy, real, tidy};
use crate::files::Diagnostic;

/// Where workspaces are looked for if the current folder is not one.
pub const DEFAULT_FOLDER: &str = "scenarios";

/// Each workspace looks for ignore files in all the folders above it, so deep ones cost much.
const MAX_DEPTH: usize = 64;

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

/// The policy for a request file, or for standard input.
pub fn policy_for(file: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let home = file.and_then(|file| nearest_home(&folder_of(file))).or_else(|| nearest_home(&default_path()?));
    Workspace::whole(home.ok_or_else(|| no_policy(file.unwrap_or(Path::new("."))))?).policy()
}

/// The workspaces that the paths are in, and those below them.
pub fn discover(paths: &[PathBuf], policy: Option<&Path>) -> Result<Vec<Workspace>, Diagnostic> {
    let default = [default_path().unwrap_or_else(|| ".".into())];
    let (mut found, mut places) = (Vec::<Workspace>::new(), HashMap::new());
    for path in if paths.is_empty() { &default } else { paths } {
        fs::metadata(path).map_err(|error| Diagnostic::about(path, format!("cannot be read: {error}")))?;
        for workspace in around(&tidy(path), policy)? {
            let place =
                *places.entry(real(workspace.chosen_policy.as_ref().unwrap_or(&workspace.root))).or_insert(found.len());
            match found.get_mut(place) {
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
