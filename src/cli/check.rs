//! `gatelab check`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Exit;
use super::options::PolicyArgs;
use super::output::{InvalidLines, deliver, palette};
use crate::engine::Status;
use crate::files::workspace::{self, Workspace};
use crate::files::{Diagnostic, Diagnostics};
use crate::report::check::{self as report, Checked};
use crate::table::{Counts, Filter, Lens, Loader, Sort, Table};

/// Run the scenarios of every workspace below a path
///
/// Exits 1 if an expectation fails, and 2 if a file has a mistake or a workspace checks nothing.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab check
  gatelab check scenarios/peers.yaml --filter 'stage:trust'
  gatelab check --policy policy.strict.yaml --enforce
  gatelab check --format junit --output results.xml")]
pub struct Args {
    /// Workspaces, folders or scenario files [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the result to a file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run only the rows that match, as with / in the workbench
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<Filter>,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (mut checked, mut problems) = (Vec::new(), Vec::new());
    for workspace in workspace::discover(&args.paths, args.policy.policy.as_deref())? {
        match check(workspace, args) {
            Ok(workspace) => checked.push(workspace),
            Err(Diagnostics(found)) => problems.extend(found),
        }
    }
    if !problems.is_empty() {
        bail!(Diagnostics(problems));
    }
    let total = report::total(&checked);
    if total.passed + total.failed == 0 {
        bail!("the filter matches no scenario that has an `expect`, so nothing was checked");
    }
    deliver(args.output.as_deref(), |out| match args.format {
        Format::Text => report::text(&checked, palette(args.output.as_deref()), out),
        Format::Json => report::json(&checked, out),
        Format::Junit => report::junit(&checked, out),
    })?;

    let mut invalid = InvalidLines::default();
    if total.status(Status::Invalid) > 0 {
        checked.iter().flat_map(Checked::rows).filter_map(|row| row.problem()).for_each(|problem| invalid.add(problem));
    }
    // Freeing millions of rows one by one would only delay the exit.
    std::mem::forget(checked);
    Ok(invalid.finish().max(if total.failed > 0 { Exit::Finding } else { Exit::Fine }))
}

fn check(workspace: Workspace, args: &Args) -> Result<Checked, Diagnostics> {
    let root = workspace.root.clone();
    let mut loader = Loader::new(workspace, args.policy.options());
    loader.refresh();
    let snapshot = loader.snapshot();
    let Some(policy) = snapshot.policy.filter(|_| snapshot.problems.is_empty()) else {
        return Err(Diagnostics(snapshot.problems));
    };
    let table = Table::new(Lens::new(policy, args.policy.enforce), &snapshot.sheets, None);
    let selection = table.select(&args.filter.clone().unwrap_or_default(), Sort::File);
    if selection.counts.passed + selection.counts.failed == 0 {
        let problem = Diagnostic::about(root, "this workspace checks nothing");
        return Err(problem.help("add a scenario file whose scenarios have an `expect`").into());
    }
    let mut counts = selection.counts;
    if args.filter.is_some() {
        counts = Counts::default();
        selection.rows.iter().for_each(|id| counts.add(&table.row(*id)));
    }
    Ok(Checked { root, table, rows: selection.rows, counts, skipped_logs: snapshot.skipped_logs })
}
