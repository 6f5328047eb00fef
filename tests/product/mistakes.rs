use crate::support::{Folder, POLICY, SUITE};

#[test]
fn every_mistake_is_shown_with_its_place_its_line_and_a_suggestion() {
    let policy = POLICY.replace("[Trusted]", "[Trustd]").replace("allowedIntents", "alowedIntents");
    let run = Folder::with(policy, SUITE.replace("note:", "notes:")).run("check").exits(2);
    insta::assert_snapshot!(run.err, @r"
    error: policy.yaml:4:24: unknown trust level `Trustd`
      4 |   allowedTrustLevels: [Trustd]   # and above
        |                        ^^^^^^
      help: did you mean `Trusted`?
    error: policy.yaml:5:3: unknown key `alowedIntents`
      5 |   alowedIntents: [review]
        |   ^^^^^^^^^^^^^
      help: did you mean `allowedIntents`?
    error: suite.yaml:9:5: unknown key `notes`
      9 |     notes: Strangers wait outside.
        |     ^^^^^
      help: did you mean `note`?
    ");
}

#[test]
fn a_mistake_in_a_policy_is_never_a_default() {
    let rule = |body: &str| format!("rules: [{{id: r, then: block, {body}}}]");
    for (policy, message) in [
        ("# soon".into(), "the file is empty"),
        ("name: x".into(), "no gate and no rule"),
        ("trustAdmission:".into(), "has no value"),
        ("trustAdmission: {}\n---\nrules: []".into(), "a second YAML document"),
        ("trustAdmission: {mode: Enforce, PolicyMode: DryRun}".into(), "duplicate key"),
        ("trustAdmission: {enabled: no}".into(), "expected true or false"),
        ("trustAdmission: {allowedPeers: a*b}".into(), "in the middle"),
        ("trustAdmission:\n  allowedPeers: *.example".into(), "needs quotes"),
        ("trustAdmission:\n  allowedPeers: !intern".into(), "YAML tag"),
        ("environmentAdmission:\n  approvalRequiredEffects: write, external".into(), "several names"),
        ("environmentAdmission: {approvalRequiredEffects: [external\u{a0}]}".into(), "invisible"),
        ("environmentAdmission: {requiredBoundaryByEffect: {a: {network: b}}}".into(), "needs both"),
        ("environmentAdmission: {}\nagents: {a: {mayRequest: []}}".into(), "only the trust gate"),
        ("trustAdmission: {}\nagents: {a: {maxTokensPerRequest: -1}}".into(), "0 or more"),
        ("trustAdmission: {}\nagents: {a: {}, a: {}}".into(), "duplicate key"),
        (format!("trustAdmission: {{}}\nagents: {{a*: {{tokenSha256: {}}}}}", "a".repeat(64)), "not a pattern"),
        ("trustAdmission: {}\nagents:\n  a, b: {}".into(), "several names"),
        ("trustAdmission:\u{a0}{}\nname: x".into(), "no-break space"),
        ("trustAdmission:\n  allowedIntents:\n    - deploy\n     - migrate".into(), "the one name `deploy - migrate`"),
        ("trustAdmission:\n  allowedIntents:\n    deploy\n    migrate".into(), "the one name `deploy migrate`"),
        (
            "trustAdmission:\n  allowedIntents: [a\n  mode: Enforce".into(),
            "line 2 may have a bracket that is not closed",
        ),
        ("{trustAdmission: {allowedIntents: [a\nb]}}".into(), "the one name `a b`"),
        ("name: &n a\n  b\ntrustAdmission: {allowedIntents: *n}".into(), "the one name `a b`"),
        ("name: &n a, b\ntrustAdmission: {allowedIntents: *n}".into(), "several names"),
        ("trustAdmission:\n  mode: Enforce\n\tenabled: true".into(), "line 3 may have a tab"),
        ("trustAdmission:\n  mode:Enforce # a\n  enabled: true".into(), "line 2 may have no space after its colon"),
        (
            "trustAdmission:\n  allowedPeers:\n  - a\n  -b\n  mode: Enforce".into(),
            "line 4 may have no space after its dash",
        ),
        ("name: Finance: refunds\ntrustAdmission: {}".into(), "line 1 may have text with `: `"),
        (rule("when: {tokens: {above: 1,000}}"), "a comma splits this number"),
        (rule("when: {intent:deploy}"), "space after the colon"),
        (rule("when: {tokens: '>500'}"), "`{above: 500}`"),
        (rule("reason: x"), "`when`, `unless` or both"),
        (rule("when: {}"), "an empty condition"),
        (rule("when: {intent: []}"), "an empty test"),
        (rule("when: {intnet: a}"), "did you mean `intent`"),
        (rule("when: {intent: {above: a}}"), "compares numbers"),
        (rule("when: {trust: {present: true}}"), "always has a value"),
        (rule("when: {attributes.a: 1}, unless: {attributes.a: '1'}"), "one type"),
        (rule("when: {intent: a}").replace("id: r", "id: Blocked"), "is a status"),
    ] {
        Folder::with(&policy, SUITE).run("check").exits(2).says("policy.yaml:").says(message);
    }
}

#[test]
fn a_mistake_in_a_scenario_file_is_never_skipped() {
    for (suite, message) in [
        ("senarios: []", "did you mean `scenarios`"),
        ("title: x", "no `scenarios` list"),
        ("- {request: {id: a}}", "needs a `name`"),
        ("- {name: a}", "states no fact"),
        ("- {name: a, request: {attributes: {amount: 1,200}}}", "a comma splits this number"),
        ("- {name: a, request: {attributes: {amount:20}}}", "space after the colon"),
        ("- {name: a, request: {attributes: {command: rm a, b}}}", "holds a comma in quotes"),
        ("- {name: a, request: {id: a}}\n---\n- {name: a, request: {id: b}}", "another scenario"),
        ("- {name: a, request: {id: a}, expect: {}}", "an empty expectation"),
        ("- {name: a, request: {id: a}, expect: blokced / x}", "did you mean `blocked`"),
        ("- {name: a, matrix: {trust: []}}", "an empty list"),
        ("- {name: a, matrix: {risk: a, Risk: b}}", "duplicate key"),
        ("- {name: a, request: {tokens: 1.5}}", "a whole number"),
        ("- {name: a, request: {approval: {effect: x}}}", "needs a `status`"),
        ("- {name: a, request: {envelope: {deadline: 2026-01-01T00:00:00Z}}}", "needs the envelope's `timestamp`"),
        ("```yaml\n- {name: a}\n```", "code fence"),
    ] {
        Folder::with(POLICY, suite).run("check").exits(2).says("suite.yaml:").says(message);
    }
    Folder::with(POLICY, b"- name: caf\xe9").run("check").exits(2).says("suite.yaml:1:12: this is not UTF-8");
}

#[test]
fn input_past_a_limit_is_refused() {
    let aliases = (1..12).fold("- &a0 [x, x]\n".to_owned(), |text, n| {
        text + &format!("- &a{n} [{}x]\n", format!("*a{}, ", n - 1).repeat(9))
    });
    let chain = (1..99).fold("- &a0 [x]\n".to_owned(), |text, n| text + &format!("- &a{n} [*a{}]\n", n - 1));
    let values = format!("{:?}", (0..200).collect::<Vec<_>>());
    let matrix = format!("- {{name: all, matrix: {{caller: {values}, target: {values}, intent: {values}}}}}");
    for (suite, message) in
        [(aliases, "64 MiB"), (chain, "64 levels"), ("[".repeat(100_000), "64 levels"), (matrix, "5,000,000 rows")]
    {
        Folder::with(POLICY, suite).run("check").exits(2).says(message);
    }
    let folder = Folder::with(POLICY, SUITE);
    folder.write("deep.json", "[".repeat(100_000));
    std::fs::File::create(folder.path("large.yaml")).unwrap().set_len(65 << 20).unwrap();
    folder.run("check").exits(2).says("deep.json:1:65").says("large.yaml: is over the limit");
}

#[test]
fn hercules_settings_are_read_and_their_other_sections_never_shown() {
    let folder = Folder::empty();
    let settings = r#"{"ApiKey": "s3cret", /* mesh */ "Mesh": {"TrustAdmission": {"AllowedTrustLevels": ["Trusted"],}}, "Key": "s3cret"}"#;
    let eval = |settings: String| {
        folder.write("appsettings.Production.json", settings);
        folder.pipe(r#"{"id": "a"}"#, "eval --policy appsettings.Production.json").hides("s3cret")
    };
    eval(settings.into()).exits(0).says("would_block");
    eval(settings.replace("Trusted", "Trustd")).exits(2).says(r#"["Trustd"]"#);
    eval(settings.replace("Mesh", "Other")).exits(2).says("no `Mesh.TrustAdmission`");
    eval(settings.replace("\"s3cret\",", "s3cret")).exits(2).says("invalid JSON");
}

#[test]
fn an_authors_own_secrets_stay_out_of_errors_and_their_files_out_of_outputs() {
    Folder::with("trustAdmission: {}\nagents: {a: {tokenSha256: s3cret}}", SUITE).run("check").exits(2).hides("s3cret");
    Folder::with(POLICY, "- request:\n    envelope:\n      payload:\n        \"s3cret\\q\"")
        .run("check")
        .exits(2)
        .hides("s3cret");
    let folder = Folder::with(POLICY, SUITE);
    folder.write("copy.bak", r#"{"ApiKey": "s3cret", "Mesh": {}}"#);
    folder.run("check --policy copy.bak").exits(2).hides("s3cret");
    folder.run("check --output suite.yaml").exits(2);
    assert_eq!(folder.read("suite.yaml"), SUITE);
}

#[test]
fn a_name_with_a_space_is_one_name_and_is_shown_as_one() {
    let policy =
        "name: &a-long-anchor a b\ntrustAdmission: {mode: Enforce, allowedIntents: [&b code review, *a-long-anchor]}";
    let folder = Folder::with(policy, SUITE);
    assert_eq!(folder.decide(r#"{"intent": "code review"}"#)["status"], "allowed");
    assert_eq!(
        folder.decide(r#"{"intent": "a "}"#)["reason"],
        "intent is “a ”; the policy allows “code review” or “a b”"
    );
}

#[test]
fn common_slips_in_scenarios_and_logs_get_the_help_that_fits() {
    for (suite, help) in [
        ("- {name: a, trust: Trusted}", "a fact goes under `request`"),
        ("- {name: a, request: {approval: true}}", "{status: active"),
        ("- {name: a, request: {trust: Trusted}, expect: refused}", "a status is allowed, "),
    ] {
        Folder::with(POLICY, suite).run("check").says(help);
    }
    let folder = Folder::with(POLICY, SUITE);
    folder.write("pretty.jsonl", "[\n  {\"intent\": \"review\"},\n]\n");
    folder.run("report").exits(2).says("one whole request on each line");
}

#[test]
fn a_hercules_setting_written_as_a_path_is_not_passed_by() {
    let folder = Folder::empty();
    for text in [
        r#"{"Mesh": {"TrustAdmission": {"PolicyMode": "Enforce"}}, "Mesh:TrustAdmission:PolicyMode": "Disabled"}"#,
        r#"{"Mesh": {"TrustAdmission": {"PolicyMode": "Enforce"}, "TrustAdmission:Enabled": false}}"#,
    ] {
        folder.write("appsettings.json", text);
        folder.run("lint --policy appsettings.json").exits(2).says("written as a path");
    }
}

#[test]
fn rows_with_many_attributes_and_rows_of_other_workspaces_count_towards_the_limit() {
    let axis = |name, values| format!("attributes.{name}: {:?}", Vec::from_iter(0..values));
    let fixed = (0..40).map(|n| format!("k{n}: 1")).collect::<Vec<_>>().join(", ");
    let suite = |fixed: &str, values| {
        format!(
            "- {{name: a, expect: blocked, request: {{attributes: {{{fixed}}}}}, matrix: {{{}, {}}}}}",
            axis("a", values),
            axis("b", 1000)
        )
    };
    Folder::with(POLICY, suite(&fixed, 1000)).run("check").exits(2).says("counts once for every 8");

    let folder = Folder::with(POLICY, SUITE);
    folder.write("below/policy.yaml", POLICY);
    folder.write("below/suite.yaml", suite("", 5000));
    folder.run("check").exits(2).says("past the limit of 5,000,000 rows");
}

#[test]
fn an_error_deep_inside_a_payload_does_not_repeat_it() {
    let suite = "- name: a\n  request:\n    envelope:\n      payload: \"main {\n        {\n          hunter2 \\q\"\n";
    let run = Folder::with(POLICY, suite).run("check").exits(2).says("invalid YAML");
    assert!(!run.err.contains("hunter2") && !run.err.contains("main"), "{}", run.err);
}
