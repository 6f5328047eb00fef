//! The request that a peer makes: its envelope, with nothing believed about who sent it or when.

use jiff::Timestamp;

use super::reply::Reply;
use super::routes::Call;
use super::{access, body};
use crate::engine::{Agents, Fact, Request, Trust, Word, words};
use crate::files::read::request::{self, ModelKey, Unknown};
use crate::files::syntax::{Data, Entry, Node, Read, Span};

/// Facts are logged and an id is echoed, so a stranger could fill the disk or the memory with long ones.
const MAX_FACT_BYTES: usize = 1 << 10;

words! {
    /// The keys that are not passed on inside the envelope.
    enum Apart { Timestamp = "timestamp", Classification = "dataClassification", Risk = "requestedRiskLevel" }
}

pub fn request(call: &Call, agents: &Agents) -> Result<Request, Reply> {
    let agent = access::peer(&call.head.headers, agents)?;
    let mut request = body::parse(&call.head.headers, &call.body, |body| read(body, call.arrival))?;
    if agent.zip(request.name(Fact::Caller)).is_some_and(|(agent, sender)| agent != sender) {
        return Err(Reply::unauthorized("the token is not the sender's"));
    }
    request.set_name(Fact::Caller, agent.cloned());
    if let Some(fact) =
        Fact::ALL.iter().find(|fact| request.shown(**fact).is_some_and(|text| text.len() > MAX_FACT_BYTES))
    {
        return Err(Reply::invalid(format_args!("`{fact}` is over the limit of {MAX_FACT_BYTES} bytes")));
    }
    // A stranger's level is stated, or `assume` could raise it. An agent's is left to the policy, so that a replay
    // of the log feels an edit to its profile.
    request.trust = agent.is_none().then_some(Trust::Unverified);
    Ok(request)
}

/// Puts the body under `envelope`, where the request reader passes over every key that is not an envelope's.
fn read(body: &Node, arrival: Timestamp) -> Read<Request> {
    let mut inside = vec![entry(Apart::Timestamp, Data::Quoted(arrival.to_string().into()))];
    let mut document = Vec::new();
    body.fields(|key, found| {
        match key {
            Some(Apart::Timestamp) => {}
            Some(Apart::Classification | Apart::Risk) => document.push(found.clone()),
            None => inside.push(found.clone()),
        }
        Ok(())
    })?;
    document.push(entry(ModelKey::Envelope, Data::Map(inside.into())));
    request::read(&Node { data: Data::Map(document.into()), span: body.span }, Unknown::Refuse)
}

fn entry(key: impl Word, data: Data) -> Entry {
    Entry { key: key.text().into(), key_span: Span::default(), value: Node { data, span: Span::default() } }
}
