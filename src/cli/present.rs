//! `gatelab present`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use include_dir::Dir;

use super::Exit;
use super::options::PolicyArgs;
use super::output::deliver;
use super::{proving, workbench};
use crate::files::workspace;
use crate::lesson;
use crate::report::handout::handout;
use crate::table::{Filter, Lens, Sort, Table};
use crate::tui::{Launch, Show};

/// The folder of the course among the built-in examples.
const COURSE: &str = "course";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatelab present                         teach the built-in course
  gatelab present --quiz
  gatelab present scenarios/peers.yaml
  gatelab present --handout course.md")]
pub struct Args {
    /// A workspace or a scenario file [default: the built-in course]
    path: Option<PathBuf>,
    /// Have the room pick each decision and stage before it is shown
    #[arg(long)]
    quiz: bool,
    /// Write the slides as Markdown, with the answers at the end
    #[arg(long, value_name = "FILE")]
    handout: Option<PathBuf>,
    /// Show only the scenarios that match, as with / in the workbench
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, value_parser = workbench::query)]
    filter: Option<String>,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: Args, built_in: &Dir) -> Result<Exit> {
    let examples = args.path.is_none().then(|| workbench::unpack(built_in)).transpose()?;
    let paths = Vec::from_iter(args.path.or_else(|| Some(examples.as_ref()?.path().join(COURSE))));
    let filter = args.filter.unwrap_or_default();
    let Some(file) = args.handout else {
        let show = Some(if args.quiz { Show::Quiz } else { Show::Lesson });
        let examples = examples.as_ref().map(|folder| folder.path().into());
        return workbench::open(Launch { paths, examples, filter, show, ..Launch::default() }, None, &args.policy);
    };
    let is_named = |kind: &&str| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
    ensure!(!["html", "htm", "pdf", "docx", "pptx"].iter().any(is_named), "a handout is Markdown; end its name in .md");
    let (policy, snapshot) =
        proving::load(workspace::the_one(&paths, args.policy.policy.as_deref())?, args.policy.options())?;
    let table = Table::new(Lens::new(policy, args.policy.enforce), &snapshot.sheets, None);
    let deck =
        lesson::deck(&table, &table.select(&filter.parse::<Filter>().unwrap_or_default(), Sort::File), args.quiz);
    ensure!(!deck.is_empty(), "there is no scenario to put in a handout");
    deliver(Some(&file), |out| handout(&table, &deck, args.quiz, out)).map(|()| Exit::Fine)
}
