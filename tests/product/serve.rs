//! `serve` and `token`.

mod access;
mod client;
mod limits;
#[cfg(unix)]
mod log;
mod reload;

pub use client::Server;
use serde_json::json;

use crate::support::{Folder, POLICY, SUITE};

pub const DECIDE: &str = "/v1/decide";
pub const INTENT: &str = "/api/mesh/intent";
pub const DRY_RUN: &str = "/api/mesh/policy/dry-run";

pub const REGULAR: &str = r#"{"trust": "Trusted", "intent": "review"}"#;
pub const STRANGER: &str = r#"{"trust": "Unverified", "intent": "review"}"#;

fn serving(policy: &str, arguments: &str) -> (Folder, Server) {
    let folder = Folder::with(policy, SUITE);
    let server = Server::start(&folder, arguments);
    (folder, server)
}

#[test]
fn traffic_shows_in_review_and_a_fix_saved_from_tune_takes_effect() {
    let (folder, server) = serving(&POLICY.replace("Enforce", "DryRun"), "--log day.jsonl");
    let deploy = REGULAR.replace("review", "deploy");
    let mut screen = folder.open("");
    screen.sees(&["Stranger"]).press("3");
    assert_eq!([&server.decide(REGULAR)["status"], &server.decide(&deploy)["status"]], ["allowed", "would_block"]);
    screen.sees(&["Enforcing would refuse 50.0% of 2 requests"]).press("gf").sees(&["It admits all 1 request"]);
    screen
        .press("\r")
        .sees(&["DRAFT"])
        .press("\x13")
        .sees(&["+", "[review, deploy]"])
        .press("\r")
        .sees(&["Saved policy.yaml"]);
    crate::support::eventually(|| "the new policy".into(), || server.decide(&deploy)["status"] == "allowed");
}

#[test]
fn a_decision_is_the_one_that_eval_gives() {
    let (folder, server) = serving(POLICY, "");
    for request in [REGULAR, STRANGER, r#"{"envelope": {"request_id": "r1", "intent": "deploy"}}"#] {
        assert_eq!(server.decide(request), folder.decide(request));
    }
}

#[test]
fn the_mesh_routes_answer_in_their_own_shapes() {
    let (_folder, server) = serving(&POLICY.replace("Enforce", "DryRun"), "");
    let status = server.status();
    let expected = json!({
        "enabled": true, "mode": "DryRun", "effectiveMode": "DryRun", "allowedTrustLevels": ["Trusted"],
        "allowedIntents": ["review"], "allowedClassifications": [], "allowedRiskLevels": [],
        "allowSchemaMismatch": true, "allowBudgetExceeded": true,
        "fingerprint": status["fingerprint"].as_str().unwrap(), "reloadError": null,
    });
    assert_eq!(status, expected);
    let shape = |allowed, reason: Option<&str>, code: Option<&str>| json!({"allowed": allowed, "denialReason": reason, "denialCode": code, "dryRun": true, "effectiveMode": "DryRun"});
    assert_eq!(server.post(DRY_RUN, &[], REGULAR).json, shape(true, None, None));
    let denied = shape(false, Some("trust is Unverified; needs Trusted"), Some("TrustLevelTooLow"));
    assert_eq!(server.post(DRY_RUN, &[], STRANGER).json, denied);
    assert_eq!(server.post(INTENT, &[], r#"{"intent": "review"}"#).is(200).json["status"], "would_block");
}

#[test]
fn a_policy_of_rules_alone_has_a_disabled_trust_gate() {
    let (_folder, server) = serving("rules: [{id: no_review, when: {intent: review}, then: block}]", "--enforce");
    let status = server.status();
    assert_eq!([&status["enabled"], &status["effectiveMode"]], [&json!(false), &json!("Disabled")]);
    assert_eq!(server.decide(REGULAR)["code"], "no_review");
}

#[test]
fn enforce_and_assume_apply() {
    let (_folder, server) = serving(&POLICY.replace("Enforce", "DryRun"), "--enforce --assume trust=Trusted");
    assert_eq!([&server.status()["mode"], &server.status()["effectiveMode"]], ["DryRun", "Enforce"]);
    assert_eq!(server.decide(STRANGER)["status"], "blocked");
    assert_eq!(server.decide(r#"{"intent": "review"}"#)["status"], "allowed");
}

#[test]
fn bad_input_gets_its_cause_and_spares_the_next_request() {
    let (_folder, server) = serving(POLICY, "");
    let mut connection = server.connect();
    let deep = "[".repeat(100_000);
    for (body, cause) in [
        (&b""[..], "empty"),
        (b"{", "invalid JSON"),
        (b"{}", "no fact"),
        (b"[1]", "expected a map"),
        (b"\xff{}", "not UTF-8"),
        (br#"{"trust": "Trustd"}"#, "at byte 10: unknown trust level `Trustd`; did you mean `Trusted`"),
        (br#"{"intent": "a", "Intent": "b"}"#, "duplicate"),
        (br#"{"intent": "review", "policy": {}}"#, "its own policy"),
        (deep.as_bytes(), "nesting"),
    ] {
        connection.call("POST /v1/decide", &[], body).fails(400, cause);
    }
    connection.call("POST /v2/decide", &[], REGULAR).fails(404, DECIDE);
    assert!(connection.call("GET /v1/decide", &[], "").fails(405, "POST").head.contains("allow: POST"));
    connection.call("POST /v1/decide?x=1", &[], REGULAR).is(200);
}

#[test]
fn bodies_as_windows_sends_them() {
    let (_folder, server) = serving(POLICY, "");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{REGULAR}");
    for (media, body) in [
        ("application/json", marked.clone().into_bytes()),
        ("application/json", utf16(&marked)),
        ("Application/JSON; charset=UTF-8", REGULAR.into()),
        ("application/json;charset=\"utf-16\"", utf16(REGULAR)),
    ] {
        assert_eq!(server.post(DECIDE, &[&format!("Content-Type: {media}")], body).is(200).json["status"], "allowed");
    }
}

#[test]
fn a_server_that_would_not_do_its_job_does_not_start() {
    let refused = |policy, arguments| Folder::with(policy, SUITE).run(&format!("serve {arguments}")).exits(2);
    let anywhere = "--listen 127.0.0.1:0";
    refused("trustAdmission: {allowedIntents: [review]}", anywhere).says("policy.yaml:1:1").says("no mode");
    refused("trustAdmission: {mode: Enforce, allowedIntents: []}", anywhere).says("checks nothing");
    refused("", anywhere).says("empty");
    refused(POLICY, "--listen 127.0.0.1:0 --log missing/day.jsonl").says("cannot write missing/day.jsonl");
    refused(POLICY, "--log policy.yaml").says(".jsonl");
    refused(POLICY, "--listen 8421").says("127.0.0.1:8421");
    let limited = "trustAdmission: {mode: Enforce, when: {risk: {present: true}}}\nagents: {a: {mayRequest: [x]}}";
    let (folder, server) = serving(limited, "");
    folder.run(&format!("serve --listen {}", server.address)).exits(2).says("cannot listen");
}
