mod fix;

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
    assert!(!bench.app.workspace.file("reviewed.yaml").exists(), "the first verdict made the file");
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
    for keys in ["xmhi\rgja", "xgjau", "xmhi\r", "aagjx", "gagjx", "aaaaaaaaaaaa", "anau", "anauuux", "xux"] {
        let slow = week((120, 40)).press("j").press(keys).read("reviewed.yaml");
        assert_eq!(week((120, 40)).press("j").rush(keys).read("reviewed.yaml"), slow, "{keys:?}");
    }
    let is_left = |bench: &mut Bench| bench.app.workspace.file("reviewed.yaml").exists();
    assert!(!is_left(week((120, 40)).press("j").press("anauuu")));
    assert!(!is_left(week((120, 40)).press("j").rush("anauuu")));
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

#[test]
fn writing_verdicts_is_announced_first() {
    let log = String::from_iter((0..60).map(|n| format!("{{\"intent\": \"i{n}\"}}\n")));
    let policy = "trustAdmission: {mode: Enforce, allowedIntents: [a]}";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log)], (120, 40));
    bench.press("3a").shows("60 groups judged right").press("mAll\r").lacks("Writing").press("u").shows("60 notes");
    bench.press("ljx").shows("1 group judged wrong");
    assert_eq!(bench.waits, ["Writing reviewed.yaml…"; 4]);
}

#[test]
fn a_changed_verdict_stays_where_it_was_in_the_file_with_its_comments() {
    let mut bench = week((120, 40));
    let commented = bench.press("jaa").read("reviewed.yaml").replacen("mode: Enforce", "mode: Enforce # Ask ops", 1);
    let changed = bench.save("reviewed.yaml", &commented).press("gjx").read("reviewed.yaml");
    assert_eq!(changed, commented.replacen("false", "true", 1).replacen("[right", "[wrong", 1));
    assert_eq!(bench.press("u").read("reviewed.yaml"), commented);
}

#[test]
fn verdicts_whose_names_differ_only_by_a_number_keep_their_places() {
    let log = ["A", "A", "B"].map(|end| format!("{{\"intent\": \"{}{end}\"}}\n", "x".repeat(130))).concat();
    let policy = "trustAdmission: {mode: Enforce, allowedIntents: [a]}";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("day.jsonl", &log)], (120, 40));
    let right = bench.press("3glGagja").shows("2 of 2 groups judged").read("reviewed.yaml");
    assert_eq!(bench.press("gx").read("reviewed.yaml"), right.replace("false", "true").replace("right", "wrong"));
}

#[test]
fn undo_brings_back_the_very_text_and_spares_what_others_have_added() {
    let mut bench = week((120, 40));
    let commented = bench.press("ja").read("reviewed.yaml").replace("[right,", "[right, # Why\n     ");
    assert_eq!(bench.save("reviewed.yaml", &commented).press("gjxu").read("reviewed.yaml"), commented);
    let theirs = bench.press("gjx").read("reviewed.yaml") + "  - {name: theirs, request: {id: x}}\n";
    let undone = bench.save("reviewed.yaml", &theirs).press("u").shows("Taken back").read("reviewed.yaml");
    assert!(undone.contains("theirs") && undone.contains("right") && !undone.contains("wrong"), "{undone}");
}

#[test]
fn a_changed_verdict_keeps_the_name_tags_and_keys_that_a_reviewer_gave_it() {
    let mut bench = week((120, 40));
    let own = bench
        .press("ja")
        .read("reviewed.yaml")
        .replace("name: intent reindex", "name: Nightly job\n    doesNotProve: More");
    let own = own.replace("[right,", "[JIRA-1, right,");
    let changed = bench.save("reviewed.yaml", &own).press("gjx").read("reviewed.yaml");
    assert_eq!(changed, own.replace("false", "true").replace("right", "wrong"));
    assert_eq!(bench.press("gja").read("reviewed.yaml"), own);
}

#[test]
fn a_verdict_on_a_code_never_overrules_groups_that_were_judged_differently() {
    let mut bench = week((120, 40));
    let mixed = bench.press("gjjjxgjja").shows("2 of 5 groups judged").read("reviewed.yaml");
    assert_eq!(bench.press("gjj").shows("verdicts differ").press("a").shows("pick one").read("reviewed.yaml"), mixed);
}
