//! `gatelab lint`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Exit;
use super::options::PolicyArgs;
use super::output::{Output, TextOrJson};
use super::proving::{BudgetArgs, each};
use crate::analysis;
use crate::files::workspace;
use crate::report::lint::{self as report, Linted};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab lint
  gatelab lint --policy appsettings.json --format json")]
pub struct Args {
    /// Workspaces or policy files [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: Output<TextOrJson>,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let linted = each(workspace::discover(&args.paths, args.policy.policy.as_deref())?, |workspace| {
        let file = args.policy.read_at(&workspace.policy()?)?;
        Ok(Linted { lint: analysis::lint(&file, args.policy.enforce, args.budget.start()), policy: file.source.path })
    })?;
    args.output.deliver(|format, palette, out| match format {
        TextOrJson::Text => report::text(&linted, palette, out),
        TextOrJson::Json => report::json(&linted, out),
    })?;
    if linted.iter().any(|linted| linted.lint.undecided) {
        bail!("undecided: the proofs ran out of time, so there may be more findings; raise --timeout");
    }
    Ok(if linted.iter().all(|linted| linted.lint.findings.is_empty()) { Exit::Fine } else { Exit::Finding })
}
