//! `gatelab init`, `schema` and `completions`

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::CommandFactory;

use super::output::deliver;
use super::{Cli, Exit};
use crate::files::{schema, workspace};
use crate::text::escape;

const STARTER: [(&str, &str); 2] =
    [("policy.yaml", include_str!("starter/policy.yaml")), ("scenarios.yaml", include_str!("starter/scenarios.yaml"))];

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gatelab init\n  gatelab init policies/billing")]
pub struct Init {
    /// The folder to write to
    #[arg(default_value = workspace::DEFAULT_FOLDER)]
    dir: PathBuf,
}

pub fn init(Init { dir }: &Init) -> Result<Exit> {
    let starter = STARTER.map(|(name, text)| (dir.join(name), text));
    let taken = starter.iter().map(|(path, _)| path.clone()).find(|path| path.symlink_metadata().is_ok());
    if let Some(taken) = workspace::policies_in(dir).pop().or(taken) {
        bail!("{} exists, and init overwrites nothing; name another folder", taken.display());
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot make the folder {}", dir.display()))?;
    for (path, text) in &starter {
        let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    let name = dir.to_string_lossy();
    let path = match workspace::default_path() {
        Some(default) if default == *dir => String::new(),
        _ => format!(" {}", escape(&shlex::try_quote(&name).unwrap_or_default())),
    };
    deliver(None, |out| {
        starter.iter().try_for_each(|(path, _)| writeln!(out, "Wrote {}", escape(&path.to_string_lossy())))?;
        writeln!(out, "\nOpen it with `gatelab{path}`, and run it in CI with `gatelab check{path}`.")
    })?;
    Ok(Exit::Fine)
}

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  gatelab schema policy > scenarios/.policy.schema.json

Then start policy.yaml with the line
  # yaml-language-server: $schema=.policy.schema.json
The leading dot keeps the schema from being read as a scenario file.")]
pub struct Schema {
    /// The kind of file
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Policy,
    Scenarios,
}

pub fn schema(Schema { kind }: &Schema) -> Result<Exit> {
    let schema = match kind {
        Kind::Policy => schema::policy(),
        Kind::Scenarios => schema::scenarios(),
    };
    deliver(None, |out| writeln!(out, "{schema:#}")).map(|()| Exit::Fine)
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(gatelab completions bash)
  gatelab completions fish > ~/.config/fish/completions/gatelab.fish")]
pub struct Completions {
    /// Your shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn completions(Completions { shell }: &Completions) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut Cli::command(), "gatelab", &mut script);
    deliver(None, |out| out.write_all(&script)).map(|()| Exit::Fine)
}
