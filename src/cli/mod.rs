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

// Only the command that runs has its options built, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run the scenarios and prove the invariants of every workspace below a path
    ///
    /// Exits 1 if an expectation or an invariant fails, and 2 if a file has a mistake or a workspace checks nothing.
    /// With --filter, no invariant is proved.
    Check(check::Args),
    /// Decide requests, and print one line of JSON for each
    ///
    /// Exits 1 if a request is not admitted, and 2 if one is invalid or there is none.
    Eval(eval::Args),
    /// Say what enforcing the policy would do to the traffic in some logs
    ///
    /// Every request is counted, in groups that share a decision and its causes. Exits 2, after the report, if a line
    /// is invalid.
    Report(report::Args),
    /// Prove what changes from an earlier policy, over every possible request
    ///
    /// The policies are compared as written and as if enforced. Exits 1 if something new is admitted, or if an
    /// environment with a `version` changed and its version did not.
    Diff(diff::Args),
    /// Find dead, shadowed and misleading settings
    ///
    /// Exits 1 if there is a finding. Silence one that is intended with `lint: {allow: [ID]}`, at the top of the policy
    /// or on its rule or profile.
    Lint(lint::Args),
    /// Show which small changes to the policy no scenario would notice
    ///
    /// Each change is caught by an expectation, missed, or proved to alter no decision. Exits 1 below --min.
    Coverage(coverage::Args),
    /// Show scenarios as slides, or write them as a handout
    ///
    /// Space or a clicker moves each request through the pipeline. Presenting writes no file.
    Present(present::Args),
    /// Decide requests over HTTP, by a policy that reloads when it is saved
    ///
    /// Operators call POST /v1/decide, GET /api/mesh/policy/status and POST /api/mesh/policy/dry-run, with the key in
    /// GATELAB_API_KEY if that is set. It must be, unless the server is on loopback. A reverse proxy checks peers' calls
    /// with POST /api/mesh/intent. GET /healthz is open to all.
    Serve(serve::Args),
    /// Start a workspace: a policy and some scenarios that pass
    ///
    /// Nothing is ever overwritten.
    Init(setup::Init),
    /// Make a token for a peer, and the line for its profile
    Token(serve::Token),
    /// Print a JSON Schema, for completion and checks in your editor
    Schema(setup::Schema),
    /// Print tab completions for a shell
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
