use super::Present;
use crate::tui::tests::Bench;

const COURSE: [(&str, &str); 4] = [
    ("policy.yaml", include_str!("../../../scenarios/course/policy.yaml")),
    ("1.yaml", include_str!("../../../scenarios/course/1-calls.yaml")),
    ("2.yaml", include_str!("../../../scenarios/course/2-tasks.yaml")),
    ("3.yaml", include_str!("../../../scenarios/course/3-meaning.yaml")),
];

const KINDS: [(&str, &str); 7] = [
    ("title", ""),
    ("gate", "nn  "),
    ("decision", "nn\r"),
    ("matrix", "nnn "),
    ("question", "zn2"),
    ("answer", "zn22"),
    ("score", "z1n1nnnnnnnnnnnnnnnnnnnn"),
];

fn course(size: (u16, u16)) -> Bench {
    let mut bench = Bench::new(&COURSE, size);
    bench.press("p");
    bench
}

fn present(bench: &Bench) -> &Present {
    bench.app.views.present.as_ref().unwrap()
}

/// The screen's words, whatever lines they were wrapped onto.
fn words(bench: &Bench) -> String {
    bench.screen().replace('"', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_kind_of_slide_at_both_sizes() {
    for (kind, keys) in KINDS {
        for (width, height) in [(80, 24), (160, 50)] {
            insta::assert_snapshot!(format!("{kind}_{width}x{height}"), course((width, height)).press(keys).screen());
        }
    }
}

#[test]
fn slides_draw_at_every_size() {
    KINDS.into_iter().for_each(|(_, keys)| course((80, 24)).press(keys).survives_every_size());
}

#[test]
fn every_slide_of_the_course_is_whole_at_80_by_24_and_no_question_gives_its_answer_away() {
    let mut bench = course((80, 24));
    bench.press("z");
    while let Some((name, note, limit, code)) = present(&bench).scene().map(|scene| {
        let (scenario, _) = scene.row.scenario().unwrap();
        (
            scenario.name.clone(),
            scenario.note.clone().unwrap(),
            scenario.does_not_prove.clone().unwrap_or_default(),
            scene.row.code().to_owned(),
        )
    }) {
        bench
            .shows("would require approval")
            .lacks(&name)
            .lacks(&code)
            .lacks("✗")
            .lacks("✓")
            .press("o")
            .lacks(&name)
            .press("\x1bi")
            .lacks(&code);
        bench.press("1").shows(&name);
        assert!([note, limit].iter().all(|text| words(&bench).contains(&text.replace('"', " "))), "{}", bench.screen());
        bench.press(" ");
    }
    bench.shows("Score: ");
}

#[test]
fn a_what_if_and_a_save_change_the_slide_in_place_and_nothing_is_written() {
    let mut bench = course((100, 30));
    bench.press("nniVerified\x13").shows("Presenting writes no file").press("\x1b").shows("WHAT IF").shows("ALLOWED");
    bench.press("r").lacks("WHAT IF").shows("BLOCKED at trust");
    bench
        .save(
            "1.yaml",
            &COURSE[1].1.replace("scenarios:", "scenarios:\n  - name: New").replace("A known name", "Имя 名字"),
        )
        .shows("Имя 名字")
        .shows("4 / ");
    assert_eq!(std::fs::read_dir(bench.folder.path()).unwrap().count(), COURSE.len());
}

#[test]
fn notes_in_chinese_and_russian_wrap_whole() {
    let (chinese, russian) = ("请求被拒绝".repeat(20), "запрос отклонён ".repeat(12));
    let suite = format!("- {{name: 部署, request: {{caller: 代理}}, note: {chinese}, doesNotProve: {russian}}}");
    let screen = Bench::new(&[COURSE[0], ("a.yaml", &suite)], (80, 24)).press("pn\r").screen();
    assert_eq!([screen.matches('拒').count(), screen.matches("отклонён").count()], [20, 12]);
}

#[test]
fn a_stray_key_does_not_end_a_quiz() {
    course((80, 24))
        .press("z11")
        .shows("The room was right")
        .press("\x1b")
        .shows("End the quiz?")
        .press("\x1bq")
        .shows("Quit during the quiz?")
        .press("\x1b")
        .shows("The room was right");
}

#[test]
fn a_note_that_does_not_fit_goes_on_another_page() {
    let suite = format!(
        "- {{name: Long, request: {{trust: Trusted}}, note: {}, doesNotProve: The last words, expect: blocked}}",
        "word ".repeat(400)
    );
    let mut bench = Bench::new(&[("policy.yaml", "trustAdmission: {mode: Enforce}"), ("a.yaml", &suite)], (80, 24));
    bench.press("pn\r").shows("✗ The scenario expects blocked").shows("Space for the rest").lacks("The last words");
    bench
        .press(" ")
        .shows("The last words")
        .lacks("Space for the rest")
        .press("←")
        .shows("ALLOWED")
        .press("  ")
        .shows("The end");
}

#[test]
fn a_long_question_keeps_its_choices_in_view() {
    let attributes: Vec<_> = (0..12).map(|n| format!("a{n}: {}", "word ".repeat(20))).collect();
    let suite = format!("- {{name: Long, request: {{attributes: {{{}}}}}}}", attributes.join(", "));
    let mut bench =
        Bench::new(&[("policy.yaml", include_str!("../../../scenarios/policy.yaml")), ("a.yaml", &suite)], (80, 24));
    bench.press("pz").shows("What happens to it?").shows("2 blocked").lacks("Space for the rest").survives_every_size();
}

#[test]
fn a_question_tells_what_the_policy_supplies_and_one_click_does_not_answer_it() {
    let policy = "trustAdmission: {mode: Enforce, allowedTrustLevels: Trusted, allowedRiskLevels: low}
agents: {a: {trustLevel: Verified}}
assume: {risk: high}";
    let suite = "- {name: Who, matrix: {caller: [b, a, c]}}";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("a.yaml", suite)], (80, 24));
    bench.press("pz ").shows("(the caller's profile gives Verified)").shows("low (high if not given)");
    bench.press(" ").shows("The room said allowed").shows("a   ▶BLOCKED");
}

#[test]
fn one_click_does_not_name_a_stage_and_the_last_slide_gives_the_right_answers() {
    let policy = "trustAdmission: {mode: Enforce, allowedPeers: a, allowedRiskLevels: low}";
    let mut bench =
        Bench::new(&[("policy.yaml", policy), ("a.yaml", "- {name: Risky, request: {caller: a}}")], (80, 24));
    bench.press("pz2 ").shows("At which stage?").press(" ").shows("The room said blocked at identity");
    bench.press(" ").shows("Missed  Right answer").shows("1 Risky   blocked at risk").survives_every_size();
}

#[test]
fn a_slide_says_when_it_leaves_out_the_mistake_in_a_what_if() {
    course((100, 30)).press("nniVerifiedd\x1b").shows("A mistake was left out");
}

#[test]
fn slides_follow_the_files_whatever_the_sort_and_leave_out_logs() {
    let suite =
        |name| format!("- {{name: {name}, matrix: {{risk: [a, b, c, d, e]}}}}\n- {{name: one, request: {{id: x}}}}");
    let (log, z, b) = ("{\"risk\": \"a\"}\n".repeat(9), suite("zulu"), suite("bravo"));
    let files = [("policy.yaml", "trustAdmission: {}"), ("a.yaml", &z), ("b.jsonl", &log), ("c.yaml", &b)];
    for (keys, size) in [("", 5), ("ssss", 5), ("ssss/-risk=b\r", 4)] {
        let mut bench = Bench::new(&files, (80, 24));
        let present = bench.press(keys).press("p").app.views.present.as_ref().unwrap();
        let table = present.table.as_ref().unwrap();
        let slides = present.deck.iter().map(|slide| (slide.name(table), slide.matrix().map_or(0, |rows| rows.len())));
        let wanted = [("a", 0), ("zulu", size), ("one", 0), ("c", 0), ("bravo", size), ("one", 0)];
        assert_eq!(Vec::from_iter(slides), wanted.map(|(name, size)| (name.to_owned(), size)), "{keys:?}");
    }
}
