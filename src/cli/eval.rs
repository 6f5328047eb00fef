//! `gatelab eval`

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::Exit;
use super::options::PolicyArgs;
use super::output::{self, InvalidLines};
use crate::engine::{Assumptions, Decision, Mode, Policy, Step};
use crate::files::log::{self, Line, Log, RawLine};
use crate::files::read::record::Allow;
use crate::files::stream::Splitter;
use crate::files::{Diagnostic, Diagnostics, Format, Source, workspace};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"caller": "agent/planner", "intent": "deploy"}' | gatelab eval
  gatelab eval request.yaml --trace
  gatelab eval monday.jsonl.gz --policy appsettings.json --enforce
  gatelab eval task.json --inline-policy"#)]
pub struct Args {
    /// One request (.json, .yaml) or a log (.jsonl, .ndjson, .gz) [default: JSON values on standard input]
    file: Option<PathBuf>,
    /// Add the outcome of all 14 stages
    #[arg(long)]
    trace: bool,
    /// Decide each request by the `policy` that it brings, as the environment model's documents do
    #[arg(long, conflicts_with = "policy")]
    inline_policy: bool,
    #[command(flatten)]
    policy: PolicyArgs,
}

struct Decider<'a> {
    path: &'a Path,
    /// `None` if each request brings its own.
    policy: Option<Policy>,
    assume: Assumptions,
    as_if: Option<Mode>,
    trace: bool,
}

/// Some requests' answers, ready to print.
#[derive(Default)]
struct Answers {
    json: Vec<u8>,
    refused: bool,
    invalid: Vec<Diagnostic>,
}

/// Prints answers, and remembers what they mean for the exit status.
#[derive(Default)]
struct Printer {
    exit: Option<Exit>,
    invalid: InvalidLines,
}

pub fn run(args: &Args) -> Result<Exit> {
    let file = args.file.as_deref().filter(|file| *file != Path::new("-"));
    let decider = Decider {
        path: file.unwrap_or(Path::new("<stdin>")),
        policy: if args.inline_policy { None } else { Some(args.policy.read(file)?.policy) },
        assume: args.policy.options().assume,
        as_if: args.policy.as_if(),
        trace: args.trace,
    };
    let mut printer = Printer::default();
    let done = match file {
        Some(file) if workspace::is_log(file) => decider.log(&mut printer),
        Some(file) if Format::of(file).is_some() => decider.document(&mut printer),
        Some(file) => {
            decider.stream(File::open(file).with_context(|| format!("cannot read {}", file.display()))?, &mut printer)
        }
        None => {
            if io::stdin().is_terminal() {
                let _ =
                    writeln!(io::stderr(), "Type requests as JSON, such as {{\"intent\": \"deploy\"}}. Ctrl-D ends.");
            }
            decider.stream(io::stdin().lock(), &mut printer)
        }
    };
    match done {
        // The requests that no one waited for were not decided, so this is no success.
        Err(error) if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) => {
            return Ok(Exit::BadInput);
        }
        done => done?,
    }
    let Some(exit) = printer.exit else { bail!("{} holds no request", decider.path.display()) };
    // Freeing the policy would only delay the exit.
    std::mem::forget(decider);
    Ok(exit.max(printer.invalid.finish()))
}

impl Printer {
    fn print(&mut self, answers: Answers) -> io::Result<()> {
        if !answers.json.is_empty() {
            self.exit = self.exit.max(Some(if answers.refused { Exit::Finding } else { Exit::Fine }));
        }
        io::stdout().write_all(&answers.json)?;
        answers.invalid.iter().for_each(|problem| self.invalid.add(problem));
        Ok(())
    }
}

impl Decider<'_> {
    fn allow(&self) -> Allow<'static> {
        if self.policy.is_some() { Allow::Nothing } else { Allow::InlinePolicy }
    }

    fn document(&self, printer: &mut Printer) -> Result<()> {
        let mut answers = Answers::default();
        match Source::read(self.path)?.record(self.allow()) {
            Ok(record) => self.answer(Ok(record), &mut answers),
            Err(Diagnostics(mut problems)) => {
                self.answer(Err(Box::new(problems.remove(0))), &mut answers);
                answers.invalid.extend(problems);
            }
        }
        Ok(printer.print(answers)?)
    }

    fn log(&self, printer: &mut Printer) -> Result<()> {
        let mut log = Log::open(self.path)?;
        let answer = |chunk: &log::Chunk| {
            let mut answers = Answers::default();
            chunk.lines().for_each(|(number, line)| self.read(number, &line, &mut answers));
            answers
        };
        while let Some(parts) = log.advance(answer)? {
            parts.into_iter().try_for_each(|answers| printer.print(answers))?;
        }
        Ok(())
    }

    fn stream(&self, input: impl Read, printer: &mut Printer) -> Result<()> {
        let (mut input, mut splitter, mut buffer) = (log::decoded(input), Splitter::default(), vec![0; 64 << 10]);
        loop {
            let mut answers = Answers::default();
            let found = &mut |number, value: RawLine| self.read(number, &value, &mut answers);
            let length = input.read(&mut buffer).with_context(|| format!("cannot read {}", self.path.display()))?;
            if length == 0 {
                splitter.finish(found);
                return Ok(printer.print(answers)?);
            }
            splitter.feed(&buffer[..length], found);
            printer.print(answers)?;
        }
    }

    fn read(&self, number: u64, line: &RawLine, answers: &mut Answers) {
        if let Some(line) = line.read(self.path, number, self.allow()) {
            self.answer(line, answers);
        }
    }

    fn answer(&self, line: Line, answers: &mut Answers) {
        #[derive(Serialize)]
        struct Answer {
            #[serde(flatten)]
            decision: Decision,
            #[serde(skip_serializing_if = "Option::is_none")]
            trace: Option<Vec<Step>>,
        }
        let answer = match line {
            Ok(record) => {
                let inline = record.policy.map(|policy| Policy { assume: self.assume.clone(), ..*policy });
                let Some(policy) = self.policy.as_ref().or(inline.as_ref()) else { return };
                let explanation = policy.explain(record.request.facts(), self.as_if);
                let decision = explanation.decision(record.request.id.as_deref());
                Answer { decision, trace: self.trace.then(|| explanation.trace()) }
            }
            Err(problem) => {
                let decision = Decision::invalid(problem.reason(), problem.position.map(|(line, _)| line));
                answers.invalid.push(*problem);
                Answer { decision, trace: None }
            }
        };
        answers.refused |= !answer.decision.admitted;
        if let Err(error) = serde_json::to_writer(&mut answers.json, &answer) {
            output::complain(&error);
        }
        answers.json.push(b'\n');
    }
}
