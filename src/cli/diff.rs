//! `gatelab diff`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Exit;
use super::options::{FilterArgs, PolicyArgs};
use super::output::Output;
use super::proving::{BudgetArgs, each, load};
use crate::analysis::{self, Comparison};
use crate::files::log::{Chunk, Log};
use crate::files::workspace::{self, Kind, Workspace};
use crate::files::{Diagnostics, revision};
use crate::report::diff::{self as report, Compared, Rows};
use crate::table::{Filter, Lens, Sheet, Sort, Table};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab diff HEAD
  gatelab diff policy.old.yaml scenarios traffic.jsonl
  gatelab diff origin/main --output comment.md")]
pub struct Args {
    /// A git revision, for every workspace below, or a policy file, for the first
    old: String,
    /// Workspaces, folders, scenario files or logs [default: here, else ./scenarios]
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
    Markdown,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut workspaces = workspace::discover(&args.paths, args.policy.policy.as_deref())?;
    if Path::new(&args.old).is_file() {
        workspaces.truncate(1);
    }
    // A workspace that the revision does not hold is new. If none is there, the revision is the mistake.
    let new_policy =
        |workspace: &Workspace| workspace.policy().ok().filter(|path| revision::read(&args.old, path).is_err());
    let mut unmatched = Vec::new();
    if workspaces.len() > 1 && workspaces.iter().any(|workspace| new_policy(workspace).is_none()) {
        workspaces.retain(|workspace| new_policy(workspace).map(|path| unmatched.push(path)).is_none());
    } else {
        workspaces.truncate(1);
    }
    let folders = workspaces.iter().take(1).flat_map(|first| &first.targets).filter(|target| target.is_dir());
    unmatched.extend(folders.flat_map(|folder| revision::removed_policies(&args.old, folder)));
    let compared = each(workspaces, |workspace| compare(workspace, args))?;
    args.output.deliver(|format, palette, out| match format {
        Format::Text => report::text(&compared, &unmatched, palette, out),
        Format::Json => report::json(&compared, &unmatched, out),
        Format::Markdown => report::markdown(&compared, &unmatched, out),
    })?;
    Ok(match report::verdict(&compared, &unmatched) {
        Comparison::Undecided => bail!("undecided: the proof ran out of time; raise --timeout"),
        Comparison::Looser | Comparison::Mixed => Exit::Finding,
        _ if compared.iter().any(|one| !one.diff.stale_versions.is_empty()) => Exit::Finding,
        _ => Exit::Fine,
    })
}

fn compare(mut workspace: Workspace, args: &Args) -> Result<Compared, Diagnostics> {
    // Logs are streamed below, and never held whole.
    let logs = workspace.list().files.into_iter().filter(|(_, kind)| *kind == Kind::Log);
    workspace.targets.retain(|target| target.is_dir() || crate::files::Format::of(target).is_some());
    let (new, snapshot) = load(workspace, args.policy.options())?;
    let old = Arc::new(args.policy.read_old(&args.old, &new.source.path)?);
    let diff = analysis::diff(&old.policy, &new.policy, args.policy.enforce, args.budget.start());

    let (lens, filter) = (
        Lens { policy: Arc::clone(&new), baseline: Arc::clone(&old), enforce: args.policy.enforce },
        args.filter.get(),
    );
    let mut rows = count(&snapshot.sheets, &lens, &filter);
    for (path, _) in logs {
        let mut log = Log::open(&path)?;
        let in_chunk = |chunk: &Chunk| count(&[Arc::new(Sheet::of_chunk(&path, chunk, true))], &lens, &filter);
        while let Some(parts) = log.advance(in_chunk)? {
            parts.into_iter().for_each(|part| rows.merge(&part));
        }
    }
    Ok(Compared { old, new, diff, rows })
}

fn count(sheets: &[Arc<Sheet>], lens: &Lens, filter: &Filter) -> Rows {
    let as_written = Table::new(lens.clone(), sheets, None);
    let enforced = lens.enforced().map(|lens| Table::new(lens, sheets, Some(&as_written)));
    let mut rows = Rows::default();
    rows.ignored_keys.extend(sheets.iter().flat_map(|sheet| sheet.ignored_keys.iter().cloned()));
    for id in as_written.select(filter, Sort::File).iter() {
        rows.add(&as_written.row(id), &enforced.as_ref().unwrap_or(&as_written).row(id));
    }
    rows
}
