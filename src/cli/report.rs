//! `gatelab report`

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::Exit;
use super::options::{FilterArgs, PolicyArgs};
use super::output::{InvalidLines, Output, complain};
use crate::files::log::Log;
use crate::files::read::scenario::Suite;
use crate::files::workspace::{self, Kind, REVIEWED, Workspace};
use crate::files::{Diagnostic, Diagnostics, Source};
use crate::report::review::{self as write, Report};
use crate::review::{Reviewer, verdicts};
use crate::table::{Lens, Sheet, Table};
use crate::text::brief;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab report scenarios/dry-run
  gatelab report monday.jsonl.gz tuesday.jsonl.gz --policy policy.yaml
  gatelab report --against main --format markdown
  gatelab report --filter 'time>2026-12-01' --output report.html")]
pub struct Args {
    /// Logs, or a workspace that holds them [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show what changes from this policy file or git revision [default: from the decisions in the log]
    #[arg(long, value_name = "OLD")]
    against: Option<String>,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Csv,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::the_one(&args.paths, args.policy.policy.as_deref())?;
    let policy = Arc::new(args.policy.read_at(&workspace.policy()?)?);
    let old = args.against.as_ref().map(|old| args.policy.read_old(old, &policy.source.path)).transpose()?;
    let lens = Lens {
        baseline: old.map_or_else(|| policy.clone(), Arc::new),
        policy: policy.clone(),
        enforce: args.policy.enforce,
    };

    let reviewed = Some(workspace.file(REVIEWED))
        .filter(|path| path.exists())
        .map(|path| Suite::parse(&Source::read(&path)?))
        .transpose()?;
    let filter = args.filter.get();
    let reviewer = Reviewer::new(&policy.policy, &filter, reviewed.as_ref().map_or_default(verdicts::read));
    let count = |file: usize, sheet: Sheet| {
        let ignored_keys = sheet.ignored_keys.clone();
        reviewer.add(&Arc::new(Table::alone(lens.clone(), sheet)), |_| Some(file));
        ignored_keys
    };

    let (files, mut ignored_keys, mut failures) = (traffic(&workspace)?, BTreeSet::new(), Vec::new());
    for (number, path) in files.iter().enumerate() {
        if crate::files::Format::of(path).is_none() {
            let read = stream(path, |sheet| count(number, sheet), &mut ignored_keys);
            failures.extend(read.err());
        } else {
            count(number, Sheet::of_suite(path, Arc::new(Suite::parse(&Source::read(path)?)?)));
        }
    }
    let review = reviewer.finish();
    if review.total == 0 {
        ensure!(failures.is_empty(), Diagnostics(failures));
        bail!(
            "there is no request to report on{}",
            if args.filter.is_given() { " that matches the filter" } else { "" }
        );
    }

    let against = args.against.as_deref().unwrap_or("the decisions in the log");
    let report = Report { review: &review, policy: &policy, files: &files, ignored_keys: &ignored_keys, against };
    args.output.deliver(|format, palette, out| match format {
        Format::Text => write::text(&report, palette, out),
        Format::Json => write::json(&report, out),
        Format::Markdown => write::markdown(&report, out),
        Format::Html => write::html(&report, out),
        Format::Csv => write::csv(&report, out),
    })?;
    let mut invalid = InvalidLines::default();
    review.invalid_lines.iter().for_each(|problem| invalid.add(problem));
    invalid.add_unseen(review.invalid - review.invalid_lines.len());
    failures.iter().for_each(|failure| complain(failure));
    std::mem::forget(review);
    Ok(invalid.finish().max(if failures.is_empty() { Exit::Fine } else { Exit::BadInput }))
}

/// The logs and whatever was named. A workspace with no log is reported on by its scenarios.
fn traffic(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let listing = workspace.list();
    ensure!(listing.problems.is_empty(), Diagnostics(listing.problems));
    let has_logs = listing.files.iter().any(|(_, kind)| *kind == Kind::Log);
    let is_traffic = |(path, kind): &(PathBuf, Kind)| {
        *kind == Kind::Log
            || workspace.targets.contains(path)
            || (*kind == Kind::Scenarios && !has_logs && !path.ends_with(REVIEWED))
    };
    Ok(listing.files.into_iter().filter(is_traffic).map(|(path, _)| path).collect())
}

/// Gives `count` a log piece by piece, with a progress bar if there is a terminal to draw it on.
fn stream(
    path: &Path,
    count: impl Fn(Sheet) -> BTreeSet<String> + Sync,
    ignored_keys: &mut BTreeSet<String>,
) -> Result<(), Diagnostic> {
    let (mut log, mut stderr) = (Log::open(path)?, Some(io::stderr()).filter(IsTerminal::is_terminal));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    loop {
        let parts = log.advance(|chunk| count(Sheet::of_chunk(path, chunk, true)));
        let is_done = !matches!(parts, Ok(Some(_)));
        if let Some(stderr) = &mut stderr {
            let filled = (log.progress() * 24.0) as usize;
            let bar = format!(
                "{}{} {:3.0}% {:.40}",
                "█".repeat(filled),
                "░".repeat(24 - filled),
                log.progress() * 100.0,
                brief(&name)
            );
            let _ = write!(stderr, "\r{}\x1b[K", if is_done { "" } else { &bar });
        }
        match parts? {
            Some(parts) => ignored_keys.extend(parts.into_iter().flatten()),
            None => return Ok(()),
        }
    }
}
