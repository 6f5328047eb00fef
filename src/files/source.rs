//! A file's text, and the way from a span in it to a diagnostic.

use std::fs::File;
use std::io::Read as _;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use super::syntax::{self, MAX_FILE_BYTES, Mistake, Mistakes, Node, Parsed, Read, Span};
use super::{Diagnostic, Diagnostics, Excerpt};

/// The two syntaxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// YAML 1.2, with anchors and merge keys.
    Yaml,
    /// JSON, with comments and trailing commas.
    Json,
}

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" | "jsonc" => Some(Self::Json),
            _ => None,
        }
    }
}

/// How much of a line an error may repeat.
#[derive(Clone, Copy)]
pub(crate) enum Disclose {
    /// The author's own file.
    Lines,
    /// One part of a text that also holds secrets.
    Only(Span),
}

impl Disclose {
    pub const NOTHING: Self = Self::Only(Span { start: 0, end: 0 });
}

/// The text of a policy, a scenario file or a request.
#[derive(Clone, Debug)]
pub struct Source {
    /// Where the text came from, for messages.
    pub path: PathBuf,
    /// Its syntax.
    pub format: Format,
    /// Shared by the versions of a draft.
    text: Arc<String>,
    first_line: u64,
    line_starts: Arc<OnceLock<Vec<u32>>>,
}

impl Source {
    /// Text that is already in memory. A path with no known extension is taken for YAML.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let path = path.into();
        let format = Format::of(&path).unwrap_or(Format::Yaml);
        Self { path, format, text: Arc::new(text.into()), first_line: 1, line_starts: Arc::default() }
    }

    /// JSON cut from a log or a stream.
    pub(crate) fn fragment(path: &Path, text: &str, first_line: u64) -> Self {
        Self { format: Format::Json, first_line, ..Self::new(path, text) }
    }

    /// Reads a file as UTF-8, or as its byte-order mark says.
    pub fn read(path: &Path) -> Result<Self, Diagnostics> {
        Self::decode(path, &Self::bytes(path)?)
    }

    pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
        let unreadable = |error| Diagnostic::about(path, format!("cannot be read: {error}"));
        let too_large =
            || Diagnostic::about(path, "is over the limit of 64 MiB").help("split it, or make it a log (.jsonl)");
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        if size > MAX_FILE_BYTES as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    }

    pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostics> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(path, text);
        match if malformed { source.text.find('\u{fffd}') } else { source.text.find('\0') } {
            None => Ok(source),
            Some(at) => {
                let mistake = Mistake::at(Span::new(at, at), format!("this is not {} text", encoding.name()));
                Err(source.diagnose(mistake.help("save the file as UTF-8").into(), Disclose::NOTHING))
            }
        }
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The first 16 hex digits of the text's SHA-256, which tie a decision or a report to one version of a policy.
    pub fn fingerprint(&self) -> String {
        Sha256::digest(self.text())[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub(crate) fn parse(&self) -> Read<Parsed<'_>> {
        if self.text.trim_start().starts_with("```") {
            let at = self.text.len() - self.text.trim_start().len();
            return Err(Mistake::at(Span::new(at, at + 3), "a Markdown code fence")
                .help("delete the ``` lines")
                .into());
        }
        match self.format {
            Format::Yaml => syntax::yaml::parse(&self.text),
            Format::Json => {
                Ok(Parsed { documents: Vec::from_iter(syntax::json::parse(&self.text)?), shared: Vec::new() })
            }
        }
    }

    /// The only document, which should be `what`.
    pub(crate) fn document(&self, what: &str) -> Read<Node<'_>> {
        let mut documents = self.parse()?.documents.into_iter();
        match (documents.next(), documents.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err(Mistake::at(Span::default(), format!("the file is empty; it should hold {what}")).into()),
            (_, Some(second)) => {
                Err(Mistake::at(second.span, format!("a second YAML document; {what} is only one")).into())
            }
        }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = line_ends(self.text.as_bytes()).map(|end| end as u32 + 1);
            std::iter::once(0).chain(ends).collect()
        })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|start| *start <= offset) - 1
    }

    /// The line that a span starts on.
    pub(crate) fn line(&self, span: Span) -> u64 {
        self.first_line + self.line_index(span.start) as u64
    }

    pub(crate) fn diagnose(&self, Mistakes(mut mistakes): Mistakes, disclose: Disclose) -> Diagnostics {
        mistakes.sort_by_key(|mistake| mistake.span.start);
        mistakes.dedup_by_key(|mistake| (mistake.span, mistake.message.clone()));
        Diagnostics(mistakes.into_iter().map(|mistake| self.locate(mistake, disclose)).collect())
    }

    fn locate(&self, Mistake { span, message, help }: Mistake, disclose: Disclose) -> Diagnostic {
        let text = &self.text;
        // A mistake at the very end belongs to the last line that has something on it.
        let start = text.floor_char_boundary((span.start as usize).min(text.trim_end().len()));
        let line_start = self.line_starts()[self.line_index(start as u32)] as usize;
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
        let end = text.floor_char_boundary(span.end as usize).clamp(start, line_end);
        let (before, at, after) = (&text[line_start..start], &text[start..end], &text[end..line_end]);
        let column = before.chars().count() + 1;

        let excerpt = match disclose {
            Disclose::Lines if !may_be_secret(text, line_start..line_end) => Some(Excerpt::new(before, at, after)),
            Disclose::Only(section) if section.range().contains(&start) => {
                let (from, to) = (line_start.max(section.start as usize), line_end.min(section.end as usize));
                Some(Excerpt::new(&text[from..start], &text[start..end.min(to)], &text[end.min(to)..to]))
            }
            Disclose::Lines | Disclose::Only(_) => None,
        };
        let position = Some((self.line(Span::new(start, start)), column));
        Diagnostic { path: self.path.clone(), position, message, excerpt: excerpt.map(Box::new), help }
    }
}

/// Where each line ends: at a `\n`, or at a `\r` that no `\n` follows.
pub(super) fn line_ends(bytes: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
}

/// Whether a line of an author's file is part of a payload, a token or a misnamed Hercules configuration.
fn may_be_secret(text: &str, line: Range<usize>) -> bool {
    let has_secret_key = |line: &str| {
        let line = line.to_lowercase().replace(['"', '\'', ' ', '_', '-'], "");
        line.contains("payload:") || line.contains("tokensha256:")
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (above, line) = (&text[..line.start], &text[line]);
    // Each line above that is indented less than all after it holds this one.
    let mut least = indent(line);
    let mut holders = (above.rsplit(['\n', '\r']).filter(|above| !above.trim().is_empty())).filter(|above| {
        let holds = indent(above) < least;
        least = least.min(indent(above));
        holds
    });
    has_secret_key(line) || holders.any(has_secret_key) || text.contains("\"Mesh\"")
}
