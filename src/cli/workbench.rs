//! `gatelab`, with no command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use include_dir::Dir;

use super::Exit;
use super::options::PolicyArgs;
use crate::files::workspace::{self, Workspace};
use crate::table::{Filter, Options};
use crate::tui::{self, Launch};

#[derive(clap::Args)]
pub struct Args {
    /// Workspaces, folders, scenario files or logs [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Mark changes against this policy file or git revision [default: the policy at start-up]
    #[arg(long, value_name = "OLD")]
    against: Option<String>,
    /// Start with only the rows that match, such as 'stage:trust -is:passed'
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, value_parser = query)]
    filter: Option<String>,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn query(text: &str) -> Result<String, String> {
    text.parse::<Filter>().map(|_| text.into())
}

pub fn run(Args { mut paths, against, filter, policy }: Args, built_in: &Dir) -> Result<Exit> {
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        let command = crate::text::nearest(&missing.to_string_lossy(), super::commands().iter().map(String::as_str))
            .map(String::from);
        let hint = command.map_or_default(|command| format!("; did you mean `gatelab {command}`?"));
        bail!("{} does not exist{hint}", missing.display());
    }
    let is_bare = |folder| Workspace::whole(folder).list().files.is_empty() && workspace::discover(&[], None).is_err();
    let nothing_in_sight = paths.is_empty() && policy.policy.is_none() && workspace::default_path().is_none_or(is_bare);
    let unpacked = nothing_in_sight.then(|| unpack(built_in)).transpose()?;
    let examples = unpacked.as_ref().map(|folder| folder.path().to_owned());
    paths.extend(examples.clone());
    open(
        Launch { paths, examples, filter: filter.unwrap_or_default(), ..Launch::default() },
        against.as_deref(),
        &policy,
    )
}

/// Finds the workspaces of a launch's paths, and opens the first.
pub fn open(launch: Launch, against: Option<&str>, policy: &PolicyArgs) -> Result<Exit> {
    if !io::stdout().is_terminal() || !io::stdin().is_terminal() {
        bail!("the workbench needs a terminal; use `gatelab check` to run the scenarios without one");
    }
    let paths = &launch.paths;
    let workspaces = match workspace::discover(paths, policy.policy.as_deref()) {
        Ok(workspaces) => workspaces,
        Err(problem) if paths.iter().any(|path| !path.exists()) => bail!(problem),
        // With no policy yet, the workbench opens and waits for one.
        Err(problem) => {
            let targets =
                if paths.is_empty() { vec![workspace::default_path().ok_or(problem)?] } else { paths.clone() };
            vec![Workspace { root: workspace::folder_of(&targets[0]), chosen_policy: None, targets }]
        }
    };
    let against =
        against.zip(workspaces.first()).map(|(old, first)| policy.read_old(old, &first.policy()?)).transpose()?;
    let options = Options { follow_logs: true, ..policy.options() };
    tui::run(Launch { workspaces, against: against.map(Arc::new), options, enforce: policy.enforce, ..launch })
        .map(|()| Exit::Fine)
}

/// The examples are unpacked so that they load the way any other workspace does.
pub fn unpack(examples: &Dir) -> Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("gatelab-examples-").tempdir();
    folder
        .and_then(|folder| examples.extract(folder.path()).map(|()| folder))
        .context("cannot unpack the built-in examples")
}
