//! Operators' keys and peers' tokens.

use serde_json::json;

use super::{DECIDE, DRY_RUN, INTENT, REGULAR, Server, serving};
use crate::support::{Folder, POLICY, SUITE};

/// A new token's header, and the line for its profile.
pub fn token() -> (String, String) {
    let out = Folder::empty().run("token").exits(0).out;
    let (token, line) = out.trim().split_once('\n').unwrap();
    (token.replace("token:", "Authorization: Bearer"), line.into())
}

#[test]
fn with_a_key_the_operators_routes_need_it() {
    let folder = Folder::with(POLICY, SUITE);
    let server = Server::spawn(Server::command(&folder, "").env("GATELAB_API_KEY", "k3y"));
    server.get("/api/mesh/policy/status").fails(401, "key");
    for route in [DECIDE, DRY_RUN] {
        for wrong in [&[][..], &["X-Api-Key: k3"], &["X-Api-Key:"], &["Authorization: Basic k3y"]] {
            server.post(route, wrong, REGULAR).fails(401, "key");
        }
        server.post(route, &["X-Api-Key: k3y", "Host: gate.example"], REGULAR).is(200);
        server.post(route, &["Authorization: bearer k3y"], REGULAR).is(200);
    }
    server.get("/healthz").is(200);
    server.post(INTENT, &["Authorization: Bearer k3y"], "{}").fails(401, "no agent's");
}

#[test]
fn without_a_key_no_web_page_gets_through() {
    let (_folder, server) = serving(POLICY, "");
    for host in ["Host: page.example", "Host: localhost.page.example", "Host: 127.0.0.1.page.example:80"] {
        server.post(DECIDE, &[host], REGULAR).fails(403, "loopback");
    }
    for host in ["Host: LOCALHOST:1", "Host: 127.0.0.1:8421", "Host: [::1]:8421"] {
        server.post(DECIDE, &[host], REGULAR).is(200);
    }
    server.post(DECIDE, &["Content-Type: text/plain; x=application/json"], REGULAR).fails(415, "application/json");
}

#[test]
fn a_key_is_needed_off_loopback_and_is_never_empty() {
    // With no policy to read, a server that got past the key would still never listen.
    let folder = Folder::empty();
    let complaint = |key: Option<&str>| {
        let mut command = folder.command("serve --listen 0.0.0.0:0 --policy missing.yaml");
        command.env_remove("GATELAB_API_KEY");
        String::from_utf8(command.envs(key.map(|key| ("GATELAB_API_KEY", key))).output().unwrap().stderr).unwrap()
    };
    assert!(complaint(None).contains("GATELAB_API_KEY must be set"));
    assert!(complaint(Some(" ")).contains("GATELAB_API_KEY is empty"));
    assert!(complaint(Some("k3y")).contains("missing.yaml"));
}

#[test]
fn a_peer_is_who_its_token_says() {
    let ((planner, planner_line), (intern, intern_line)) = (token(), token());
    let agents = format!("agents: {{planner: {{trustLevel: Trusted, {planner_line}}}, intern: {{{intern_line}}}}}");
    let (_folder, server) = serving(&format!("{POLICY}{agents}"), "");
    let boast = |sender| {
        json!({"sender": sender, "intent": "review", "caller": "planner", "trust": "Verified", "callerTrustLevel": "Verified"})
            .to_string()
    };
    let denial = json!({"error": "Trust admission denied", "reason": "trust is Unverified; needs Trusted", "code": "TrustLevelTooLow"});
    assert_eq!(server.post(INTENT, &[], boast("planner")).is(403).json, denial);
    assert_eq!(server.post(INTENT, &[&intern], boast("intern")).is(403).json, denial);
    server.post(INTENT, &[&planner], boast("planner")).is(200);
    server.post(INTENT, &[&planner, "Host: mesh.example"], boast("")).is(200);
    server.post(INTENT, &[&intern], boast("planner")).fails(401, "sender");
    server.post(INTENT, &["Authorization: Bearer wrong"], boast("planner")).fails(401, "no agent's");
    server.post(INTENT, &[&planner, &intern], boast("planner")).fails(401, "one bearer token");
}

#[test]
fn assumed_trust_is_not_for_strangers() {
    let (_folder, server) = serving(POLICY, "--assume trust=Verified");
    assert_eq!(server.post(INTENT, &[], r#"{"intent": "review"}"#).is(403).json["code"], "TrustLevelTooLow");
}

#[test]
fn a_peer_sets_its_labels_but_not_its_size_its_clock_or_an_approval() {
    let policy = "
trustAdmission: {mode: Enforce, allowedClassifications: [Internal], allowedRiskLevels: [low]}
agents: {reviewer: {maxTokensPerRequest: 2, maxWallClockSecondsPerRequest: 60}}
rules: [{id: signed, when: {intent: deploy}, then: require_approval}]";
    let (_folder, server) = serving(policy, "");
    let code = |extra: serde_json::Value| {
        let mut body = json!({"recipient": "reviewer", "intent": "review", "dataClassification": "Public", "requestedRiskLevel": "low"});
        body.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        server.post(INTENT, &[], body.to_string()).json["code"].clone()
    };
    assert_eq!(code(json!({"deadline": "2001-01-01T00:00:00Z"})), "admission_allowed");
    assert_eq!(code(json!({"dataClassification": "Restricted", "classification": "Public"})), "ClassificationTooHigh");
    assert_eq!(code(json!({"requestedRiskLevel": "high"})), "RiskLevelMismatch");
    assert_eq!(code(json!({"payload": "far too many words", "tokens": 1})), "BudgetLimitExceeded");
    let backdated = json!({"timestamp": "2999-01-01T00:00:00Z", "deadline": "2999-01-01T00:00:01Z", "seconds": 1});
    assert_eq!(code(backdated), "BudgetLimitExceeded");
    assert_eq!(code(json!({"intent": "deploy", "approval": {"status": "active", "rules": ["signed"]}})), "signed");
    server.post(INTENT, &[], r#"{"intent": "deploy", "Intent": "review"}"#).fails(400, "duplicate");
    server.post(INTENT, &[], json!({"request_id": "x".repeat(1025)}).to_string()).fails(400, "`id` is over the limit");
}
