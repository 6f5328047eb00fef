use fastrand::Rng;
use hashbrown::HashSet;

use super::fold::Folded;
use super::*;

/// Ways to write an item of a block list. `N` stands for its number.
const ITEMS: [&str; 16] = [
    "- name: sN\n  request: {risk: a}\n",
    "-   name: sN # why\n    request:\n      risk: é\n\n",
    "-\n  # above\n  name: sN\n  expect: allowed\n      # deep\n",
    "- {name: sN, expect: blocked}  # beside\n",
    "- {name: sN,\n   tags: [a,\n     b],\n  }\n",
    "- name: sN\n  note: |\n    text\n    - name: none\n",
    "- name: sN\n  note: |+\n    text\u{a0}\n\n\n# between\n",
    "- name: sN\n  note: >-\n\n",
    "- name: sN\n  note: two\n    lines\n",
    "- name: sN\n  request:\n    risk: # none\n\n",
    "- name: sN\n  tags:\n  - a\n  - 'b'\n",
    "- name: sN\n  matrix: {risk: [a, b]}\n",
    "- &unused\n  name: sN\n",
    "- !!map\n  ? name\n  : sN\n",
    "- name: sN\n  request: &base {risk: bN}\n",
    "- name: sN\n  request: *base\n",
];

fn file(random: &mut Rng) -> Source {
    let (count, is_json) = (random.usize(1..25), random.u8(..4) == 0);
    let (name, text) = if is_json {
        let gaps = [",", ", ", ",\n  ", " /* a */,\n  // b\n  ", ", // c\n\n"];
        let mut item = |n| format!(r#"{}{{"name": "s{n}"}}"#, if n > 0 { gaps[random.usize(..5)] } else { "" });
        let items = String::from_iter((0..count).map(&mut item));
        ("a.json", format!(r#"{{"defaults": {{"id": "x"}}, "scenarios": [{items}]}}"#))
    } else if random.u8(..6) == 0 {
        let forms = ["name: sN, ", "{name: sN}, # a\n  ", "\n  name: sN\n  ,", "{name: sN,},"];
        let items = String::from_iter((0..count).map(|n| forms[random.usize(..4)].replace('N', &n.to_string())));
        ("a.yaml", format!("defaults: {{id: x}}\nscenarios: [{items}]\n"))
    } else {
        let head = "defaults: &base {id: x}\nscenarios:\n";
        let mut item = |n: usize| {
            let parting = if n > 0 && random.u8(..15) == 0 { format!("---\n{head}") } else { String::new() };
            parting + &ITEMS[random.usize(..ITEMS.len())].replace('N', &n.to_string())
        };
        ("a.yaml", head.to_owned() + &String::from_iter((0..count).map(&mut item)))
    };
    let text = if random.bool() { text.trim_ascii_end() } else { &text };
    Source::new(name, text.replace('\n', ["\n", "\r\n"][random.usize(..2)]))
}

#[test]
fn an_edit_to_a_folded_file_gives_the_same_text_as_one_to_the_whole() {
    let (mut random, mut folded) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let mut outline = Suite::parse(&file(&mut random)).unwrap().outline;
        for _ in 0..3 {
            let mut name = || format!("s{}", random.usize(..20));
            let (old, new) = ([name(), name()], name());
            let new =
                [&old[0], &new].map(|name| Tree::typed(&format!("{{name: {name}, request: {{id: z}}}}")).unwrap());
            let new = &new[random.usize(..2)..random.usize(1..=2)];
            let edit = |whole: &Outline, names: &HashSet<_>| {
                let replace = |file: &mut Changes| {
                    file.put(Some(&old[1]), &[]);
                    Ok(file.put(Some(&old[0]), new).len())
                };
                changed(whole, names, replace).map(|(_, outline)| outline)
            };
            let names = old.iter().map(|name| TextHash::of(name)).collect();
            folded += usize::from(Folded::around(&outline, &names).source.text() != outline.source.text());

            let text = |edited: &Result<Outline>| edited.as_ref().ok().map(|it| it.source.text().to_owned());
            let afresh = Suite::parse(&outline.source).unwrap().outline;
            let (quick, slow) =
                (edit(&outline, &names), edit(&afresh, &afresh.items.iter().map(|it| it.name).collect()));
            assert_eq!(text(&quick), text(&slow), "{old:?} in\n{}\n{:?}", outline.source.text(), quick.err());
            outline = quick.map_or(outline, Arc::new);
        }
    }
    assert!(folded > 500, "{folded}");
}

fn after(text: &str, edit: impl FnOnce(&Path, &mut Editor)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("suite.yaml");
    std::fs::write(&path, text).unwrap();
    edit(&path, &mut Editor::default());
    std::fs::read_to_string(&path).unwrap()
}

fn blocked() -> Verdict {
    let policy =
        crate::files::PolicyFile::parse(Source::new("p.yaml", "trustAdmission: {mode: Enforce, allowedIntents: [a]}"));
    policy.unwrap().policy.judge(crate::engine::Request::default().facts(), None)
}

fn numbered(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|n| format!("- name: s{n} # {n}\n  request: {{id: x}}\n")).collect()
}

#[test]
fn accepting_a_row_of_a_matrix_leaves_the_other_rows_as_they_were() {
    let text =
        "- name: m # M\n  matrix: {risk: [a, b], intent: [c, d]}\n  expect: allowed\n- {name: m 2, request: {id: x}}\n";
    let accept =
        |path: &Path, editor: &mut Editor| _ = editor.accept(path, "m", &[(0, 2), (1, 2)], (&blocked(), "x")).unwrap();
    insta::assert_snapshot!(after(text, accept), @r"
    - name: m # M
      matrix: {risk: [b], intent: [c, d]}
      expect: allowed
    - name: m 3
      matrix: {risk: [a], intent: [c]}
      expect: allowed
    - name: m 4
      matrix: {risk: [a], intent: [d]}
      expect: blocked / x
    - {name: m 2, request: {id: x}}
    ");
}

#[test]
fn a_file_that_someone_else_has_changed_is_read_again() {
    let edited = after(&numbered(0..9), |path, editor| {
        editor.accept(path, "s4", &[], (&blocked(), "x")).unwrap();
        std::fs::write(path, numbered(3..12)).unwrap();
        editor.accept(path, "s7", &[], (&blocked(), "z")).unwrap();
    });
    assert_eq!(edited, numbered(3..8) + "  expect: blocked / z\n" + &numbered(8..12));
}

#[test]
fn a_scenario_is_replaced_where_it_stands_and_any_number_can_go_at_once() {
    let new = [0, 2].map(|n| Tree::typed(&format!("{{name: s{n}, request: {{id: z}}}}")).unwrap());
    let edited = after(&numbered(0..2400), |path, editor| {
        let old: Vec<_> = (0..2400).step_by(2).map(|n| format!("s{n}")).collect();
        let replace = |file: &mut Changes| {
            old.iter().zip(0..).for_each(|(name, at)| _ = file.put(Some(name), new.get(at..=at).unwrap_or_default()));
            Ok(())
        };
        editor.change(path, None, old.iter().map(String::as_str), replace).unwrap();
    });
    let replaced = |n| numbered(n..n + 1).replace('x', "z");
    let removed = |n| numbered(n..n + 1).lines().map(|line| format!("# {line}\n")).collect();
    let rest = (3..2400).map(|n| if n % 2 == 0 { removed(n) } else { numbered(n..n + 1) });
    assert_eq!(edited, [replaced(0), numbered(1..2), replaced(2), rest.collect()].concat());
}

#[test]
fn no_scenario_is_added_past_the_limit_of_rows() {
    let axis = |count| String::from_iter((0..count).map(|n| format!("v{n}, ")));
    let matrix = format!("- name: m\n  matrix: {{caller: [{}], target: [{}]}}\n", axis(1247), axis(4000));
    let text =
        numbered(0..3) + &matrix + &format!("- name: n\n  matrix: {{risk: [{}]}}\n", axis(11_994)) + &numbered(3..6);
    let edited = after(&text, |path, editor| {
        let new = NewScenario {
            name: "x".into(),
            mode: None,
            request: Source::new("a.json", r#"{"id": "x"}"#).request().unwrap(),
            expect: "allowed".into(),
        };
        assert!(editor.add(path, new).err().unwrap().to_string().contains("as large as"));
    });
    assert_eq!(edited, text);
}

#[test]
fn an_expectation_that_is_a_map_keeps_its_keys_and_comments() {
    let text = |expect: &str| format!("- name: a\n  request: {{id: x}}\n  expect:\n{expect}");
    let accept = |path: &Path, editor: &mut Editor| _ = editor.accept(path, "a", &[], (&blocked(), "x")).unwrap();
    assert_eq!(
        after(&text("    status: allowed # S\n    admitted: true # A\n    stage: null # T\n"), accept),
        text("    status: blocked # S\n    admitted: false # A\n    stage: intent # T\n    code: x\n")
    );
}

/// A matrix of three values, once one of them has been split off.
fn without_row(name: &str, text: &str, row: usize) -> String {
    let outline = Suite::parse(&Source::new(name, text)).unwrap().outline;
    let accept = |file: &mut Changes| {
        Ok(file.put(Some("m"), &split(file.get("m").unwrap(), &[(row, 3)], Tree::bare("blocked")).unwrap()).len())
    };
    changed(&outline, &[TextHash::of("m")].into(), accept).unwrap().1.source.text().to_owned()
}

#[test]
fn a_value_that_has_a_comment_is_commented_out_and_any_other_is_deleted() {
    let yaml = |values: &str| format!("- name: m\n  matrix:\n   attributes:{values}\n");
    let json = |values: &str| format!("[{{\"name\": \"m\", \"matrix\": {{\"attributes\":\n{values}}}");
    let block = yaml("\n    - {id: a, n: 1} # 1\n    - {id: a, n: 'b #'}\n    # 3\n    - id: a\n      n: 3");
    let brackets = yaml(" [{a: 1}, # 1\n     {a: 2, # 2\n       b: 2}, {a: 3}]");
    let lines = json("[\n {\"a\": 1}, // 1\n {\"a\": \"b://\"},\n { /* 3\n */ \"a\": 3}]");
    for (name, text, row, old, new) in [
        ("a.yaml", &block, 0, "- {id: a, n: 1}", "# - {id: a, n: 1}"),
        ("a.yaml", &block, 1, "    - {id: a, n: 'b #'}\n", ""),
        ("a.yaml", &block, 2, "- id: a\n      n", "# - id: a\n    #   n"),
        ("a.yaml", &brackets, 0, "[{", "[ # {"),
        ("a.yaml", &brackets, 1, "{a: 2, # 2\n       b: 2},", "# {a: 2, # 2\n     #   b: 2},\n     "),
        ("a.yaml", &brackets, 2, ", {a: 3}", ""),
        ("a.json", &lines, 0, "{\"a\": 1", "// {\"a\": 1"),
        ("a.json", &lines, 1, " {\"a\": \"b://\"},\n", ""),
        ("a.json", &lines, 2, ",\n { /* 3\n */ \"a\": 3}", "\n // { /* 3\n // */ \"a\": 3}\n "),
    ] {
        for line_end in ["\n", "\r\n"] {
            let whole = if name == "a.json" { format!("{text}}}]") } else { text.clone() };
            let edited = without_row(name, &whole.replace('\n', line_end), row);
            assert!(edited.starts_with(&text.replace(old, new).replace('\n', line_end)), "{edited}");
        }
    }
}
