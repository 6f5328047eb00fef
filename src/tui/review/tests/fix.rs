use super::week;
use crate::tui::tests::Bench;

#[test]
fn every_refusal_in_the_main_example_gets_an_edit_that_admits_it_or_a_reason_why_not() {
    let files = [
        ("policy.yaml", include_str!("../../../../scenarios/policy.yaml")),
        ("a.yaml", include_str!("../../../../scenarios/deploys.yaml")),
        ("b.yaml", include_str!("../../../../scenarios/limits.yaml")),
        ("c.yaml", include_str!("../../../../scenarios/peers.yaml")),
        ("d.yaml", include_str!("../../../../scenarios/rules.yaml")),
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
fn a_fix_is_for_the_group_just_judged_wrong_and_a_note_loses_no_place() {
    let mut bench = week((120, 40));
    bench.press("xf").shows("Group: intent reindex");
    bench.press("\x1bnamA burst\ra").shows("3 of 5 groups judged");
}

#[test]
fn a_fix_names_the_checks_that_it_breaks() {
    let mut bench = week((120, 40));
    bench.save("invariants.yaml", include_str!("../../../../scenarios/dry-run/invariants.yaml"));
    bench.save("intended.yaml", include_str!("../../../../scenarios/dry-run/intended.yaml"));
    bench.press("jf").lacks("It breaks").press("\x1bnf").shows("It breaks").shows("A provisional peer");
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
fn a_fix_admits_the_whole_group_whichever_of_its_requests_states_its_trust() {
    let policy = "trustAdmission: {mode: DryRun, allowedTrustLevels: [Trusted]}";
    let [silent, stating] = ["{\"caller\": \"a\"}\n", "{\"caller\": \"a\", \"trust\": \"Unverified\"}\n"];
    for log in [[silent, stating], [stating, silent]] {
        let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log.concat())], (120, 40));
        bench.press("3f").shows("It admits all 2 requests");
    }
}

#[test]
fn keys_wait_for_a_fix_and_it_does_not_follow_the_user_to_another_view() {
    let mut bench = week((120, 40));
    assert!(bench.rush("f").app.is_behind());
    bench.rush("1").press("j").lacks("It admits");
}
