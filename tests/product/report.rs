use serde_json::{Value, json};

use crate::support::{Folder, POLICY, SUITE, eventually, project};

const REGULAR: &str = r#"{"caller": "planner", "trust": "Trusted", "intent": "review"}"#;
const STRANGER: &str = r#"{"caller": "planner", "trust": "Unverified", "intent": "review"}"#;

fn with_log(lines: &[(&str, usize)]) -> Folder {
    let folder = Folder::with(POLICY.replace("Enforce", "DryRun"), SUITE);
    folder.write("day.jsonl", lines.iter().map(|(line, times)| format!("{line}\n").repeat(*times)).collect::<String>());
    folder
}

fn pick(list: &Value, keys: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|item| keys.iter().map(|key| item[key].clone()).collect::<Value>()).collect()
}

#[test]
fn the_sample_week_tells_its_story() {
    let folder = Folder::empty();
    ["policy.yaml", "week.jsonl"]
        .into_iter()
        .for_each(|name| folder.write(name, std::fs::read(project("scenarios/dry-run").join(name)).unwrap()));
    insta::assert_snapshot!(folder.run("report").exits(0).out);
}

#[test]
fn every_line_is_counted_as_written_and_as_if_enforced() {
    let record = format!(r#"{{"request": {STRANGER}, "caller": "the gateway"}}"#);
    let folder = with_log(&[
        (&REGULAR.replace('}', r#", "region": 1}"#), 30_000),
        (&record, 20_000),
        ("", 2),
        ("{\"trust\": ", 1),
    ]);
    let report = folder.run("report --format json").exits(2).says("day.jsonl:50003").json();
    assert_eq!(json!([report["total"], report["invalid"], report["ignoredKeys"]]), json!([50_001, 1, ["region"]]));
    assert_eq!(report["byStatus"], json!({"allowed": 30_000, "would_block": 20_000}));
    let codes = json!({"admission_allowed": 30_000, "TrustLevelTooLow": 20_000});
    assert_eq!(
        report["ifEnforced"],
        json!({"byStatus": {"allowed": 30_000, "blocked": 20_000}, "byCode": codes, "newlyRefused": 20_000})
    );
    assert_eq!(
        pick(&report["groups"], &["status", "count", "firstAt"]),
        json!([["blocked", 20_000, "day.jsonl:30001"], ["allowed", 30_000, "day.jsonl:1"]])
    );
}

#[test]
fn numbers_group_by_the_limit_they_cross_and_text_attributes_by_their_pattern() {
    let folder = with_log(&[
        (r#"{"attributes": {"n": 7, "command": "cat s3cret.env"}}"#, 1),
        (r#"{"attributes": {"n": 90, "command": "rm s3cret.env", "other": "private"}}"#, 1),
    ]);
    folder.write(
        "policy.yaml",
        "rules: [{id: r, when: {attributes.n: {above: 5}, attributes.command: '*.env'}, then: block}]",
    );
    folder
        .run("report")
        .says("attributes.n 7–90 (> 5), attributes.command like *.env")
        .says("in 1 group")
        .hides("s3cret");
    folder.run("report --format json --filter attributes.n>8").hides("private");
}

#[test]
fn changes_are_against_a_baseline_or_else_the_log() {
    let record =
        format!(r#"{{"request": {REGULAR}, "decision": {{"status": "would_block", "code": "IntentNotAllowed"}}}}"#);
    let folder = with_log(&[(&record, 3), (STRANGER, 2)]);
    let changes = |flags| {
        pick(&folder.run(&format!("report --format json {flags}")).json()["changes"], &["was", "status", "count"])
    };
    assert_eq!(changes(""), json!([["would_block / IntentNotAllowed", "allowed", 3]]));
    folder.write("policy.old.yaml", "trustAdmission: {}");
    assert_eq!(changes("--against policy.old.yaml"), json!([["allowed", "blocked", 2]]));
}

#[test]
fn every_format_carries_verdicts_and_the_fingerprint_and_keeps_text_as_text() {
    let folder = with_log(&[(
        r#"{"caller": "=1+1", "trust": "Trusted", "envelope": {"intent": "<b>`x`|\u001b[2J", "payload": "s3cret"}}"#,
        5,
    )]);
    folder
        .open("day.jsonl")
        .sees(&["WOULD BLOCK"])
        .press("3")
        .sees(&["0 of 1 group"])
        .press("x")
        .sees(&["1 of 1 group"]);
    let fingerprint = folder.run("report --format json").json()["fingerprint"].as_str().unwrap().to_owned();
    let report = |format| {
        folder
            .run(&format!("report --format {format}"))
            .exits(0)
            .says(&fingerprint)
            .says("wrong")
            .hides("s3cret")
            .hides("\x1b")
    };
    report("text");
    report("html").says("&lt;b&gt;").hides("<b>`").hides("<script");
    report("markdown").says(r"`` intent <b>`x`\|\u{1b}[2j ``");
    report("csv").says(",'=1+1,");
    assert!(!folder.read("reviewed.yaml").contains("s3cret"));
    folder.run("check reviewed.yaml").exits(1);
}

#[test]
fn two_reviewers_lose_none_of_each_others_verdicts() {
    let lines: Vec<_> = (0..12).map(|n| format!(r#"{{"trust": "Trusted", "intent": "i{n}"}}"#)).collect();
    let folder = with_log(&lines.iter().map(|line| (line.as_str(), 1)).collect::<Vec<_>>());
    let mut reviewers = [folder.open("day.jsonl"), folder.open("day.jsonl")];
    reviewers.iter_mut().for_each(|screen| _ = screen.sees(&["WOULD BLOCK"]).press("3").sees(&["0 of 12 groups"]));
    reviewers[0].press("ljaaaaaa");
    reviewers[1].press("ljjjjjjjxxxxxx");
    eventually(|| folder.read("reviewed.yaml"), || folder.read("reviewed.yaml").matches("- name").count() == 12);
    folder.open("").sees(&["Scenario"]).press("3").sees(&["12 of 12 groups judged"]);
    folder.run("check reviewed.yaml").says("6 passed, 6 failed");
}

#[test]
fn changes_of_two_kinds_are_two_groups_whatever_the_order_of_the_log() {
    let folder = Folder::with("rules: [{id: new, when: {intent: x}, then: block, mode: DryRun}]", "[]");
    let old =
        "rules: [{id: new, when: {caller: b}, then: block, mode: DryRun}, {id: old, when: {intent: x}, then: block}]";
    folder.write("policy.old.yaml", old);
    for callers in [["a", "b"], ["b", "a"]] {
        folder.write(
            "log.jsonl",
            callers.map(|caller| format!("{}\n", json!({"intent": "x", "caller": caller}))).concat(),
        );
        folder
            .run("report --against policy.old.yaml")
            .says("▲ blocked / new, was blocked / old  1 request")
            .says("~ blocked / new");
    }
}

#[test]
fn the_extension_of_the_output_picks_the_format_unless_one_is_named() {
    let folder = Folder::with(POLICY, SUITE);
    for (arguments, start) in [
        ("report -o out.HTML", "<!doctype"),
        ("report -o out.md", "## "),
        ("report --format csv -o out.html", "group,"),
        ("report -o out.xml", "Enforcing"),
        ("check -o out.xml", "<?xml"),
    ] {
        folder.run(arguments).exits(0);
        assert!(folder.read(arguments.rsplit(' ').next().unwrap()).starts_with(start), "{arguments}");
    }
}

/// Ids are quoted in filters and in old reports, so they should change only on purpose.
#[test]
fn groups_have_the_same_order_and_ids_in_every_run() {
    let folder = Folder::with("trustAdmission: {allowedPeers: [z]}", "- {name: s, matrix: {caller: [e, a, d, b, c]}}");
    let report = folder.run("report --format json").exits(0).json();
    let groups = report["groups"].as_array().unwrap();
    assert_eq!(groups.iter().map(|group| group["example"]["caller"].as_str().unwrap()).collect::<String>(), "eadbc");
    assert_eq!(groups[0]["id"], "605d44ae0f5c");
}

#[test]
fn a_verdict_that_stands_for_only_some_numbers_says_so_in_every_format() {
    let folder = with_log(&[(r#"{"tokens": 60}"#, 1), (r#"{"tokens": 90}"#, 1)]);
    folder.write("policy.yaml", "rules: [{id: r, when: {tokens: {above: 50}}, then: block}]");
    for (tokens, is_partial) in [(60, true), (90, false)] {
        folder.write(
            "reviewed.yaml",
            format!("- {{name: n, request: {{tokens: {tokens}}}, expect: {{admitted: true}}}}"),
        );
        for format in ["text", "markdown", "csv", "html"] {
            let report = folder.run(&format!("report --format {format}")).says("wrong");
            assert_eq!(report.out.contains("partly wrong"), is_partial, "{format}");
        }
        assert_eq!(folder.run("report --format json").json()["groups"][0]["partly"], is_partial);
    }
}
