//! `gatelab check`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Exit;
use super::options::{FilterArgs, PolicyArgs};
use super::output::{InvalidLines, Output};
use super::proving::{BudgetArgs, each, load};
use crate::analysis;
use crate::engine::Status;
use crate::files::workspace::{self, Workspace};
use crate::files::{Diagnostic, Diagnostics};
use crate::report::check::{self as report, Checked};
use crate::table::{Counts, Lens, Options, Sort, Table};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab check
  gatelab check scenarios/peers.yaml --filter 'stage:trust'
  gatelab check --policy policy.strict.yaml --enforce
  gatelab check --output results.xml")]
pub struct Args {
    /// Workspaces, folders or scenario files [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut rows = 0;
    let checked =
        each(workspace::discover(&args.paths, args.policy.policy.as_deref())?, |one| check(one, args, &mut rows))?;
    let total = report::total(&checked);
    if total.passed + total.failed == 0 {
        bail!("the filter matches no scenario that has an `expect`, so nothing was checked");
    }
    args.output.deliver(|format, palette, out| match format {
        Format::Text => report::text(&checked, palette, out),
        Format::Json => report::json(&checked, out),
        Format::Junit => report::junit(&checked, out),
    })?;

    let mut invalid = InvalidLines::default();
    if total.status(Status::Invalid) > 0 {
        checked.iter().flat_map(Checked::rows).filter_map(|row| row.problem()).for_each(|problem| invalid.add(problem));
    }
    if checked.iter().flat_map(|workspace| &workspace.invariants).any(|invariant| invariant.passed.is_none()) {
        bail!("undecided: the proof of an invariant ran out of time; raise --timeout");
    }
    // Freeing millions of rows one by one would only delay the exit.
    std::mem::forget(checked);
    Ok(invalid.finish().max(if total.failed > 0 { Exit::Finding } else { Exit::Fine }))
}

/// `rows` counts those of all the workspaces so far.
fn check(workspace: Workspace, args: &Args, rows: &mut usize) -> Result<Checked, Diagnostics> {
    let root = workspace.root.clone();
    let (policy, snapshot) = load(workspace, Options { rows_elsewhere: *rows, ..args.policy.options() })?;
    let suites = || snapshot.sheets.iter().flat_map(|sheet| &sheet.suite);
    *rows += suites().map(|suite| suite.weight).sum::<usize>();
    let table = Table::new(Lens::new(policy, args.policy.enforce), &snapshot.sheets, None);
    let selection = table.select(&args.filter.get(), Sort::File);
    let has_invariants = suites().any(|suite| !suite.invariants.is_empty());
    if selection.counts.passed + selection.counts.failed == 0 && !has_invariants {
        let problem = Diagnostic::about(root, "this workspace checks nothing");
        return Err(problem.help("add a scenario file whose scenarios have an `expect`").into());
    }
    let (mut counts, mut invariants) = (selection.counts, Vec::new());
    if args.filter.is_given() {
        counts = Counts::default();
        selection.iter().for_each(|id| counts.add(&table.row(id), 1));
    } else {
        let policy = &table.lens.policy.policy;
        invariants = analysis::invariants(policy, &snapshot.sheets, args.policy.as_if(), args.budget.start());
    }
    for invariant in &invariants {
        *if invariant.passed == Some(true) { &mut counts.passed } else { &mut counts.failed } += 1;
    }
    Ok(Checked { root, table, rows: selection, invariants, counts, skipped_logs: snapshot.skipped_logs })
}
