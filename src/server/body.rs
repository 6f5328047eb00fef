//! A request's body: from the wire to bytes, and from bytes to JSON.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::{HeaderMap, StatusCode, header};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::reply::Reply;
use crate::files::syntax::{Mistakes, Node, Read, json};

const MAX_BYTES: usize = 4 << 20;
/// A body above this is large: it counts against [`MEMORY`], and is parsed out of the others' way.
pub const LARGE: usize = 32 << 10;
/// What all large bodies together may hold.
pub const MEMORY: usize = 256 << 20;

/// The body, and its share of `memory`. Only bytes that came take a share, so promising many holds nothing.
pub async fn read(mut body: Incoming, memory: &Semaphore) -> Result<(Vec<u8>, Vec<SemaphorePermit<'_>>), Reply> {
    let (mut bytes, mut shares) = (Vec::new(), Vec::new());
    loop {
        if body.size_hint().lower().saturating_add(bytes.len() as u64) > MAX_BYTES as u64 {
            let cause = format!("the body is over the limit of {} MiB", MAX_BYTES >> 20);
            return Err(Reply::error(StatusCode::PAYLOAD_TOO_LARGE, cause));
        }
        let Some(frame) = body.frame().await else { return Ok((bytes, shares)) };
        let frame = frame.map_err(|_| Reply::invalid("the body ends early, or its chunks are malformed"))?;
        bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        while bytes.len() > LARGE * (shares.len() + 1) {
            shares.push(memory.try_acquire_many(LARGE as u32).map_err(|_| {
                Reply::error(StatusCode::SERVICE_UNAVAILABLE, "too many large bodies are arriving at once")
                    .with(header::RETRY_AFTER, "1")
            })?);
        }
    }
}

/// The parts of `Content-Type`: the media type, then its parameters.
fn content_type(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.unwrap_or_default().split(';').map(str::trim)
}

pub fn is_json(headers: &HeaderMap) -> bool {
    content_type(headers).next().is_some_and(|media| media.eq_ignore_ascii_case("application/json"))
}

/// UTF-16 if the `charset` says so, else UTF-8. With any other, a proxy's upstream could read the same bytes as
/// other names than we did.
fn encoding(headers: &HeaderMap) -> &'static Encoding {
    let mut parameters = content_type(headers).filter_map(|parameter| parameter.split_once('='));
    let charset = parameters.find(|(name, _)| name.eq_ignore_ascii_case("charset"));
    let named = charset.and_then(|(_, label)| Encoding::for_label(label.trim_matches('"').as_bytes()));
    named.filter(|named| [UTF_16LE, UTF_16BE].contains(named)).unwrap_or(UTF_8)
}

/// Parses a body as JSON, and hands it to `read`.
pub fn parse<T>(headers: &HeaderMap, body: &[u8], read: impl FnOnce(&Node) -> Read<T>) -> Result<T, Reply> {
    let (text, encoding, malformed) = encoding(headers).decode(body);
    if malformed {
        return Err(Reply::invalid(format_args!("the body is not {} text", encoding.name())));
    }
    let located = |mistakes: Mistakes| {
        let at = mistakes.0.first().map_or(0, |mistake| mistake.span.start);
        Reply::invalid(format_args!("at byte {at}: {mistakes}"))
    };
    match json::parse(&text).map_err(located)? {
        Some(node) => read(&node).map_err(located),
        None => Err(Reply::invalid("the body is empty; it should hold a JSON object")),
    }
}
