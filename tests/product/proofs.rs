//! `diff`, invariants, `lint` and `coverage`.

use serde_json::{Value, json};

use crate::support::{Folder, POLICY, SUITE, project};

const PLACES: &str = "\
environmentAdmission:
  requiredBoundaryByEffect: {write: {filesystem: rw, network: off}}
  approvalRequiredEffects: [write]
environments:
  test: {version: 3, allowedEffects: [write], targetScopes: [web], filesystem: rw, network: off, credentialScopes: [key]}
";

/// A workspace with the policy `new`, and `old` in `policy.old.yaml`.
fn edited(old: &str, new: &str) -> Folder {
    let folder = Folder::with(new, SUITE);
    folder.write("policy.old.yaml", old);
    folder
}

#[test]
fn diff_shows_the_setting_a_witness_and_the_rows_that_change() {
    let folder = edited(POLICY, &POLICY.replace("[Trusted]", "[Unverified]"));
    let expected = "\
Changed in policy.yaml
     trustAdmission.allowedTrustLevels: Trusted → Unverified

▲ Newly admitted
     request  {intent: review}
     before   blocked / TrustLevelTooLow: ";
    folder
        .run("diff policy.old.yaml")
        .exits(1)
        .says(expected)
        .says("policy.old.yaml:4")
        .says("1 newly admitted, 0 newly");
    let reverse = folder.run("diff policy.yaml --policy policy.old.yaml --format json").exits(0).json();
    assert_eq!((&reverse["verdict"], &reverse["rows"]["newlyRefused"]), (&json!("tighter"), &json!(1)));
}

#[test]
fn a_dry_run_hides_nothing_from_diff() {
    let dry = POLICY.replace("Enforce", "DryRun");
    let folder = edited(&dry, &dry.replace("[Trusted]", "[Unverified]"));
    let result = folder.run("diff policy.old.yaml --format json").exits(1).json();
    assert_eq!([&result["asWritten"], &result["ifEnforced"], &result["verdict"]], ["equivalent", "looser", "looser"]);
    assert_eq!(
        (&result["witnesses"][0]["enforced"], &result["rows"]["ifEnforced"]["newlyAdmitted"]),
        (&json!(true), &json!(1))
    );

    let relaxed = edited(POLICY, &dry);
    relaxed.run("diff policy.old.yaml").exits(1).says("As written it is looser");
    relaxed.run("diff policy.old.yaml --enforce").exits(0).says("equivalent");
}

#[test]
fn a_switch_that_only_a_profile_in_place_feels_is_a_loosening() {
    let folder = edited(&format!("{POLICY}  allowBudgetExceeded: false\n"), POLICY);
    folder.run("diff policy.old.yaml").exits(1).says("targetResourceLimits");
}

#[test]
fn a_profile_that_changes_must_change_its_version() {
    let tighter = PLACES.replace("[web]", "[]");
    edited(PLACES, &tighter).run("diff policy.old.yaml").exits(1).says("its version is still 3");
    edited(PLACES, &tighter.replace("version: 3", "version: 4")).run("diff policy.old.yaml").exits(0);
}

#[test]
fn diff_reads_a_revision_for_every_workspace_and_logs_leniently() {
    let folder = Folder::with(POLICY, SUITE);
    folder.write("below/policy.yaml", POLICY);
    ["init", "add .", "commit -m first"].iter().for_each(|command| folder.git(command));
    folder.run("diff HEAD").exits(0).says("below/policy.yaml: equivalent");
    folder.write("fresh/policy.yaml", POLICY);
    folder.run("diff HEAD").exits(1).says("fresh/policy.yaml: added");
    folder.run("diff nowhere").exits(2).says("neither a file nor a git revision");

    folder.write("below/policy.yaml", POLICY.replace("[review]", "[review, deploy]"));
    folder.write("below/day.jsonl", "{\"trust\": \"Trusted\", \"intent\": \"deploy\", \"shard\": 1}\nnot JSON\n");
    let result = folder.run("diff HEAD --format json").exits(1).json();
    assert_eq!([&result["rows"]["total"], &result["rows"]["newlyAdmitted"], &result["rows"]["invalid"]], [4, 1, 1]);
    assert_eq!(result["ignoredKeys"], json!(["shard"]));
    let named = folder.run("diff HEAD below/day.jsonl --filter intent:deploy --format json").exits(1).json();
    assert_eq!(named["rows"]["total"], 1);
}

#[test]
fn markdown_keeps_names_as_text() {
    let folder = edited(POLICY, &POLICY.replace("[review]", "[review, \"<b>`x` @all\\n# y\"]"));
    let markdown = folder.run("diff policy.old.yaml --format markdown").exits(1);
    markdown.says("added `` <b>`x` @all\\n# y ``").hides("\n# y");
}

#[test]
fn invariants_count_in_every_format_and_may_stand_alone() {
    let suite = "\
invariants:
  - {name: No strangers, when: {trust: Unverified}, admitted: never}
  - {name: No reviews, when: {intent: review}, admitted: never, note: Ask the owner.}
  - {name: Deploys work, when: {intent: deploy}, admitted: sometimes}
  - {name: Empty, when: {tokens: {above: 1, below: 2}}, admitted: never}
  - {name: In a dry run, mode: DryRun, when: {trust: Unverified}, admitted: sometimes}
";
    let folder = Folder::with(POLICY, suite);
    let text = folder.run("check").exits(1).says("FAIL suite.yaml:3  No reviews").says(", intent: review}");
    text.says("Ask the owner.").says("covers no request").says("2 passed, 3 failed");
    let result = folder.run("check --format json").json();
    let passed: Vec<_> = result["invariants"].as_array().unwrap().iter().map(|one| &one["passed"]).collect();
    assert_eq!(passed, [true, false, false, false, true]);
    assert_eq!(result["invariants"][0]["witness"], Value::Null);
    let either = ["Trusted", "Verified"].map(|trust| json!({"trust": trust, "intent": "review"}));
    assert!(either.contains(&result["invariants"][1]["witness"]), "{result}");
    folder.run("check --format junit").exits(1).says("tests=\"5\"").says("failures=\"3\"");
}

#[test]
fn a_mistyped_name_does_not_make_an_invariant_hold() {
    let check = |when: &str| {
        Folder::with(PLACES, format!("invariants: [{{name: n, when: {{{when}}}, admitted: never}}]")).run("check")
    };
    check("environment: tset").exits(1).says("tset matches nothing in the policy; did you mean `test`?");
    check("environment: test, effect: [delete, wrte]").exits(1).says("did you mean `write`?");
    for meant in ["environment: staging", "environment: test2", "effect: tset"] {
        check(meant).exits(0);
    }
}

#[test]
fn a_mistake_in_an_invariant_or_a_lint_id_is_an_error() {
    for (invariants, complaint) in [
        ("{name: a, admitted: nevr}", "did you mean `never`"),
        ("{name: a}", "needs `admitted"),
        ("{admitted: never}", "needs a `name`"),
        ("{name: a, admitted: never}, {name: a, admitted: never}", "another invariant"),
    ] {
        Folder::with(POLICY, format!("invariants: [{invariants}]")).run("check").exits(2).says(complaint);
    }
    let silenced = Folder::with(format!("{POLICY}lint: {{allow: [empty_lst]}}"), SUITE);
    silenced.run("lint").exits(2).says("did you mean `empty_list`");
}

#[test]
fn a_proof_with_no_time_says_undecided() {
    let folder = edited(POLICY, &POLICY.replace("[Trusted]", "[Unverified]"));
    folder.write("more.yaml", "invariants: [{name: a, when: {intent: deploy}, admitted: never}]");
    for command in ["diff policy.old.yaml", "check", "lint", "coverage"] {
        folder.run(&format!("{command} --timeout 0")).exits(2).says("undecided");
    }
}

fn findings(policy: &str) -> Vec<String> {
    let result = Folder::with(policy, SUITE).run("lint --format json").json();
    let shown = |finding: &Value| format!("{} {}", finding["id"].as_str().unwrap(), finding["line"]);
    result["findings"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn lint_finds_each_kind_on_its_line_unless_it_is_intended() {
    let rule = |rule: &str| format!("{POLICY}rules:\n  - {{id: r, {rule}}}\n");
    for (policy, expected) in [
        (rule("when: {trust: Unverified}, then: block"), "dead_rule 7"),
        (rule("when: {tokens: {below: 0, present: true}}, then: block"), "dead_rule 7"),
        (rule("when: {trust: {atLeast: Unverified}}, then: require_approval"), "always_fires 7"),
        (rule("when: {attributes.amount: {above: 5}}, then: block"), "missing_fact 7"),
        (rule("when: {intent: [review, reveiw], tokens: 1}, then: block"), "likely_typo 7"),
        (rule("when: {intent: [review, other, review or other], tokens: 1}, then: block"), "likely_typo 7"),
        (rule("when: {attributes.n: {is: '>= 500', present: true}}, then: block"), "likely_typo 7"),
        (rule("when: {attributes.n: {is: above 500, present: true}}, then: block"), "likely_typo 7"),
        (format!("{POLICY}  allowedPeers: []\n"), "admits_nothing 3"),
        (format!("{POLICY}  allowedRiskLevels: []\n"), "empty_list 6"),
        (format!("{POLICY}  allowBudgetExceeded: true\nagents:\n  a: {{maxTokensPerRequest: 9}}\n"), "unread_limit 8"),
        (POLICY.replace("  policyMode: Enforce\n", ""), "default_mode 2"),
        ("trustAdmission: {mode: Enforce}\n".into(), "idle_gate 1"),
        (PLACES.replace("RequiredEffects: [write]", "RequiredEffects: [wrte]"), "likely_typo 3"),
        (
            format!("{PLACES}  open: {{allowedEffects: [write], filesystem: rw, network: on}}\n"),
            "unmeetable_boundary 6",
        ),
    ] {
        assert_eq!(findings(&policy), [expected], "{policy}");
        let id = expected.split(' ').next().unwrap();
        assert_eq!(findings(&format!("{policy}lint: {{allow: {id}}}")), [""; 0], "{policy}");
    }
}

#[test]
fn names_of_several_words_and_labels_with_numbers_are_no_typos() {
    let gate =
        "trustAdmission: {mode: Enforce, allowedIntents: [search, web search], allowedRiskLevels: [high, very high]}";
    let rule = "rules: [{id: r, when: {attributes.plan: {is: [below50, above-50], present: true}}, then: block}]";
    assert_eq!(findings(&format!("{gate}\n{rule}")), [""; 0]);
}

#[test]
fn a_rule_that_a_typo_killed_shows_the_typo_first_and_the_check_in_its_way() {
    let folder = Folder::empty();
    folder.run("init .").exits(0);
    folder.write("policy.yaml", folder.read("policy.yaml").replace("when: {intent: deploy}", "when: {intent: deplyo}"));
    let result = folder.run("lint --format json").exits(1).json();
    let (typo, dead) = (&result["findings"][0], &result["findings"][1]);
    assert_eq!([&typo["id"], &dead["id"]], ["likely_typo", "dead_rule"]);
    assert!(dead["message"].as_str().unwrap().contains("such as IntentNotAllowed,"), "{dead}");
    assert_eq!([&dead["witness"]["caller"], &dead["witness"]["intent"]], ["agent/planner", "deplyo"]);
}

#[test]
fn a_rule_silences_only_its_own_findings() {
    let rules = "rules:
  - {id: a, when: {trust: Unverified}, then: block, lint: {allow: [dead_rule]}}
  - {id: b, when: {trust: Unverified}, then: block}
  - {id: c, when: {intent: review, attributes.amount: {above: 5}}, then: block}
agents: {agent-1: {}, agent-2: {}}
";
    assert_eq!(findings(&format!("{POLICY}{rules}")), ["dead_rule 8"]);
}

#[test]
fn the_examples_are_clean_and_the_manual_lists_every_finding() {
    let folder = Folder::empty();
    folder.run(&format!("lint {:?}", project("scenarios"))).exits(0);
    folder.run("init").exits(0);
    folder.run("lint").exits(0);

    let manual = std::fs::read_to_string(project("docs/proofs.md")).unwrap();
    let schema = folder.run("schema policy").json();
    let ids = schema["properties"]["lint"]["properties"]["allow"]["anyOf"][0]["enum"].as_array().unwrap();
    ids.iter().for_each(|id| assert!(manual.contains(&format!("| `{}` |", id.as_str().unwrap())), "{id}"));
}

#[test]
fn generated_scenarios_close_the_gap_and_overwrite_nothing() {
    for file in ["more.yaml", "more.json"] {
        let folder =
            Folder::with(std::fs::read(project("scenarios/policy.yaml")).unwrap(), SUITE.replace("expect", "tags"));
        folder.run("coverage --min 1").exits(1).says("MISSED policy.yaml:").says("allowedIntents: drop deploy");
        folder.run(&format!("coverage --generate {file}")).exits(0).says("wrote");
        folder.run("coverage --min 100").exits(0).says("0 missed");
        folder.run("check").exits(0);
        let written = folder.read(file);
        folder.run(&format!("coverage --generate {file}")).exits(2).says("overwrites nothing");
        assert_eq!(folder.read(file), written);
    }
}

#[test]
fn coverage_says_that_failing_rows_are_left_out() {
    let folder = Folder::with(POLICY, SUITE.replace("expect: allowed", "expect: blocked"));
    folder.run("coverage").exits(0).says("1 failing row left out");
    assert_eq!(folder.run("coverage --format json").json()["failing"], 1);
}

#[test]
fn a_change_that_alters_no_decision_is_equivalent() {
    let result =
        Folder::with(POLICY.replace("[review]", "[review, REVIEW]"), SUITE).run("coverage --format json").json();
    assert_eq!([&result["caught"], &result["missed"], &result["equivalent"]], [2, 2, 2]);
}

#[cfg(unix)]
#[test]
fn a_retargeted_link_or_a_removed_policy_does_not_pass_for_equivalent() {
    let folder = Folder::empty();
    let link = |to: &str| std::os::unix::fs::symlink(to, folder.path("policy.yaml")).unwrap();
    folder.write("policy.strict.yaml", POLICY);
    folder.write("policy.loose.yaml", POLICY.replace("[review]", "[review, deploy]"));
    folder.write("sub/policy.yaml", POLICY);
    link("policy.strict.yaml");
    ["init", "add .", "commit -m first", "rm -q sub/policy.yaml"].into_iter().for_each(|step| folder.git(step));
    folder.run("diff HEAD").exits(1).says("sub/policy.yaml: added or removed");
    ["reset --hard", "rm -q policy.yaml"].into_iter().for_each(|step| folder.git(step));
    link("policy.loose.yaml");
    folder.run("diff HEAD").exits(1).says("deploy");
}

#[test]
fn a_list_that_swaps_an_entry_does_not_read_as_a_rename() {
    let folder = Folder::empty();
    folder.write("old.yaml", "trustAdmission: {allowedIntents: [a, b]}");
    folder.write("policy.yaml", "trustAdmission: {allowedIntents: [a, c]}");
    folder.run("diff old.yaml").exits(2).says("this is a policy").says("policy.NAME.yaml");
    std::fs::rename(folder.path("old.yaml"), folder.path("policy.old.yaml")).unwrap();
    folder.run("diff policy.old.yaml").says("allowedIntents: removed b; added c");
}
