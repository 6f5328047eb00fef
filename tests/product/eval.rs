use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{Folder, POLICY, SUITE};

const GOOD: &str = r#"{"trust": "Trusted", "intent": "review"}"#;

fn folder() -> Folder {
    Folder::with(POLICY, SUITE)
}

#[test]
fn the_exit_status_is_that_of_the_worst_request() {
    let exit = |input: String| folder().pipe(input, "eval").exit;
    assert_eq!(
        [GOOD.into(), format!("{GOOD}{{\"id\":1}}"), format!("{{}}{GOOD}"), " \n".into()].map(exit),
        [0, 1, 2, 2]
    );
}

#[test]
fn each_request_is_answered_as_it_arrives() {
    let folder = folder();
    let mut eval = folder.command("eval").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answers) = (eval.stdin.take().unwrap(), BufReader::new(eval.stdout.take().unwrap()).lines());
    for (request, status) in [(GOOD, "allowed"), ("{\n  \"id\": 1\n}", "blocked")] {
        input.write_all(request.as_bytes()).unwrap();
        assert!(answers.next().unwrap().unwrap().contains(status));
    }
    drop(input);
    assert_eq!(eval.wait().unwrap().code(), Some(1));
}

#[test]
fn a_log_is_read_in_any_encoding_with_any_line_ends_and_a_bad_line_keeps_its_number() {
    let folder = folder();
    for end in ["\n", "\r\n", "\r"] {
        let text = [GOOD, "", "{\"trust\": ", &format!("{{\"input\": {GOOD}, \"other\": 1}}")].join(end);
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (name, bytes) in [
            ("a.jsonl", format!("\u{feff}{text}").into_bytes()),
            ("b.NDJSON", utf16),
            ("c.jsonl.gz", gzip.finish().unwrap()),
        ] {
            folder.write(name, bytes);
            let answers = folder.run(&format!("eval {name}")).exits(2).says(&format!("{name}:3:")).json_lines();
            let seen: Vec<_> = answers.iter().map(|answer| json!([answer["status"], answer["line"]])).collect();
            assert_eq!(json!(seen), json!([["allowed", null], ["invalid", 3], ["allowed", null]]));
        }
    }
}

#[test]
fn a_long_log_keeps_its_order_and_line_numbers_past_an_overlong_line() {
    let folder = folder();
    let lines: String = (1..=20_000)
        .map(|line| format!("{{\"id\": {line}, \"trust\": \"Trusted\", \"intent\": \"review\"}}\r\n"))
        .collect();
    folder.write("day.jsonl", format!("{lines}{{\"id\": \"{}\"}}\r\n{{}}\r\n{GOOD}", "x".repeat(17 << 20)));
    let answers = folder.run("eval day.jsonl").exits(2).says("16 MiB").json_lines();
    assert!(answers.iter().zip(1..=20_000).all(|(answer, line)| answer["taskId"] == line.to_string().as_str()));
    assert_eq!(
        json!([answers[20_000]["line"], answers[20_001]["line"], answers[20_002]["status"]]),
        json!([20_001, 20_002, "allowed"])
    );
}

#[test]
fn a_cut_off_gzip_is_an_error() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(format!("{GOOD}\n").repeat(100).as_bytes()).unwrap();
    let folder = folder();
    folder.write("day.jsonl.gz", &gzip.finish().unwrap()[..2000]);
    folder.run("eval day.jsonl.gz").exits(2).says("cannot be read after line");
}

#[test]
fn no_error_repeats_a_payload_or_a_token() {
    for request in [
        r#"{"envelope": {"payload": "s3cret", "deadline": "soon"}}"#,
        r#"{"trust": "Trustd", "envelope": {"payload": "s3cret \" s3cret"}}"#,
        r#"{"envelope": {"payload": {"text": "s3cret"}}}"#,
        r#"{"envelope": {"payload": "a "s3cret" b"}}"#,
        r#"{"envelope": {"payload": "s3cret"#,
        r#"{"token": "s3cret", "intent": "review"}"#,
        r#"{"envelope": "s3cret"}"#,
        r#"{"trust": 1, "envelope": {"auth": {"id": "s3cret"}}, "attributes": {"target": "s3cret"}}"#,
        r#"s3cret"#,
    ] {
        folder().pipe(request, "eval").exits(2).says("invalid").hides("s3cret");
    }
    folder()
        .pipe(r#"{"caller": "a", "trust": "Trustd"}"#, "eval")
        .says(r#"{"caller": "a", "trust": "Trustd"}"#)
        .says("`Trusted`");
}

#[test]
fn an_environment_document_brings_its_policy_only_when_allowed() {
    let sealed = json!({"filesystem": "read_only", "network": "disabled"});
    let document = json!({
        "task": {"id": "look", "effect": "read_only", "targetScope": "preview", "credentialScope": "none"},
        "environment": {"id": "dry-run", "allowedEffects": ["read_only"], "targetScopes": ["preview"],
            "credentialScopes": ["none"], "filesystem": "read_only", "network": "allowlisted"},
        "policy": {"requiredBoundaryByEffect": {"read_only": sealed}, "approvalRequiredEffects": []},
        "approval": null,
    });
    let decision = Folder::empty().pipe(format!("{document:#}"), "eval --inline-policy").exits(1).json();
    assert_eq!(
        [&decision["code"], &decision["boundary"], &decision["taskId"]],
        ["boundary_not_satisfied", "network", "look"]
    );
    folder().pipe(document.to_string(), "eval").exits(2).says("--inline-policy");
}

#[test]
fn a_request_cannot_swap_itself_for_one_that_it_carries_or_loosen_its_own_limit() {
    folder().pipe(format!(r#"{{"caller": "x", "input": {GOOD}}}"#), "eval").exits(2).says("unknown key `input`");
    let limits = r#"{"target": {"id": "a", "maxTokensPerRequest": 99}, "targetResourceLimits": {"maxTokensPerRequest": 1}, "tokens": 5}"#;
    Folder::with("trustAdmission: {mode: Enforce, allowBudgetExceeded: false}", SUITE).pipe(limits, "eval").exits(1);
}
