//! The command line. Exit 0: all is well. 1: a finding. 2: bad input or usage.

mod check;
mod coverage;
mod diff;
mod eval;
mod lint;
mod options;
mod output;
mod present;
mod proving;
mod report;
mod serve;
mod setup;
mod workbench;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// A workbench for the policies that admit or refuse AI agents' requests.
///
/// With no command, gatelab opens the workbench: a live grid of each scenario's decision, which follows your
/// files as you save them.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 100,
    after_help = "\
Examples:
  gatelab                    open the workspace here, else ./scenarios, else the built-in examples
  gatelab init               start a workspace in ./scenarios
  gatelab check              run every scenario, as CI would
  gatelab eval request.json  decide one request

Exit status: 0 all is well, 1 a finding, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: workbench::Args,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Eval(eval::Args),
    Report(report::Args),
    Diff(diff::Args),
    Lint(lint::Args),
    Coverage(coverage::Args),
    Present(present::Args),
    Serve(serve::Args),
    Init(setup::Init),
    Token(serve::Token),
    Schema(setup::Schema),
    Completions(setup::Completions),
}

/// How a command ended, mildest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    Fine,
    Finding,
    BadInput,
}

/// `examples` is the `scenarios` folder, as built into the binary.
pub fn main(examples: &include_dir::Dir) -> ExitCode {
    let cli = Cli::parse();
    let exit = match cli.command {
        None => workbench::run(cli.workbench, examples),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Eval(args)) => eval::run(&args),
        Some(Command::Report(args)) => report::run(&args),
        Some(Command::Diff(args)) => diff::run(&args),
        Some(Command::Lint(args)) => lint::run(&args),
        Some(Command::Coverage(args)) => coverage::run(&args),
        Some(Command::Present(args)) => present::run(args, examples),
        Some(Command::Serve(args)) => serve::run(&args),
        Some(Command::Token(args)) => serve::token(&args),
        Some(Command::Init(args)) => setup::init(&args),
        Some(Command::Schema(args)) => setup::schema(&args),
        Some(Command::Completions(args)) => setup::completions(&args),
    };
    ExitCode::from(exit.unwrap_or_else(|error| output::fail(&error)) as u8)
}

fn commands() -> Vec<String> {
    Cli::command().get_subcommands().map(|command| command.get_name().into()).collect()
}
