//! `gatelab lint`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Exit;
use super::options::PolicyArgs;
use super::output::{deliver, palette};
use super::proving::{BudgetArgs, each};
use crate::analysis;
use crate::files::{Source, workspace};
use crate::report::lint::{self as report, Linted};

/// Find dead, shadowed and misleading settings
///
/// Exits 1 if there is a finding. Silence one that is intended with `lint: {allow: [ID]}`, at the top of the policy
/// or on its rule or profile.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab lint
  gatelab lint --policy appsettings.json --format json")]
pub struct Args {
    /// Workspaces or policy files [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the result to a file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: &Args) -> Result<Exit> {
    let linted = each(workspace::discover(&args.paths, args.policy.policy.as_deref())?, |workspace| {
        let file = args.policy.options().policy(Source::read(&workspace.policy()?)?)?;
        Ok(Linted { lint: analysis::lint(&file, args.policy.enforce, args.budget.start()), policy: file.source.path })
    })?;
    deliver(args.output.as_deref(), |out| match args.format {
        Format::Text => report::text(&linted, palette(args.output.as_deref()), out),
        Format::Json => report::json(&linted, out),
    })?;
    if linted.iter().any(|linted| linted.lint.undecided) {
        bail!("undecided: the proofs ran out of time, so there may be more findings; raise --timeout");
    }
    Ok(if linted.iter().all(|linted| linted.lint.findings.is_empty()) { Exit::Fine } else { Exit::Finding })
}
