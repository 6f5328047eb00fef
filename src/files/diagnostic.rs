//! A mistake as people see it: the place, the line and a suggestion.

use std::fmt;
use std::path::{Path, PathBuf};

use unicode_width::UnicodeWidthStr;

use crate::text::escape;

/// One mistake in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file.
    pub path: PathBuf,
    /// The line and the column in characters, both from 1, unless the whole file is at fault.
    pub position: Option<(u64, usize)>,
    /// What is wrong.
    pub message: String,
    /// As much of the line as is safe to show.
    pub excerpt: Option<Box<Excerpt>>,
    /// What to do about it.
    pub help: Option<String>,
}

/// A line in three parts, escaped for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The text before the mistake.
    pub before: String,
    /// The mistake.
    pub at: String,
    /// The text after it.
    pub after: String,
}

impl Excerpt {
    /// Cuts each part to a length that fits a screen, since a whole file may be one line.
    pub(super) fn new(before: &str, at: &str, after: &str) -> Self {
        let show = |text: &str| escape(&text.replace('\t', "    ")).into_owned();
        let head = |text: &str| text.char_indices().nth(80).map_or(show(text), |(cut, _)| show(&text[..cut]) + "…");
        let tail = before.char_indices().nth_back(80).map(|(cut, _)| format!("…{}", show(&before[cut..])));
        Self { before: tail.unwrap_or_else(|| show(before)), at: head(at), after: head(after.trim_end()) }
    }

    /// Carets that line up under the mistake.
    pub fn underline(&self) -> String {
        " ".repeat(self.before.width()) + &"^".repeat(self.at.width().max(1))
    }
}

impl Diagnostic {
    /// A mistake that concerns a whole file.
    pub fn about(path: impl AsRef<Path>, message: impl ToString) -> Self {
        Self { path: path.as_ref().into(), position: None, message: message.to_string(), excerpt: None, help: None }
    }

    /// The same mistake with a suggestion.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// `file:line:column`, with the file's path taken from `root` if it is below it.
    pub fn place(&self, root: &Path) -> String {
        let path = self.path.strip_prefix(root).ok().filter(|path| !path.is_empty()).unwrap_or(&self.path);
        let position = self.position.map_or_default(|(line, column)| format!(":{line}:{column}"));
        format!("{}{position}", escape(&path.to_string_lossy()))
    }

    /// The message and the suggestion in one line.
    pub fn reason(&self) -> String {
        let help = self.help.as_ref().map_or_default(|help| format!("; {help}"));
        escape(&format!("{}{help}", self.message)).into_owned()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(Path::new(".")), escape(&self.message))?;
        if let (Some(excerpt @ Excerpt { before, at, after }), Some((line, _))) =
            (self.excerpt.as_deref(), self.position)
        {
            let width = line.to_string().len();
            write!(f, "\n  {line} | {before}{at}{after}\n  {:width$} | {}", "", excerpt.underline())?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {}", escape(help)))
    }
}

impl std::error::Error for Diagnostic {}

/// Every mistake that was found, in order. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
