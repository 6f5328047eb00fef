//! The five routes.

use std::sync::Arc;

use hyper::http::request::Parts;
use hyper::{Method, StatusCode, header};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::reload::Current;
use super::reply::{Reply, json_line};
use super::served::Served;
use super::{Server, body, peer};
use crate::engine::{Decision, Mode, Request, Status, TrustGate};
use crate::files::read::request::{self, Unknown};
use crate::text::either;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Decide,
    Status,
    DryRun,
    Intent,
    Health,
}

const ROUTES: [(&str, Route); 5] = [
    ("/v1/decide", Route::Decide),
    ("/api/mesh/policy/status", Route::Status),
    ("/api/mesh/policy/dry-run", Route::DryRun),
    ("/api/mesh/intent", Route::Intent),
    ("/healthz", Route::Health),
];

/// An HTTP request that has arrived whole.
pub struct Call {
    pub head: Parts,
    pub body: Vec<u8>,
    /// When its head came.
    pub arrival: Timestamp,
}

/// A reply, and the line that must be in the log before it is sent.
type Answer = (Reply, Option<Vec<u8>>);

pub async fn answer(server: &Arc<Server>, call: Call) -> Reply {
    let answer = if call.body.len() > body::LARGE {
        let shared = Arc::clone(server);
        server.large_bodies.spawn_blocking(move || shared.answer(&call)).await.map_err(Reply::failure).flatten()
    } else {
        server.answer(&call)
    };
    let (reply, line) = answer.unwrap_or_else(|error| (error, None));
    if let Some((log, line)) = server.log.as_ref().zip(line) {
        log.append(line).await;
    }
    reply
}

impl Route {
    fn of(head: &Parts) -> Result<Self, Reply> {
        let Some(&(path, route)) = ROUTES.iter().find(|(path, _)| *path == head.uri.path()) else {
            let known = either(ROUTES.iter().map(|(path, _)| path), ROUTES.len());
            return Err(Reply::error(StatusCode::NOT_FOUND, format_args!("no such route; use {known}")));
        };
        let (allowed, fits) = match route {
            Self::Status | Self::Health => ("GET, HEAD", matches!(head.method, Method::GET | Method::HEAD)),
            Self::Decide | Self::DryRun | Self::Intent => ("POST", head.method == Method::POST),
        };
        fits.then_some(route).ok_or_else(|| {
            Reply::error(StatusCode::METHOD_NOT_ALLOWED, format_args!("{path} takes only {allowed}"))
                .with(header::ALLOW, allowed)
        })
    }
}

impl Server {
    fn answer(&self, call: &Call) -> Result<Answer, Reply> {
        let route = Route::of(&call.head)?;
        if !matches!(route, Route::Intent | Route::Health) {
            self.operators.admit(&call.head)?;
        }
        // Loaded once, so that the token, the decision and the fingerprint are all of one policy.
        let current = self.current.load();
        let served = &*current.served;
        let believed = || body::parse(&call.head.headers, &call.body, |body| request::read(body, Unknown::Refuse));
        let request = match route {
            Route::Health => return Ok((self.health(), None)),
            Route::Status => return Ok((status(&current), None)),
            Route::DryRun => return Ok((dry_run(served, &believed()?), None)),
            Route::Decide => believed()?,
            Route::Intent => peer::request(call, &served.policy.agents)?,
        };
        let request = Request { time: Some(call.arrival), ..request };
        let decision = served.decide(&request);
        let reply = if route == Route::Intent && !decision.admitted { denial(&decision) } else { Reply::ok(&decision) };
        let record = Record { request: &request, decision: &decision, fingerprint: &served.fingerprint };
        Ok((reply, self.log.as_ref().map(|_| json_line(&record)).transpose().map_err(Reply::failure)?))
    }

    fn health(&self) -> Reply {
        match self.log.as_ref().and_then(|log| log.problem()) {
            Some(problem) => Reply::error(StatusCode::SERVICE_UNAVAILABLE, problem),
            None => Reply::ok(&json!({"status": "ok"})),
        }
    }
}

#[derive(Serialize)]
struct Record<'a> {
    request: &'a Request,
    decision: &'a Decision,
    fingerprint: &'a str,
}

fn denial(Decision { reason, code, .. }: &Decision) -> Reply {
    Reply::new(StatusCode::FORBIDDEN, &json!({"error": "Trust admission denied", "reason": reason, "code": code}))
}

fn dry_run(served: &Served, request: &Request) -> Reply {
    let Decision { status, reason, code, dry_run, .. } = served.decide(request);
    let denied = status != Status::Allowed;
    Reply::ok(&json!({
        "allowed": !denied,
        "denialReason": denied.then_some(reason),
        "denialCode": code.filter(|_| denied),
        "dryRun": dry_run,
        "effectiveMode": served.effective_mode(),
    }))
}

fn status(Current { served, reload_error }: &Current) -> Reply {
    let absent = TrustGate { enabled: Some(false), mode: Some(Mode::Disabled), ..TrustGate::default() };
    let (gate, agents) = (served.policy.trust.as_ref().unwrap_or(&absent), &served.policy.agents);
    Reply::ok(&json!({
        "enabled": gate.enabled.unwrap_or(true),
        "mode": gate.mode.unwrap_or(Mode::DryRun),
        "effectiveMode": served.effective_mode(),
        "allowedTrustLevels": gate.trust_levels,
        "allowedIntents": gate.intents,
        "allowedClassifications": gate.classifications,
        "allowedRiskLevels": gate.risk_levels,
        "allowSchemaMismatch": gate.allows_schema_mismatch(agents),
        "allowBudgetExceeded": gate.allows_budget_exceeded(agents),
        "fingerprint": served.fingerprint,
        "reloadError": reload_error,
    }))
}
