//! Who is asking: an operator by key, a peer by token.

use std::net::IpAddr;

use anyhow::{Result, bail};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{HeaderMap, Method, StatusCode, header};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::body;
use super::reply::Reply;
use crate::engine::{Agents, Name};

pub const KEY_VARIABLE: &str = "GATELAB_API_KEY";

/// Secrets are compared by digest, so that not even their length shows in the time taken.
pub fn digest(secret: &[u8]) -> [u8; 32] {
    Sha256::digest(secret).into()
}

/// Who may use the routes that believe what they are told.
pub enum Operators {
    WithKey([u8; 32]),
    /// Any program on this machine, but no web page.
    Local,
}

impl Operators {
    pub fn new(key: Option<&str>, listening_on: IpAddr) -> Result<Self> {
        match key.map(str::trim) {
            Some("") => bail!("{KEY_VARIABLE} is empty; give it a value, or unset it"),
            Some(key) => Ok(Self::WithKey(digest(key.as_bytes()))),
            None if listening_on.to_canonical().is_loopback() => Ok(Self::Local),
            None => bail!("{listening_on} is not loopback, so {KEY_VARIABLE} must be set"),
        }
    }

    pub fn admit(&self, Parts { headers, method, .. }: &Parts) -> Result<(), Reply> {
        match self {
            Self::WithKey(key) => {
                let sent = headers.get("x-api-key").map(|value| value.as_bytes()).into_iter().chain(bearer(headers));
                if sent.map(digest).any(|sent| sent.ct_eq(key).into()) {
                    return Ok(());
                }
                Err(Reply::unauthorized("this route needs the operator's key, as X-Api-Key or a bearer token"))
            }
            Self::Local if !names_loopback(headers) => {
                Err(Reply::error(StatusCode::FORBIDDEN, format_args!("without {KEY_VARIABLE}, Host must be loopback")))
            }
            Self::Local if method == Method::POST && !body::is_json(headers) => {
                Err(Reply::error(StatusCode::UNSUPPORTED_MEDIA_TYPE, "Content-Type must be application/json"))
            }
            Self::Local => Ok(()),
        }
    }
}

fn names_loopback(headers: &HeaderMap) -> bool {
    let authority = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    authority.is_some_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
    })
}

/// The token, if there is exactly one `Authorization` and it is a bearer's.
fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let mut all = headers.get_all(header::AUTHORIZATION).iter();
    let (scheme, token) = all.next()?.as_bytes().split_at_checked("Bearer ".len())?;
    (scheme.eq_ignore_ascii_case(b"Bearer ") && all.next().is_none()).then_some(token.trim_ascii())
}

/// The agent whose token was sent, or `None` if none was.
pub fn peer<'a>(headers: &HeaderMap, agents: &'a Agents) -> Result<Option<&'a Name>, Reply> {
    if !headers.contains_key(header::AUTHORIZATION) {
        return Ok(None);
    }
    let sent = digest(bearer(headers).ok_or_else(|| Reply::unauthorized("Authorization must be one bearer token"))?);
    // Every profile is compared, whichever matches.
    let owner = agents.iter().fold(None, |owner, (_, name, agent)| {
        if agent.token_sha256.is_some_and(|known| known.ct_eq(&sent).into()) { Some(name) } else { owner }
    });
    owner.map(Some).ok_or_else(|| Reply::unauthorized("the token is no agent's"))
}
