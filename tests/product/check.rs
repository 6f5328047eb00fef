use serde_json::{Value, json};

use crate::support::{Folder, POLICY, SUITE, project};

fn rows(policy: &str, suite: &str, pick: impl Fn(&Value) -> Value) -> Value {
    Folder::with(policy, suite).run("check --format json").json()["rows"].as_array().unwrap().iter().map(pick).collect()
}

#[test]
fn the_examples_pass_and_every_stage_decides_in_the_main_one() {
    let result = Folder::empty().run(&format!("check {:?} --format json", project("scenarios"))).exits(0).json();
    let main = result["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| std::path::Path::new(row["file"].as_str().unwrap()).parent() == Some(&project("scenarios")));
    let stages: std::collections::HashSet<_> = main.filter_map(|row| row["decision"]["stage"].as_str()).collect();
    assert_eq!(stages.len(), 14);
}

#[test]
fn a_failure_says_what_was_expected_and_which_line_decided() {
    let run = Folder::with(POLICY.replace("[review]", "[deploy]"), SUITE).run("check").exits(1);
    insta::assert_snapshot!(run.out, @r"
    FAIL suite.yaml:3  Regular
         expected allowed
         got      blocked / IntentNotAllowed
         because  intent is review; the policy allows deploy
         policy   policy.yaml:5

    1 passed, 1 failed
    ");
}

#[test]
fn a_code_alone_fails_once_enforcement_is_off() {
    let folder = Folder::with(POLICY.replace("Enforce", "DryRun"), SUITE.replace("blocked / ", ""));
    folder.run("check").exits(1).says("because of DryRun");
    folder.run("check --enforce").exits(0);
}

#[test]
fn a_code_that_the_policy_cannot_give_fails_with_a_suggestion() {
    Folder::with(POLICY, SUITE.replace("TooLow", "ToLow"))
        .run("check")
        .exits(1)
        .says("did you mean `TrustLevelTooLow`");
}

#[test]
fn checking_nothing_is_an_error() {
    Folder::with(POLICY, "- {name: a, request: {id: a}}").run("check").exits(2).says("checks nothing");
    Folder::with(POLICY, SUITE).run("check --filter nobody").exits(2);
}

#[test]
fn a_request_is_laid_over_the_defaults_fact_by_fact_in_any_shape() {
    let policy = "{trustAdmission: {mode: Enforce, allowedTrustLevels: Trusted}, rules: [{id: r, unless: {attributes.a: 1, attributes.b: 2}, then: block}]}";
    let suite = "
defaults: {callerTrustLevel: Trusted, attributes: {a: 1, b: 1}}
scenarios:
  - {name: merged, request: {attributes: {b: 2}}, expect: allowed}
  - {name: removed, request: {attributes: {a: null, b: 2}}, expect: r}
  - {name: other shape, request: {trust: null}, expect: TrustLevelTooLow}
  - {name: own mode, mode: DryRun, expect: {status: would_block, stage: rules}}";
    assert_eq!(rows(policy, suite, |row| row["passed"].clone()), json!([true, true, true, true]));
}

#[test]
fn a_matrix_gives_a_named_row_for_each_combination() {
    let suite = "- {name: m, request: {intent: review}, matrix: {trust: [Trusted, null], mode: [Enforce, DryRun], attributes.n: 5}, expect: allowed}";
    let expected = json!([
        ["m (Trusted, Enforce, n 5)", "allowed"],
        ["m (Trusted, DryRun, n 5)", "allowed"],
        ["m (no trust, Enforce, n 5)", "blocked"],
        ["m (no trust, DryRun, n 5)", "would_block"],
    ]);
    assert_eq!(rows(POLICY, suite, |row| json!([row["name"], row["decision"]["status"]])), expected);
}

#[test]
fn documents_are_read_in_order_and_a_merged_key_is_replaced_whole() {
    let policy = "trustAdmission: {<<: {mode: Enforce, allowedIntents: [a, review]}, allowedIntents: [a]}";
    let suite = format!(
        "{SUITE}---\n---\n- {{name: first, request: &r {{intent: a}}, expect: allowed}}\n- {{name: again, request: {{<<: *r, id: x}}}}"
    );
    assert_eq!(
        rows(policy, &suite, |row| json!([row["line"], row["passed"]])),
        json!([[3, false], [6, false], [12, true], [13, null]])
    );
}

#[test]
fn files_give_the_same_result_however_they_were_saved() {
    let spelled = "TrustAdmission: {policy_mode: ENFORCE, allowed-trust-levels: trusted}";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let saves: [&dyn Fn(&str) -> _; 3] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| text.replace('\n', "\r").into(),
        &utf16,
    ];
    for save in saves {
        let result = Folder::with(save(spelled), save(SUITE)).run("check --format json").exits(0).json();
        assert_eq!(result["rows"][1]["line"], 6);
    }
}

#[test]
fn bare_numbers_and_words_keep_their_text() {
    let policy = "{trustAdmission: {mode: Enforce, allowedRiskLevels: [no]}, agents: {r: {minSchemaVersion: 1.10}}}";
    let suite = "- {name: v, request: {target: r, risk: no}, matrix: {schemaVersion: [1.9, 1.10]}, expect: allowed}";
    assert_eq!(rows(policy, suite, |row| row["passed"].clone()), json!([false, true]));
}

#[test]
fn filters_select_by_words_keys_and_comparisons() {
    let folder = Folder::with(
        POLICY,
        "
- {name: One two, request: {caller: agent/a1, trust: Verified, intent: review, tokens: 10, time: 2026-12-02T00:00:00Z}, expect: allowed, tags: [happy]}
- {name: Three, request: {caller: agent/a10, intent: review, tokens: 5000, attributes: {n: 7}}, expect: allowed}",
    );
    let names = |query: &str| {
        let result = folder.run(&format!("check --format json --filter '{query}'")).json();
        result["rows"].as_array().unwrap().iter().map(|row| &row["name"].as_str().unwrap()[..1]).collect::<String>()
    };
    for query in [
        "\"one two\"",
        "caller:agent/a1",
        "trust:verified",
        "trust>=Trusted",
        "-stage:trust",
        "tag:happy",
        "time>2026-12-01",
        "is:passed",
        "caller=AGENT/A1",
    ] {
        assert_eq!(names(query), "O", "{query}");
    }
    for query in [
        "needs",
        "code:TrustLevel",
        "tokens>4000 file:suite",
        "is:failed",
        "status:blocked",
        "attributes.n:7",
        "caller:*10",
        "trust:Unverified",
    ] {
        assert_eq!(names(query), "T", "{query}");
    }
    folder.run("check --filter stauts:allowed").exits(2).says("did you mean `status`");
}

#[test]
fn users_text_stays_text_in_every_format() {
    let folder = Folder::with(POLICY, r#"- {name: "<b>\e[2J", request: {intent: "\e]0;x\a"}, expect: allowed}"#);
    folder.run("check").exits(1).says(r"\u{1b}[2J").hides("\x1b");
    folder.run("check --format junit --output out.xml").exits(1);
    let xml = folder.read("out.xml");
    assert!(xml.contains("&lt;b&gt;") && xml.matches("<failure").count() == 1 && !xml.contains('\x1b'), "{xml}");
}

#[test]
fn a_reader_that_stops_early_does_not_hide_a_failure() {
    let folder = Folder::with(POLICY, SUITE.replace("allowed", "blocked"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = folder.command("check").stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), done.stderr.len()), (Some(1), 0));
}
