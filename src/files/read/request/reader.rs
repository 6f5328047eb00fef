//! Finding each fact in the first of its places that holds a value.

use jiff::Timestamp;

use super::keys::{ApprovalKey, EnvelopeKey, IdKey, IdentityKey, LimitKey, ModelKey, Or, RequestKey, TaskKey};
use super::{Stated, Unknown};
use crate::engine::{AgentKey, Approval, Environment, EnvironmentKey, Fact, Name, TargetLimits, Word, same_word};
use crate::files::read::profile;
use crate::files::read::value::Key;
use crate::files::syntax::{Data, Entry, Mistakes, Node, Read};
use crate::text::brief;

/// How far down the list of a fact's places a key stands. The first place that holds a value wins.
type Rank = u8;
const FLAT: Rank = 0;
const ENVELOPE: Rank = 3;

pub struct Reader<'a> {
    pub stated: Stated,
    ranks: [Rank; Fact::ALL.len()],
    unknown: Unknown<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(unknown: Unknown<'a>) -> Self {
        Self { stated: Stated::default(), ranks: [Rank::MAX; _], unknown }
    }

    #[inline]
    pub fn key(&mut self, key: Option<RequestKey>, entry: &Entry) -> Read<()> {
        let node = &entry.value;
        let key = match key {
            Some(Or::First(Fact::Attributes)) if !node.is_blank() => {
                return Mistakes::each(node.named_entries()?, |entry| self.attribute(&entry.key, &entry.value));
            }
            Some(Or::First(fact)) => return self.fact(fact, FLAT, node),
            Some(Or::Second(key)) => key,
            None => return self.unknown::<RequestKey>("", entry),
        };
        self.stated.mentioned |= RequestKey::Second(key).bit();
        match key {
            ModelKey::TargetAgentId => self.fact(Fact::Target, 1, node),
            ModelKey::CallerTrustLevel => self.fact(Fact::Trust, 1, node),
            ModelKey::DataClassification => self.fact(Fact::Classification, 1, node),
            ModelKey::CallerSchemaVersion => self.fact(Fact::SchemaVersion, 1, node),
            ModelKey::RequestSchemaVersion => self.fact(Fact::SchemaVersion, 2, node),
            ModelKey::RequestedRiskLevel => self.fact(Fact::Risk, 1, node),
            ModelKey::CallerIdentity => self.identity(1, node),
            ModelKey::Identity => self.identity(2, node),
            _ if node.is_blank() => Ok(()),
            ModelKey::Envelope => self.envelope(node),
            ModelKey::Task => self.task(node),
            ModelKey::TargetCapabilities => profile::limit_key(&mut self.stated.beside, AgentKey::Capabilities, node),
            ModelKey::TargetMinSchemaVersion => {
                profile::limit_key(&mut self.stated.beside, AgentKey::MinSchemaVersion, node)
            }
            ModelKey::TargetResourceLimits => node.fields(|key, entry| match key {
                Some(key @ (LimitKey::MaxTokens | LimitKey::MaxSeconds)) if !entry.value.is_blank() => {
                    profile::limit_key(&mut self.stated.beside, key.into(), &entry.value)
                }
                _ => Ok(()),
            }),
        }
    }

    #[cold]
    fn unknown<K: Key>(&mut self, parent: &str, entry: &Entry) -> Read<()> {
        match &mut self.unknown {
            Unknown::Note(note) if parent.is_empty() => note(&entry.key),
            Unknown::Note(note) => note(&format!("{parent}.{}", entry.key)),
            Unknown::Refuse if parent.is_empty() && same_word(&entry.key, "policy") => {
                let mistake = entry.mistake("this request brings its own policy");
                return Err(mistake.help("pass --inline-policy to `gatelab eval` to decide by it").into());
            }
            Unknown::Refuse if entry.key.starts_with("attributes.") => {
                let mistake = entry.mistake(format!("unknown key `{}`", brief(&entry.key)));
                return Err(mistake.help("a request gives attributes as a map: `attributes: {NAME: VALUE}`").into());
            }
            Unknown::Refuse => return Err(entry.unknown::<K>()),
        }
        Ok(())
    }

    /// Visits the keys that have a value, in a map where unknown keys count.
    fn given<K: Key>(&mut self, parent: &str, node: &Node, mut read: impl FnMut(K, &Node) -> Read<()>) -> Read<()> {
        node.fields(|key, entry| match key {
            Some(_) if entry.value.is_blank() => Ok(()),
            Some(key) => read(key, &entry.value),
            None => self.unknown::<K>(parent, entry),
        })
    }

    /// Notes that the fact is mentioned, and says whether this place beats those seen so far.
    #[inline]
    fn wins(&mut self, fact: Fact, rank: Rank) -> bool {
        self.stated.mentioned |= fact.bit();
        let best = &mut self.ranks[fact.index()];
        *best = rank.min(*best);
        *best == rank
    }

    #[inline]
    fn fact(&mut self, fact: Fact, rank: Rank, node: &Node) -> Read<()> {
        if node.is_blank() {
            self.stated.mentioned |= fact.bit();
            return Ok(());
        }
        if !self.wins(fact, rank) {
            // A bad value is an error even where a better place hides it.
            return Reader::new(Unknown::Refuse).fact(fact, rank, node);
        }
        let in_place = rank == FLAT && matches!(node.data, Data::Map(_));
        let request = &mut self.stated.request;
        match fact {
            Fact::Id => request.id = Some(node.text()?.into()),
            Fact::TraceId => request.trace_id = Some(node.text()?.into()),
            Fact::Time => request.time = Some(time(node)?),
            Fact::Trust => request.trust = Some(node.word("trust level")?),
            Fact::Classification => request.classification = Some(node.word("classification")?),
            Fact::Tokens => request.tokens = Some(node.whole()?),
            Fact::Seconds => request.seconds = Some(node.number()?.as_f64()),
            Fact::Approval => self.stated.request.extras.approval = Some(Box::new(self.approval(node)?)),
            Fact::Target if in_place => {
                let mut limits = TargetLimits::default();
                self.in_place(fact, node, |key: LimitKey, node| profile::limit_key(&mut limits, key.into(), node))?;
                self.stated.request.extras.target = (limits != TargetLimits::default()).then(|| Box::new(limits));
            }
            Fact::Environment if in_place => {
                let mut profile = Environment::default();
                self.in_place(fact, node, |key: EnvironmentKey, node| {
                    profile::environment_key(&mut profile, key, node)
                })?;
                self.stated.request.extras.environment = Some(Box::new(profile));
            }
            _ => request.set_name(fact, Some(node.name()?)),
        }
        Ok(())
    }

    fn in_place<K: Word>(&mut self, fact: Fact, node: &Node, mut read: impl FnMut(K, &Node) -> Read<()>) -> Read<()> {
        let mut id = None;
        self.given(fact.text(), node, |key, node| match key {
            Or::First(IdKey::Id) => node.name().map(|name| id = Some(name)),
            Or::Second(key) => read(key, node),
        })?;
        let id = id.ok_or_else(|| node.mistake(format!("a profile under `{fact}` needs an `id`")))?;
        self.stated.request.set_name(fact, Some(id));
        Ok(())
    }

    pub fn attribute(&mut self, name: &str, node: &Node) -> Read<()> {
        if node.is_blank() {
            self.stated.removed_attributes.push(Name::new(name));
        } else {
            self.stated.request.extras.attributes.insert(Name::new(name), node.attribute()?);
        }
        Ok(())
    }

    fn approval(&mut self, approval: &Node) -> Read<Approval> {
        if approval.text().is_ok() {
            let mistake = approval.expected("a map of keys and values");
            return Err(mistake.help("write it like `{status: active, environmentId: NAME, effect: NAME}`").into());
        }
        let (mut status, mut environment_id, mut effect, mut rules, mut id) = (None, None, None, Vec::new(), None);
        self.given("approval", approval, |key, node| {
            match key {
                ApprovalKey::Status => status = Some(node.word("approval status")?),
                ApprovalKey::EnvironmentId => environment_id = Some(node.name()?),
                ApprovalKey::Effect => effect = Some(node.name()?),
                ApprovalKey::Rules => rules = Mistakes::map(node.items(), Node::name)?,
                ApprovalKey::Id => id = Some(node.text()?.into()),
            }
            Ok(())
        })?;
        let status = status.ok_or_else(|| approval.mistake("an approval needs a `status`, such as `active`"))?;
        Ok(Approval { status, environment_id, effect, rules, id })
    }

    fn identity(&mut self, rank: Rank, node: &Node) -> Read<()> {
        if node.is_blank() {
            return self.fact(Fact::Caller, rank, node);
        }
        node.fields(|key, entry| key.map_or(Ok(()), |IdentityKey::Subject| self.fact(Fact::Caller, rank, &entry.value)))
    }

    fn task(&mut self, node: &Node) -> Read<()> {
        node.fields(|key, entry| {
            let fact = match key {
                Some(TaskKey::Id) => Fact::Id,
                Some(TaskKey::Effect) => Fact::Effect,
                Some(TaskKey::TargetScope) => Fact::TargetScope,
                Some(TaskKey::CredentialScope) => Fact::CredentialScope,
                None => return self.unknown::<TaskKey>("task", entry),
            };
            self.fact(fact, 1, &entry.value)
        })
    }

    fn envelope(&mut self, envelope: &Node) -> Read<()> {
        let (mut tokens, mut sent, mut deadline) = (0, None, None);
        envelope.fields(|key, Entry { value: node, .. }| {
            let fact = match key {
                Some(EnvelopeKey::RequestId) => Fact::Id,
                Some(EnvelopeKey::TraceId) => Fact::TraceId,
                Some(EnvelopeKey::Sender) => Fact::Caller,
                Some(EnvelopeKey::Recipient) => Fact::Target,
                Some(EnvelopeKey::Intent) => Fact::Intent,
                Some(EnvelopeKey::Version) => Fact::SchemaVersion,
                _ if node.is_blank() => return Ok(()),
                Some(EnvelopeKey::Timestamp) => return time(node).map(|time| sent = Some(time)),
                Some(EnvelopeKey::Deadline) => return time(node).map(|time| deadline = Some((time, node))),
                Some(EnvelopeKey::Payload) => return node.text().map(|payload| tokens = utf16_length(payload) / 4),
                None => return Ok(()),
            };
            self.fact(fact, ENVELOPE, node)
        })?;
        if self.wins(Fact::Tokens, ENVELOPE) {
            self.stated.request.tokens = Some(tokens as u64);
        }
        if sent.is_some() && self.wins(Fact::Time, ENVELOPE) {
            self.stated.request.time = sent;
        }
        if let Some((deadline, node)) = deadline {
            let sent =
                sent.ok_or_else(|| node.mistake("a `deadline` needs the envelope's `timestamp` to count from"))?;
            if self.wins(Fact::Seconds, ENVELOPE) {
                self.stated.request.seconds = Some(deadline.duration_since(sent).as_secs_f64());
            }
        }
        Ok(())
    }
}

fn time(node: &Node) -> Read<Timestamp> {
    let expected = || node.mistake("expected a date, a time and a zone").help("write it like 2026-12-01T09:30:00Z");
    node.text().ok().and_then(|text| text.parse().ok()).ok_or_else(|| expected().into())
}

fn utf16_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}
