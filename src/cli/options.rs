//! The options that several commands share.

use std::path::{Path, PathBuf};

use crate::engine::{Assumptions, Mode, Word};
use crate::files::read::policy::{AssumeKey, assumption};
use crate::files::syntax::{Data, Node, Span};
use crate::files::{Diagnostics, PolicyFile, Source, revision, workspace};
use crate::table::{Filter, Options};
use crate::text::either;

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Keep only the rows that match, as with / in the workbench
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<Filter>,
}

impl FilterArgs {
    pub fn is_given(&self) -> bool {
        self.filter.is_some()
    }

    pub fn get(&self) -> Filter {
        self.filter.clone().unwrap_or_default()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyArgs {
    /// Use this policy, or Hercules appsettings.json, in place of the nearest one
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Treat DryRun as Enforce
    #[arg(long)]
    pub enforce: bool,
    /// Fill in a fact that requests leave out: trust, classification, schemaVersion, risk or credentialScope
    #[arg(long, value_name = "FACT=VALUE", value_parser = assume)]
    assume: Vec<Assumptions>,
}

fn assume(text: &str) -> Result<Assumptions, String> {
    let (fact, value) = text.split_once('=').ok_or("write it as FACT=VALUE, such as risk=low")?;
    let key = AssumeKey::parse(fact.trim())
        .ok_or_else(|| format!("only {} can be assumed", either(AssumeKey::texts(), 9)))?;
    let mut assume = Assumptions::default();
    let value = Node { data: Data::Quoted(value.trim().into()), span: Span::default() };
    assumption(&mut assume, key, &value).map(|()| assume).map_err(|mistakes| mistakes.to_string())
}

impl PolicyArgs {
    pub fn options(&self) -> Options {
        let assume = self.assume.iter().cloned().fold(Assumptions::default(), |earlier, later| later.or(earlier));
        Options { assume, ..Options::default() }
    }

    pub fn as_if(&self) -> Option<Mode> {
        self.enforce.then_some(Mode::Enforce)
    }

    /// The policy in the file `old`, or the file `present` as of the git revision `old`.
    pub fn read_old(&self, old: &str, present: &Path) -> Result<PolicyFile, Diagnostics> {
        self.options().policy(revision::read(old, present)?)
    }

    pub fn read_at(&self, path: &Path) -> Result<PolicyFile, Diagnostics> {
        self.options().policy(Source::read(path)?)
    }

    /// The chosen policy, or else the one nearest to `file`.
    pub fn read(&self, file: Option<&Path>) -> Result<PolicyFile, Diagnostics> {
        let path = self.policy.clone().map_or_else(|| workspace::policy_for(file), Ok)?;
        self.read_at(&path)
    }
}
