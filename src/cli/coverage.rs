//! `gatelab coverage`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Exit;
use super::options::{FilterArgs, PolicyArgs};
use super::output::{Output, TextOrJson};
use super::proving::{BudgetArgs, each, load};
use crate::analysis::{self, Keep};
use crate::files::emit::{self, NewScenario};
use crate::files::{self, workspace};
use crate::report::coverage::{self as report, Covered, Total};
use crate::table::{Lens, Table};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab coverage
  gatelab coverage --min 90
  gatelab coverage scenarios --generate scenarios/generated.yaml")]
pub struct Args {
    /// Workspaces, folders or scenario files [default: here, else ./scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write scenarios that catch the missed changes to a new file, for the first workspace only
    #[arg(long, value_name = "FILE")]
    generate: Option<PathBuf>,
    /// Exit 1 if a workspace catches fewer of the changes that alter a decision
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    min: f64,
    #[command(flatten)]
    output: Output<TextOrJson>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or("write a number from 0 to 100")
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut workspaces = workspace::discover(&args.paths, args.policy.policy.as_deref())?;
    if let Some(file) = &args.generate {
        if file.symlink_metadata().is_ok() {
            bail!("{} exists, and --generate overwrites nothing; choose another name", file.display());
        } else if files::Format::of(file).is_none() {
            bail!("{} would not be read as scenarios; end its name with .yaml or .json", file.display());
        }
        workspaces.truncate(1);
    }
    let witnesses = matches!(args.output.format(), Some(TextOrJson::Json));
    let keep = Keep { witnesses, scenarios: args.generate.is_some() };
    let covered = each(workspaces, |workspace| {
        let (policy, snapshot) = load(workspace, args.policy.options())?;
        let table = Table::new(Lens::new(policy, args.policy.enforce), &snapshot.sheets, None);
        let coverage = analysis::coverage(&table, &args.filter.get(), keep, args.budget.start());
        Ok(Covered { policy: table.lens.policy.source.path.clone(), coverage })
    })?;
    let scenarios = covered.first().map_or_default(|first| first.coverage.scenarios.as_slice());
    let generated = args.generate.as_deref().filter(|_| !scenarios.is_empty());
    if let Some(file) = generated {
        generate(file, scenarios).with_context(|| format!("cannot write {}", file.display()))?;
    }
    args.output.deliver(|format, palette, out| match format {
        TextOrJson::Text => report::text(&covered, generated, palette, out),
        TextOrJson::Json => report::json(&covered, out),
    })?;
    if Total::of(&covered).undecided > 0 {
        bail!("undecided: there was no time for some changes; raise --timeout");
    }
    Ok(if covered.chunks(1).any(|one| Total::of(one).percent() < args.min) { Exit::Finding } else { Exit::Fine })
}

fn generate(file: &Path, scenarios: &[NewScenario]) -> Result<()> {
    let text = match files::Format::of(file) {
        Some(files::Format::Json) => serde_json::to_string_pretty(scenarios)? + "\n",
        _ => {
            let heading =
                "# Written by `gatelab coverage`. These expect what the policy decides now: check that you agree.\n";
            let item = |scenario| emit::item_lines(&emit::to_node(scenario)).join("\n") + "\n";
            heading.to_owned() + &scenarios.iter().map(item).collect::<Vec<_>>().join("\n")
        }
    };
    Ok(File::create_new(file)?.write_all(text.as_bytes())?)
}
