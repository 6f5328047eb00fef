//! Reading a request: the flat form, and both source models' documents.

mod keys;
mod reader;

use hashbrown::HashSet;

pub use self::keys::{ApprovalKey, ModelKey, Or, RequestKey, TaskKey};
use self::reader::Reader;
use super::value::Key;
use crate::engine::{Fact, Name, Request, TargetLimits, Word, same_word, version};
use crate::files::syntax::{Entry, Node, Read};

/// Whether a document holds only plain facts, and so nothing that an error must not repeat.
pub fn is_plain(node: &Node) -> bool {
    use ModelKey::{CallerIdentity, Envelope, Identity};
    let is_plain_key = |key: &str| match RequestKey::from_text(key) {
        Some(Or::First(Fact::Attributes) | Or::Second(Envelope | CallerIdentity | Identity)) => false,
        known => known.is_some() || ApprovalKey::parse(key).is_some() || same_word(key, "request"),
    };
    node.entries().is_ok_and(|entries| {
        entries.iter().all(|Entry { key, value, .. }| {
            is_plain_key(key) && value.items().iter().all(|item| item.entries().is_err() || is_plain(item))
        })
    })
}

/// What to do about a key that is not known.
pub enum Unknown<'a> {
    Refuse,
    /// Pass over it, and tell this function its path.
    Note(&'a mut dyn FnMut(&str)),
}

/// What a document says, and what it mentions without a value. Scenarios lay one over another.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    request: Request,
    /// The target's limits that were given beside it, not under it.
    beside: TargetLimits,
    /// A bit for each key of [`RequestKey`] that this replaces.
    mentioned: u64,
    removed_attributes: Vec<Name>,
}

impl Stated {
    pub fn read(node: &Node, unknown: Unknown) -> Read<Self> {
        let mut reader = Reader::new(unknown);
        node.fields(|key, entry| reader.key(key, entry))?;
        Ok(reader.stated)
    }

    /// Reads one key as if it were the whole document.
    pub fn read_one(entry: &Entry) -> Read<Self> {
        let mut reader = Reader::new(Unknown::Refuse);
        match entry.key.split_once('.') {
            Some((head, name)) if same_word(head, Fact::Attributes.text()) && !name.is_empty() => {
                reader.attribute(name, &entry.value)?;
            }
            _ => reader.key(RequestKey::from_text(&entry.key), entry)?,
        }
        Ok(reader.stated)
    }

    /// Whether the document has a say on the fact, if only to remove it.
    pub fn mentions(&self, fact: Fact) -> bool {
        self.mentioned & fact.bit() != 0
    }

    pub fn mentions_attribute(&self, name: &Name) -> bool {
        self.request.facts().attribute(name).is_some() || self.removed_attributes.contains(name)
    }

    /// Replaces what `top` mentions, fact by fact and attribute by attribute.
    pub fn overlay(&mut self, top: &Self) {
        for &fact in Fact::ALL.iter().filter(|fact| top.mentions(**fact)) {
            self.request.copy_fact(fact, &top.request);
        }
        let replaces = |key| top.mentioned & RequestKey::Second(key).bit() != 0;
        if replaces(ModelKey::TargetCapabilities) {
            self.beside.capabilities.clone_from(&top.beside.capabilities);
        }
        if replaces(ModelKey::TargetMinSchemaVersion) {
            self.beside.min_schema_version.clone_from(&top.beside.min_schema_version);
        }
        if replaces(ModelKey::TargetResourceLimits) {
            (self.beside.max_tokens, self.beside.max_seconds) = (top.beside.max_tokens, top.beside.max_seconds);
        }
        let (own, given) = (&mut self.request.extras.attributes, &top.request.extras.attributes);
        if !own.is_empty() {
            let replaced: HashSet<_> = given.iter().map(|(name, _)| name).chain(&top.removed_attributes).collect();
            own.retain(|name| !replaced.contains(name));
        }
        own.extend(given.iter().cloned());
    }

    /// How many attributes it gives.
    pub fn attributes(&self) -> usize {
        self.request.extras.attributes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.request == Request::default() && self.beside == TargetLimits::default()
    }

    pub fn into_request(self) -> Request {
        let Self { mut request, beside, .. } = self;
        if beside != TargetLimits::default() {
            // Where both places give a limit, the request must meet both, so the stricter one stays.
            let refuses =
                beside.capabilities.as_ref().is_some_and(|intents| !intents.admits(request.name(Fact::Intent)));
            let stated = request.name(Fact::SchemaVersion).cloned();
            let meets = |minimum: &Name| {
                stated.as_ref().is_some_and(|stated| version::meets(stated.as_str(), minimum.as_str()))
            };
            let under = request.extras.target.get_or_insert_default();
            // Of two minimums that do not compare, no version meets both.
            let stricter = |a: Name, b: Name| match (
                version::meets(a.as_str(), b.as_str()),
                version::meets(b.as_str(), a.as_str()),
            ) {
                (false, false) if meets(&a) => b,
                (false, true) => b,
                _ => a,
            };
            under.min_schema_version =
                under.min_schema_version.take().into_iter().chain(beside.min_schema_version).reduce(stricter);
            under.capabilities =
                if refuses { beside.capabilities } else { under.capabilities.take().or(beside.capabilities) };
            under.max_tokens = under.max_tokens.into_iter().chain(beside.max_tokens).min();
            under.max_seconds = under.max_seconds.into_iter().chain(beside.max_seconds).min();
        }
        request
    }
}

/// Reads a whole request.
pub fn read(node: &Node, unknown: Unknown) -> Read<Request> {
    let stated = Stated::read(node, unknown)?;
    if stated.is_empty() {
        return Err(node.mistake("the request states no fact").suggest("", Fact::texts()).into());
    }
    Ok(stated.into_request())
}
