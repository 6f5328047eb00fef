//! A policy together with its file, which may be a Hercules configuration.

use std::path::Path;
use std::sync::OnceLock;

use hashbrown::HashSet;

use super::read::lint::LintId;
use super::read::notes::{Notes, Place};
use super::read::policy::Reader;
use super::source::Disclose;
use super::syntax::{Entry, Node, Read, Span};
use super::workspace::is_app_settings;
use super::{Diagnostics, Source};
use crate::engine::{AgentKey, Assumptions, EnvironmentKey, Name, Policy, Setting, Subject, Word, words};

words! {
    pub enum SectionKey { Mesh = "Mesh", TrustAdmission = "TrustAdmission" }
}

/// A policy that knows where in its file each setting stands.
///
/// ```
/// use gatelab::files::{PolicyFile, Source};
///
/// let policy = Source::new("policy.yaml", "trustAdmission: {mode: Enforce, allowedIntents: [review]}");
/// let request = Source::new("request.json", r#"{"intent": "Review"}"#).request()?;
/// assert!(PolicyFile::parse(policy)?.policy.decide(&request).admitted);
/// # Ok::<(), gatelab::files::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct PolicyFile {
    /// What the file says.
    pub policy: Policy,
    /// Its path and text.
    pub source: Source,
    notes: Notes,
    tested: OnceLock<HashSet<Subject>>,
    root: OnceLock<Node<'static>>,
}

impl PolicyFile {
    /// Reads a policy, or the `Mesh.TrustAdmission` section of an `appsettings*.json`.
    pub fn read(path: &Path) -> Result<Self, Diagnostics> {
        Self::parse(Source::read(path)?)
    }

    /// Reads a policy from text.
    pub fn parse(source: Source) -> Result<Self, Diagnostics> {
        Self::of_root(&source, source.document("a policy"))
    }

    /// Reads a policy from what its text was parsed into.
    pub(crate) fn of_root(source: &Source, root: Read<Node>) -> Result<Self, Diagnostics> {
        let (mut reader, hercules) = (Reader::default(), is_app_settings(&source.path));
        let mut disclose = if hercules { Disclose::Only(Span::default()) } else { Disclose::Lines };
        let read = root.and_then(|root| {
            if !hercules {
                return reader.policy(&root);
            }
            let gate = section(&section(&root, SectionKey::Mesh)?.value, SectionKey::TrustAdmission)?;
            disclose = Disclose::Only(gate.value.span);
            Ok(Policy { trust: Some(reader.trust_gate(gate)?), ..Policy::default() })
        });
        match read {
            Ok(policy) => Ok(Self::new(policy, source, reader.notes)),
            Err(mistakes) => Err(source.diagnose(mistakes, disclose)),
        }
    }

    /// Another policy for the same file, from an edited tree. Its settings keep the lines that they have on disk.
    pub(crate) fn with_tree(&self, root: &Node) -> Read<Self> {
        let mut reader = Reader::default();
        Ok(Self::new(reader.policy(root)?, &self.source, reader.notes))
    }

    fn new(policy: Policy, source: &Source, notes: Notes) -> Self {
        Self { policy, source: source.clone(), notes, tested: OnceLock::new(), root: OnceLock::new() }
    }

    /// The tree of its text, which only an edit needs.
    pub(crate) fn root(&self) -> &Node<'static> {
        self.root
            .get_or_init(|| self.source.document("a policy").map_or_else(|_| Node::empty_map(), |root| root.owned()))
    }

    /// The policy with these assumptions laid over its own.
    #[must_use]
    pub(crate) fn assuming(mut self, assume: &Assumptions) -> Self {
        self.policy.assume = assume.clone().or(self.policy.assume);
        self
    }

    /// The line of a setting or, if it is not written, of the section that it belongs in. A draft's new rule has none.
    pub fn line(&self, setting: Setting) -> Option<u64> {
        let (Place::Written(span) | Place::LeftOut(span)) = self.notes.place(setting)?;
        (span != Span::default()).then(|| self.source.line(span))
    }

    /// Whether some condition tests an attribute.
    pub(crate) fn tests_attribute(&self, name: &Name) -> bool {
        let subjects = || self.policy.conditions().flat_map(|it| it.tests()).map(|test| test.subject.clone()).collect();
        self.tested.get_or_init(subjects).contains(&Subject::Attribute(name.clone()))
    }

    /// Whether a key of a gate or profile stands in the file.
    pub(crate) fn is_written(&self, setting: Setting) -> bool {
        matches!(self.notes.place(setting), Some(Place::Written(_)))
    }

    /// Whether the file, or the rule or profile that holds the setting, says that a finding is intended.
    pub(crate) fn allows(&self, id: LintId, setting: Setting) -> bool {
        let holder = match setting {
            Setting::Agent(at, _) => Setting::Agent(at, AgentKey::Lint),
            Setting::Environment(at, _) => Setting::Environment(at, EnvironmentKey::Lint),
            other => other,
        };
        [None, Some(holder)].iter().any(|scope| self.notes.allowed.contains(&(*scope, id)))
    }
}

/// One section of a Hercules configuration. No message repeats anything else in the file.
fn section<'a, 't>(parent: &'a Node<'t>, key: SectionKey) -> Read<&'a Entry<'t>> {
    let entries = parent.entries().unwrap_or_default();
    // .NET lays such a key over the section, so passing it by would test another policy than the one that runs.
    let is_path = |entry: &&Entry| {
        let path = entry.key.to_lowercase();
        path.strip_prefix("mesh:").filter(|_| key == SectionKey::Mesh).unwrap_or(&path).starts_with("trustadmission:")
            || path == "mesh:trustadmission"
    };
    if let Some(entry) = entries.iter().find(is_path) {
        return Err(entry
            .mistake("a setting of the trust gate is written as a path")
            .help("write it inside `Mesh.TrustAdmission`")
            .into());
    }
    let mut found = entries.iter().filter(|entry| SectionKey::parse(&entry.key) == Some(key));
    match (found.next(), found.next()) {
        (Some(entry), None) if entry.value.entries().is_ok() => Ok(entry),
        (_, Some(second)) => Err(second.duplicate()),
        _ => Err(parent.mistake("this Hercules configuration has no `Mesh.TrustAdmission` section").into()),
    }
}
