//! Where results and errors go.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, ensure};

use super::Exit;
use crate::files::{Diagnostic, Diagnostics, workspace, write};
use crate::report::Palette;
use crate::text::escape;

#[derive(clap::Args)]
pub struct Output<Format: clap::ValueEnum + Send + Sync + 'static> {
    /// How to write the result [default: as the extension of --output says, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the result to a file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

impl<Format: clap::ValueEnum + Send + Sync> Output<Format> {
    pub fn format(&self) -> Option<Format> {
        self.format.clone().or_else(|| self.by_extension()).or_else(|| Format::from_str("text", false).ok())
    }

    pub fn deliver(&self, write: impl FnOnce(&Format, Palette, &mut dyn Write) -> io::Result<()>) -> Result<()> {
        let format = self.format().context("name a --format")?;
        deliver(self.output.as_deref(), |out| write(&format, palette(self.output.as_deref()), out))
    }

    fn by_extension(&self) -> Option<Format> {
        let extension = self.output.as_ref()?.extension()?.to_str()?.to_lowercase();
        let name = match extension.as_str() {
            "md" => "markdown",
            "htm" => "html",
            "xml" => "junit",
            name => name,
        };
        Format::from_str(name, false).ok()
    }
}

/// Writes a result to a file, or to standard output.
///
/// A reader that stops early, as `head` does, is no error and does not change the exit status.
pub fn deliver(file: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if let Some(file) = file {
        ensure!(
            !workspace::is_input(file),
            "{} is a policy, a scenario file or a log; name another file",
            file.display()
        );
        return write::atomically(file, write).with_context(|| format!("cannot write {}", file.display()));
    }
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// Colour is for a terminal only, and honours `NO_COLOR`.
fn palette(file: Option<&Path>) -> Palette {
    let colour = file.is_none() && AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi;
    if colour { Palette::COLOUR } else { Palette::default() }
}

pub fn complain(message: &dyn std::fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{0}error:{0:#} {message}", Palette::COLOUR.bad);
}

pub fn fail(error: &anyhow::Error) -> Exit {
    match (error.downcast_ref::<Diagnostics>(), error.downcast_ref::<Diagnostic>()) {
        (Some(Diagnostics(all)), _) => all.iter().for_each(|diagnostic| complain(diagnostic)),
        (_, Some(diagnostic)) => complain(diagnostic),
        _ => complain(&escape(&format!("{error:#}"))),
    }
    Exit::BadInput
}

/// Shows the first few invalid lines in full, and counts the rest.
#[derive(Default)]
pub struct InvalidLines(usize);

impl InvalidLines {
    const SHOWN: usize = 10;

    pub fn add(&mut self, problem: &Diagnostic) {
        self.0 += 1;
        if self.0 <= Self::SHOWN {
            complain(problem);
        }
    }

    /// Counts lines that are not there to be shown.
    pub fn add_unseen(&mut self, lines: usize) {
        self.0 += lines;
    }

    pub fn finish(self) -> Exit {
        if self.0 > Self::SHOWN {
            complain(&format!("{} more are invalid too", crate::text::grouped(self.0 - Self::SHOWN)));
        }
        if self.0 > 0 { Exit::BadInput } else { Exit::Fine }
    }
}
