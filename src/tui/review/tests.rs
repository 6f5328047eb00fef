use crate::tui::tests::Bench;

const POLICY: &str = include_str!("../../../scenarios/dry-run/policy.yaml");
const WEEK: &str = include_str!("../../../scenarios/dry-run/week.jsonl");

fn week(size: (u16, u16)) -> Bench {
    let mut bench = Bench::new(&[("policy.yaml", POLICY), ("week.jsonl", WEEK)], size);
    bench.press("3");
    bench
}

#[test]
fn the_review_at_80_by_24() {
    insta::assert_snapshot!(week((80, 24)).press("jx").screen());
}

#[test]
fn the_review_at_160_by_50_with_a_fix() {
    insta::assert_snapshot!(week((160, 50)).press("jjjf").screen());
}

#[test]
fn a_verdict_is_a_scenario_and_can_be_taken_back() {
    let mut bench = week((120, 40));
    bench.press("jxmOur nightly job\r").shows("1 of 5 groups judged");
    insta::assert_snapshot!(bench.read("reviewed.yaml"));
    bench.press("u").lacks("Our nightly job").shows("1 of 5 groups").press("u").shows("0 of 5 groups");
    assert_eq!(bench.read("reviewed.yaml"), "title: Review verdicts\nscenarios: []\n");
}

#[test]
fn a_verdict_stays_with_its_traffic_when_the_policy_changes() {
    let mut bench = week((120, 40));
    bench
        .press("jxa")
        .shows("2 of 5 groups judged")
        .press("gjf")
        .shows("all 42 requests of this group, and nothing else");
    bench
        .press("\r")
        .shows("DRAFT")
        .press("\x13\r3")
        .shows("2 of 5 groups judged")
        .shows("✓    fixed: intent reindex")
        .shows("▲ allowed, was blocked");
    // The intruder now fails fewer stages, and is the same traffic still.
    bench.save(
        "policy.yaml",
        &bench.read("policy.yaml").replace("allowedTrustLevels: [", "allowedTrustLevels: [Unverified, "),
    );
    bench.shows("✓    agent/helpdesk-sync, Restricted");
}

#[test]
fn a_groups_rows_are_one_key_away() {
    week((120, 40)).press("j\r").shows("42 of 677").press("\x1b").shows("677 requests").press("k\r").shows("42 of 677");
}

#[test]
fn every_refusal_in_the_main_example_gets_an_edit_that_admits_it_or_a_reason_why_not() {
    let files = [
        ("policy.yaml", include_str!("../../../scenarios/policy.yaml")),
        ("a.yaml", include_str!("../../../scenarios/deploys.yaml")),
        ("b.yaml", include_str!("../../../scenarios/limits.yaml")),
        ("c.yaml", include_str!("../../../scenarios/peers.yaml")),
        ("d.yaml", include_str!("../../../scenarios/rules.yaml")),
    ];
    let (mut bench, mut offered) = (Bench::new(&files, (140, 40)), 0);
    for _ in 0..bench.press("3").app.views.review.list.len() {
        let screen = bench.press("f").screen();
        offered += usize::from(screen.contains("It admits all"));
        assert!(
            ["It admits all", "only their sender", "admitted already", "select one of this code's groups"]
                .iter()
                .any(|text| screen.contains(text)),
            "{screen}"
        );
        bench.press(if screen.contains("It admits") { "\x1bj" } else { "j" });
    }
    assert!(offered > 30, "{offered}");
}

#[test]
fn the_review_draws_at_every_size() {
    for keys in ["", "jf", "/nothing\r"] {
        week((80, 24)).press(keys).survives_every_size();
    }
}

#[test]
fn undo_spares_what_another_reviewer_has_made_of_a_verdict() {
    let mut bench = week((120, 40));
    let theirs =
        bench.press("ja").read("reviewed.yaml").replace("right", "wrong").replace("admitted: false", "admitted: true");
    assert_eq!(
        bench.save("reviewed.yaml", &theirs).press("u").shows("has been changed in the file").read("reviewed.yaml"),
        theirs
    );
}

#[test]
fn a_verdict_tests_the_number_farthest_past_the_limit() {
    let policy = "rules: [{id: low, when: {attributes.score: {below: 50}}, then: block}]";
    let log = [20, 5, 45].map(|score| format!("{{\"attributes\": {{\"score\": {score}}}}}\n")).concat();
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log)], (120, 40));
    bench
        .press("3x")
        .save("policy.yaml", &policy.replace("50", "40"))
        .shows("1 fail")
        .shows("✗    attributes.score 5–20");
}

#[test]
fn a_fix_is_for_the_group_just_judged_wrong_and_a_note_loses_no_place() {
    let mut bench = week((120, 40));
    bench.press("xf").shows("Group: intent reindex");
    bench.press("\x1bnamA burst\ra").shows("3 of 5 groups judged");
}

#[test]
fn a_fix_names_the_checks_that_it_breaks() {
    let mut bench = week((120, 40));
    bench.save("invariants.yaml", include_str!("../../../scenarios/dry-run/invariants.yaml"));
    bench.save("intended.yaml", include_str!("../../../scenarios/dry-run/intended.yaml"));
    bench.press("jf").lacks("It breaks").press("\x1bnf").shows("It breaks").shows("A provisional peer");
}

#[test]
fn a_resumed_review_opens_where_work_is_left() {
    let reviewed = week((120, 40)).press("x").read("reviewed.yaml");
    let mut bench =
        Bench::new(&[("policy.yaml", POLICY), ("week.jsonl", WEEK), ("reviewed.yaml", &reviewed)], (120, 40));
    bench.press("3a").shows("2 of 5 groups judged").press("gja").shows("judged right and no longer wrong");
}

#[test]
fn a_heading_of_changes_opens_only_the_changed_rows() {
    week((120, 40)).press("jf\r3Gk\r").shows("42 of 677");
}

#[test]
fn a_second_note_on_a_code_of_one_group_is_not_lost() {
    let mut bench = week((120, 40));
    assert!(bench.press("xmfirst\rgm, second\r").read("reviewed.yaml").contains("first, second"));
}

#[test]
fn verdicts_are_marked_at_once_and_come_out_the_same_however_fast_the_keys() {
    week((120, 40)).press("j").rush("a").shows("✓    intent reindex");
    for keys in ["xmhi\rgja", "xgjau", "xmhi\r", "aagjx", "gagjx", "aaaaaaaaaaaa", "anauuu"] {
        let slow = week((120, 40)).press("j").press(keys).read("reviewed.yaml");
        assert_eq!(week((120, 40)).press("j").rush(keys).read("reviewed.yaml"), slow, "{keys:?}");
    }
}

#[test]
fn a_refusal_judged_right_is_tested_by_the_number_nearest_the_limit() {
    let policy = "rules: [{id: high, when: {tokens: {above: 50}}, then: block}]";
    let log = [70, 55, 90].map(|tokens| format!("{{\"tokens\": {tokens}}}\n")).concat();
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log)], (120, 40));
    bench.press("3a").shows("1 pass").save("policy.yaml", &policy.replace("50", "60")).shows("1 fail");
}

#[test]
fn a_note_goes_to_the_group_that_it_was_opened_on_or_to_none() {
    let admitting = POLICY.replace("allowedIntents: [", "allowedIntents: [reindex, ");
    for keys in ["mhalf", "jmhalf"] {
        let mut bench = week((120, 40));
        bench.press(keys).save("policy.yaml", &admitting).press("\r").shows("this group is gone").shows("half");
    }
    // The lines above it go, between a verdict and its note.
    let mut bench = week((120, 40));
    let reviewed = bench.press("nna").save("policy.yaml", &admitting).press("mA burst\r").read("reviewed.yaml");
    assert_eq!((reviewed.matches("name:").count(), reviewed.matches("A burst").count()), (1, 1), "{reviewed}");
}

#[test]
fn no_verdict_goes_to_a_group_that_a_filter_is_about_to_hide() {
    week((120, 40)).rush("/caller:helpdesk\rx").shows("still being worked out").press("j").shows("0 of ");
}

#[test]
fn a_verdict_given_under_a_filter_says_which_numbers_it_is_about() {
    let policy = "rules: [{id: high, when: {tokens: {above: 50}}, then: block}]";
    let log = [55, 70, 90].map(|tokens| format!("{{\"tokens\": {tokens}}}\n")).concat();
    for (keys, part) in [("tokens>60\ra", Some("70–90")), ("tokens<80\rx", Some("55–70")), ("tokens>60\rx", None)] {
        let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log)], (120, 40));
        bench.press("3/").press(keys).shows("hidden rows too").lacks("partly").press("\x1b").shows("tokens 55–90");
        match part {
            Some(part) => bench
                .shows("partly: tokens 55–90")
                .shows(&format!("given only on tokens {part}"))
                .shows(", 0% of their"),
            None => bench.lacks("partly").shows("100% of their"),
        };
    }
}

#[test]
fn fixed_traffic_is_found_again_whatever_its_names_hold() {
    let policy = "trustAdmission: {mode: DryRun, allowedIntents: [a]}";
    let log = r#"{"intent": "say \"x y\""}"#.to_owned() + "\n{\"intent\": \"a\"}\n";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log)], (120, 40));
    bench.press("3x").save("policy.yaml", &policy.replace("[a]", r#"[a, 'say "x y"']"#));
    bench.press("gl").shows(r#"fixed: intent say "x y""#);
}

/// Judges the one refused group wrong, and saves the edit that is offered.
fn mended(policy: &str, log: &str) -> Bench {
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", log)], (120, 40));
    bench.press("3xf\r\x13\r3gl");
    bench
}

#[test]
fn a_verdict_outlives_an_edit_to_what_the_policy_takes_for_granted() {
    for (settings, more) in [
        ("allowedTrustLevels: [Trusted]", "agents: {bot: {trustLevel: Unverified}}"),
        ("allowedTrustLevels: [Trusted], allowedPeers: [other]", ""),
        ("allowedTrustLevels: [Trusted]", ""),
        ("allowedRiskLevels: [low]", ""),
        ("allowedClassifications: [Public]", ""),
        ("", "rules: [{id: large, when: {tokens: {above: 5}}, then: block}]"),
    ] {
        mended(&format!("trustAdmission: {{{settings}}}\n{more}"), "{\"caller\": \"bot\"}\n").shows("fixed: ");
    }
}

#[test]
fn a_fix_trusts_a_stranger_alone_and_not_everyone() {
    let policy = "trustAdmission: {allowedTrustLevels: [Trusted], allowedPeers: [other]}\n";
    assert_eq!(
        mended(policy, "{\"caller\": \"bot\"}\n").read("policy.yaml"),
        policy.replace("other", "other, bot") + "agents: {bot: {trustLevel: Trusted}}\n"
    );
}

#[test]
fn a_fix_leaves_no_gap_between_a_rules_limit_and_what_it_exempts() {
    let log = "{\"tokens\": 600}\n{\"tokens\": 700}\n";
    for (when, unless) in [
        ("{tokens: {above: 500}}", "{above: 500, atMost: 700}"),
        ("{tokens: {atMost: 900}}", "{atLeast: 600, atMost: 900}"),
        ("[{tokens: {below: 9}}, {tokens: {above: 500}}]", "{above: 500, atMost: 700}"),
        ("[{tokens: {not: 1}}, {tokens: {above: 5000}}]", "{atLeast: 600, atMost: 700}"),
        ("{tokens: {above: 500, below: 900}}", "{atLeast: 600, atMost: 700}"),
    ] {
        let policy = mended(&format!("rules: [{{id: r, when: {when}, then: block}}]"), log).read("policy.yaml");
        assert!(policy.contains(&format!("unless: {{tokens: {unless}}}")), "{policy}");
    }
}

#[test]
fn a_fix_says_what_it_would_newly_refuse() {
    let policy = "trustAdmission: {allowedTrustLevels: [Trusted]}
rules: [{id: top, when: {intent: deploy}, unless: {trust: Verified}, then: block}]";
    let log = "{\"caller\": \"bot\", \"intent\": \"read\"}\n{\"caller\": \"bot\", \"intent\": \"deploy\", \"trust\": \"Verified\"}\n";
    Bench::new(&[("policy.yaml", policy), ("day.jsonl", log)], (120, 40))
        .press("3f")
        .shows("It refuses 1 request that would get in without it, by top");
}

#[test]
fn verdicts_on_one_caller_stay_apart_once_it_is_let_in() {
    let policy = "trustAdmission: {allowedTrustLevels: [Trusted], allowedPeers: [other]}";
    let log = "{\"caller\": \"bot\"}\n{\"caller\": \"bot\", \"trust\": \"Trusted\"}\n";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", log)], (120, 40));
    bench.press("3jxa").save("policy.yaml", "trustAdmission: {}").press("gl");
    bench.shows("fixed: caller bot, trust missing").shows("✗    caller bot");
}

#[test]
fn traffic_is_found_again_by_an_attribute_of_any_name() {
    let policy = "rules: [{id: r, when: {'attributes.my key: x': {present: true}}, then: block}]";
    let log = "{\"attributes\": {\"my key: x\": \"secret\"}}\n{\"caller\": \"other\"}\n";
    mended(policy, log).shows("fixed: attributes.my key: x …").shows("no stage fails");
}

#[test]
fn a_fix_in_a_dry_run_names_what_it_breaks_once_enforced() {
    let checks = "scenarios: [{name: Stranger, request: {caller: bot}, expect: blocked}]
invariants: [{name: No bots, when: {caller: bot}, admitted: never}]";
    let policy = "trustAdmission: {mode: DryRun, allowedPeers: [a]}";
    Bench::new(&[("policy.yaml", policy), ("day.jsonl", "{\"caller\": \"bot\"}\n"), ("s.yaml", checks)], (120, 40))
        .press("3f")
        .shows("It breaks 2 checks: “No bots” and “Stranger”");
}

#[test]
fn undo_says_what_it_took_back() {
    week((120, 40))
        .press("xmhi\ru")
        .shows("Taken back: 1 note")
        .press("u")
        .shows("Taken back: 1 verdict on “intent reindex”");
}

#[test]
fn undo_asks_before_it_removes_what_was_said_earlier() {
    let earlier = week((80, 24)).press("xmhi\r").read("reviewed.yaml");
    let mut bench = week((80, 24));
    bench.save("reviewed.yaml", &earlier).press("gu").shows("1 verdict and 1 note from earlier");
    assert_eq!(bench.press("u\x1b").read("reviewed.yaml"), earlier);
    bench.press("uy").shows("Taken back: 1 verdict").shows("0 of 5 groups judged");
}

#[test]
fn a_filter_that_hides_the_selected_code_puts_the_cursor_at_the_top() {
    let mut bench = week((120, 40));
    assert!(bench.press("gjjjj/caller:nightly\rx").read("reviewed.yaml").contains("name: intent reindex"));
}
