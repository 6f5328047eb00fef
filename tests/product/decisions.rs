use std::fs::File;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Folder, POLICY, project};

/// Each line is a synthetic policy with requests, and the answers of an independent model of the pipeline.
fn agrees_with_the_model(vectors: &str) {
    let folder = Folder::empty();
    for line in BufReader::new(flate2::read::GzDecoder::new(File::open(project(vectors)).unwrap())).lines() {
        let case: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let [requests, decisions] = ["requests", "decisions"].map(|key| case[key].as_array().unwrap());
        folder.write("policy.json", case["policy"].to_string());
        let answers = folder
            .pipe(requests.iter().map(|request| format!("{request}\n")).collect::<String>(), "eval --trace")
            .json_lines();
        assert_eq!(answers.len(), decisions.len());
        for ((request, wanted), mut got) in requests.iter().zip(decisions).zip(answers) {
            let trace = got["trace"].as_array().unwrap();
            assert!(trace.iter().chain([&got]).all(|step| step["reason"] != ""), "a reason is empty in {got}");
            let mark = |step: &Value| {
                [("pass", '.'), ("fail", 'X'), ("off", '-')]
                    .iter()
                    .find(|(word, _)| step["outcome"] == *word)
                    .unwrap()
                    .1
            };
            got["outcomes"] = trace.iter().map(mark).collect::<String>().into();
            for (key, value) in wanted.as_object().unwrap() {
                assert_eq!(got[key], *value, "{key} of {request} under {}", case["policy"]);
            }
        }
    }
}

#[test]
fn both_gates_agree_with_the_model() {
    agrees_with_the_model("tests/vectors/gates.jsonl.gz");
}

#[test]
fn rules_agree_with_the_model() {
    agrees_with_the_model("tests/vectors/rules.jsonl.gz");
}

fn under(policy: &str, request: Value) -> Value {
    Folder::with(policy, "[]").decide(&request.to_string())
}

#[test]
fn a_decision_has_exactly_the_documented_fields() {
    let expected = json!({"status": "blocked", "admitted": false, "code": "TrustLevelTooLow", "stage": "trust",
        "reason": "trust is Unverified; needs Trusted", "dryRun": false, "taskId": "a"});
    assert_eq!(under(POLICY, json!({"id": "a", "intent": "review"})), expected);
}

#[test]
fn a_missing_fact_fires_a_rule_and_the_reason_says_how_to_narrow_it() {
    let decision = under("rules: [{id: big, when: {attributes.amount: {above: 5}}, then: block}]", json!({"id": "a"}));
    assert_eq!(
        decision["reason"],
        "attributes.amount is missing (`present: true` limits a rule to requests that give it)"
    );
}

#[test]
fn a_reason_names_the_pattern_and_never_the_text_of_an_attribute() {
    for test in [
        "when: {attributes.command: '*.env*'}",
        "when: {attributes.command: {not: ls}}",
        "unless: {attributes.command: ls}",
        "when: {attributes.command: 1}",
    ] {
        let folder = Folder::with(format!("rules: [{{id: no, {test}, then: block}}]"), "[]");
        folder.pipe(r#"{"attributes": {"command": "cat s3cret.env"}}"#, "eval --trace").exits(1).hides("s3cret");
    }
}

#[test]
fn long_account_numbers_are_compared_exactly() {
    let policy = "rules: [{id: only, unless: {attributes.account: 9007199254740993}, then: block}]";
    let admitted = |account: u64| under(policy, json!({"attributes": {"account": account}}))["admitted"].clone();
    assert_eq!([admitted(9007199254740993), admitted(9007199254740992)], [true, false]);
}

#[test]
fn the_first_place_that_holds_a_value_wins_whatever_the_order_of_keys() {
    let folder = Folder::with("trustAdmission: {mode: Enforce, allowedPeers: a}", "[]");
    for request in [
        r#"{"envelope": {"sender": "x"}, "identity": {"subject": "a"}, "callerIdentity": {"subject": ""}}"#,
        r#"{"caller": null, "callerIdentity": {"subject": "a", "issuer": 1}, "identity": {"subject": "x"}}"#,
    ] {
        assert_eq!(folder.decide(request)["status"], "allowed", "{request}");
    }
    assert_eq!(
        folder.decide(r#"{"caller": "a", "trust": "Trusted", "callerTrustLevel": "Trustd"}"#)["status"],
        "invalid"
    );
}

#[test]
fn flags_enforce_a_dry_run_and_fill_gaps() {
    let folder = Folder::with("trustAdmission: {allowedRiskLevels: low}", "[]");
    let status = |flags| folder.pipe(r#"{"id": "a"}"#, &format!("eval {flags}")).json()["status"].clone();
    assert_eq!(["", "--enforce", "--enforce --assume risk=LOW"].map(status), ["would_block", "blocked", "allowed"]);
    folder.run("eval --assume intent=x").exits(2).says("can be assumed");
}
