//! An answer. Every one is JSON.

use std::fmt::Display;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::{Response, StatusCode};
use serde::Serialize;
use serde_json::json;

const JSON: &str = "application/json";

pub struct Reply {
    status: StatusCode,
    body: Vec<u8>,
    headers: Vec<(HeaderName, &'static str)>,
}

/// A value as one line of JSON.
pub fn json_line(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(512);
    serde_json::to_writer(&mut line, value)?;
    line.push(b'\n');
    Ok(line)
}

impl Reply {
    pub fn new(status: StatusCode, body: &impl Serialize) -> Self {
        json_line(body).map_or_else(Self::failure, |body| Self { status, body, headers: Vec::new() })
    }

    pub fn ok(body: &impl Serialize) -> Self {
        Self::new(StatusCode::OK, body)
    }

    pub fn error(status: StatusCode, cause: impl Display) -> Self {
        Self::new(status, &json!({"error": cause.to_string()}))
    }

    pub fn invalid(cause: impl Display) -> Self {
        Self::error(StatusCode::BAD_REQUEST, cause)
    }

    pub fn unauthorized(cause: impl Display) -> Self {
        Self::error(StatusCode::UNAUTHORIZED, cause).with(header::WWW_AUTHENTICATE, "Bearer")
    }

    /// A fault of the server's own.
    pub fn failure(cause: impl Display) -> Self {
        Self::error(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }

    pub fn with(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    pub fn into_response(self) -> Response<Full<Bytes>> {
        let mut response = Response::new(Full::from(self.body));
        *response.status_mut() = self.status;
        for (name, value) in [(header::CONTENT_TYPE, JSON)].into_iter().chain(self.headers) {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    }

    /// The reply as it goes on the wire, for a connection that hyper has given up on.
    pub fn into_last_bytes(self) -> Vec<u8> {
        let (status, length) = (self.status, self.body.len());
        let head = format!(
            "HTTP/1.1 {status}\r\ncontent-type: {JSON}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
        );
        [head.into_bytes(), self.body].concat()
    }
}
