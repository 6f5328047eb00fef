//! What the commands that prove things have in common.

use std::sync::Arc;
use std::time::Duration;

use crate::analysis::Budget;
use crate::files::workspace::Workspace;
use crate::files::{Diagnostics, PolicyFile};
use crate::table::{Loader, Options, Snapshot};

#[derive(clap::Args)]
pub struct BudgetArgs {
    /// Give up on a workspace's proofs after this long, and exit 2
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("write a number of seconds, such as 30 or 0.5")
}

impl BudgetArgs {
    pub fn start(&self) -> Budget {
        Budget::of(self.timeout)
    }
}

/// A workspace's policy and rows, unless a file has a mistake.
pub fn load(workspace: Workspace, options: Options) -> Result<(Arc<PolicyFile>, Snapshot), Diagnostics> {
    let mut loader = Loader::new(workspace, options);
    loader.refresh();
    let mut snapshot = loader.snapshot();
    match snapshot.policy.take() {
        Some(policy) if snapshot.problems.is_empty() => Ok((policy, snapshot)),
        _ => Err(Diagnostics(snapshot.problems)),
    }
}

/// Works on every workspace, so that one run shows the mistakes of all.
pub fn each<T>(
    workspaces: Vec<Workspace>,
    mut work: impl FnMut(Workspace) -> Result<T, Diagnostics>,
) -> Result<Vec<T>, Diagnostics> {
    let (mut done, mut problems) = (Vec::new(), Vec::new());
    for workspace in workspaces {
        match work(workspace) {
            Ok(result) => done.push(result),
            Err(Diagnostics(found)) => problems.extend(found),
        }
    }
    if problems.is_empty() { Ok(done) } else { Err(Diagnostics(problems)) }
}
