//! Reading a line of a log: a bare request, or a record that holds one.

use std::path::Path;

use super::expectation::Expectation;
use super::policy;
use super::request::{self, RequestKey, Unknown};
use super::value::Key;
use crate::engine::{Name, Policy, Request, Status, same_word, words};
use crate::files::source::Disclose;
use crate::files::syntax::{Data, Entry, Mistake, Node, Read, Span, json};
use crate::files::{Diagnostic, Diagnostics, Source};

words! {
    enum RecordKey { Request = "request" | "input", Decision = "decision" }
}

words! {
    enum DecisionKey { Status = "status", Code = "code" }
}

#[derive(Debug)]
pub struct Record {
    pub request: Request,
    /// The decision made at the time.
    pub recorded: Option<Recorded>,
    /// The policy that the request brought, where that is allowed.
    pub policy: Option<Box<Policy>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recorded {
    pub status: Status,
    pub code: Option<Name>,
}

/// What a request may hold besides facts.
pub enum Allow<'a> {
    Nothing,
    /// Its own `policy`, which it then must have.
    InlinePolicy,
    /// Unknown keys, each of which is told to this function.
    UnknownKeys(&'a mut dyn FnMut(&str)),
}

impl Record {
    /// Reads JSON that starts at `line` of `path`. `None` if it is only a comment.
    #[inline]
    pub fn parse(
        text: &str,
        path: &Path,
        line: u64,
        allow: Allow,
        in_log: bool,
    ) -> Result<Option<Self>, Box<Diagnostic>> {
        let (mistakes, disclose) = match json::parse(text) {
            Ok(None) => return Ok(None),
            Ok(Some(node)) => match Self::read(&node, allow, in_log) {
                Ok(record) => return Ok(Some(record)),
                Err(mistakes) => (mistakes, disclosure(&node)),
            },
            Err(_) if text.trim_start().starts_with("```") => {
                (Mistake::at(Span::default(), "a Markdown code fence is not a request").into(), Disclose::NOTHING)
            }
            Err(_) if in_log && ["[", "{"].contains(&text.trim()) => {
                let mistake = Mistake::at(Span::default(), "this starts JSON of several lines");
                (
                    mistake.help("a log holds one whole request on each line; `jq -c` writes them so").into(),
                    Disclose::NOTHING,
                )
            }
            Err(mistakes) => (mistakes, Disclose::NOTHING),
        };
        Err(Box::new(Source::fragment(path, text, line).diagnose(mistakes, disclose).0.swap_remove(0)))
    }

    #[inline]
    fn read(node: &Node, allow: Allow, in_log: bool) -> Read<Self> {
        let Data::Map(entries) = &node.data else {
            return Err(node.mistake("a request is a map of facts").help("a log holds one {…} on each line").into());
        };
        let wraps = |entry: &&Entry| {
            matches!(entry.value.data, Data::Map(_))
                && (same_word(&entry.key, "request") || same_word(&entry.key, "input"))
        };
        // Outside a log, a request that has facts of its own cannot be swapped for one that it carries.
        let is_fact = |entry: &Entry| RequestKey::from_text(&entry.key).is_some();
        let Some(inner) = entries.iter().find(wraps).filter(|_| in_log || !entries.iter().any(is_fact)) else {
            return Self::bare(node, allow);
        };
        let mut decision = None;
        node.fields(|key, entry| {
            decision =
                decision.or((key == Some(RecordKey::Decision) && !entry.value.is_blank()).then_some(&entry.value));
            Ok(())
        })?;
        let (recorded, mut allow) = (decision.map(recorded), allow);
        if let (Some(None), Allow::UnknownKeys(note)) = (&recorded, &mut allow) {
            note("decision");
        }
        Ok(Self { recorded: recorded.flatten(), ..Self::bare(&inner.value, allow)? })
    }

    #[inline]
    fn bare(node: &Node, allow: Allow) -> Read<Self> {
        let (request, policy) = match allow {
            Allow::Nothing => (request::read(node, Unknown::Refuse)?, None),
            Allow::UnknownKeys(note) => (request::read(node, Unknown::Note(note))?, None),
            Allow::InlinePolicy => {
                let (policies, facts): (Vec<_>, Vec<_>) =
                    node.entries()?.iter().cloned().partition(|entry| same_word(&entry.key, "policy"));
                let policy = match &policies[..] {
                    [] => return Err(node.mistake("with --inline-policy, a request needs a `policy`").into()),
                    [only] => policy::inline(only)?,
                    [_, second, ..] => return Err(second.duplicate()),
                };
                let facts = Node { data: Data::Map(facts.into()), span: node.span };
                (request::read(&facts, Unknown::Refuse)?, Some(Box::new(policy)))
            }
        };
        Ok(Self { request, recorded: None, policy })
    }
}

/// A request that may hold a payload, a command or a token is not repeated at all.
fn disclosure(request: &Node) -> Disclose {
    if request::is_plain(request) { Disclose::Lines } else { Disclose::NOTHING }
}

/// A decision as gatelab writes it, or as `STATUS / CODE`. Other tools' decisions are `None`.
fn recorded(node: &Node) -> Option<Recorded> {
    if let Ok(text) = node.text() {
        let Expectation { status, code, .. } = Expectation::parse(text).ok()?;
        return Some(Recorded { status: status?, code: code.as_deref().map(Name::new) });
    }
    let status = node.field(DecisionKey::Status)?.value.word("status").ok()?;
    Some(Recorded { status, code: node.field(DecisionKey::Code).and_then(|code| code.value.name().ok()) })
}

impl Source {
    /// Reads the text as one request, in the flat form or either source model's.
    pub fn request(&self) -> Result<Request, Diagnostics> {
        self.record(Allow::Nothing).map(|record| record.request)
    }

    pub(crate) fn record(&self, allow: Allow) -> Result<Record, Diagnostics> {
        let node = self.document("a request").map_err(|found| self.diagnose(found, Disclose::NOTHING))?;
        Record::read(&node, allow, false).map_err(|found| self.diagnose(found, disclosure(&node)))
    }
}
