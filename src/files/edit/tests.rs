use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::draft::Draft;
use super::{Step, Tree};
use crate::files::{PolicyFile, Source};

/// A comment that names a part of the policy, as in `in:bot`, goes when that part does. All others must stay.
const POLICIES: [(&str, &str); 4] = [
    (
        "policy.yaml",
        "# k1\nname: 'Mesh'   # in:name\ndescription: |\n  Two\n  lines\n\n# k2\ntrustAdmission:  # k3\n  mode: Enforce # in:mode\n  # k4\n  allowedIntents:  # in:allowedIntents\n  - a  # in:allowedIntents\n  # in:allowedIntents.between\n  - \"b\"\n  allowedPeers: [a,  # in:allowedPeers\n    b]\nagents:\n  # k5\n  bot: {capabilities: a}  # in:bot\n  other:\n    capabilities: [a, b]\n# k6\nrules:\n  - mode: DryRun\n    id: one\n    when:\n      intent: a\n    then: block\n  # k7\n  - {id: two, when: {intent: b}, then: block}\n# k8",
    ),
    (
        "policy.yml",
        "{trustAdmission: {allowedIntents: [\r\n    a,\r\n    # in:allowedIntents\r\n    'b',\r\n  ]}, # k1\r\n rules: []}\r\n",
    ),
    ("policy.yaml", "trustAdmission: {}  # k1\rrules: []  # k2\r"),
    (
        "policy.jsonc",
        "// k1\n{\n\t\"name\": \"Mesh\", // in:name\n\t\"trustAdmission\": {\n\t\t/* k3 */\n\t\t\"allowedIntents\": [\n\t\t\t\"a\" /* in:allowedIntents */,\n\t\t\t\"b\" // in:allowedIntents\n\t\t],\n\t\t\"mode\": \"Enforce\" /* k4\n */\n\t},\n\t\"agents\": {\"bot\": {}, \"other\": {\"capabilities\": [\"a\"]},} // k5\n}\n",
    ),
];

const PLACES: [&str; 14] = [
    "name",
    "description",
    "trustAdmission mode",
    "trustAdmission allowedIntents",
    "trustAdmission allowedIntents 0",
    "trustAdmission allowedIntents 9",
    "trustAdmission allowedPeers",
    "trustAdmission allowedPeers 1",
    "agents bot",
    "agents other capabilities",
    "agents no maxTokensPerRequest",
    "rules 0",
    "rules 0 mode",
    "rules 0 when",
];

const VALUES: [&str; 13] = [
    "Disabled",
    "'1.10'",
    "'*.x'",
    "\"it's: #1 \\t é\"",
    "4000",
    "[]",
    "[b, c, a]",
    "[a]",
    "{}",
    "{capabilities: [z]}",
    "{id: three, unless: {attributes.n: [1, 2]}, then: block}",
    "[{intent: a}, {tokens: {above: 1}}]",
    "{caller: 'no'}",
];

fn path(text: &str) -> Vec<Step> {
    text.split(' ').map(|step| step.parse().map_or_else(|_| Step::Named(step.into()), Step::Index)).collect()
}

fn draft(name: &str, text: &str) -> Draft {
    Draft::new(Arc::new(PolicyFile::parse(Source::new(name, text)).unwrap()), Default::default())
}

fn set(draft: &mut Draft, place: &str, value: Option<&str>) -> Result<(), String> {
    draft.edit(draft.tree().with(&path(place), value.map(|value| Tree::typed(value).unwrap())))
}

fn saved(name: &str, text: &str, place: &str, value: Option<&str>) -> String {
    let mut draft = draft(name, text);
    set(&mut draft, place, value).unwrap();
    draft.plan().texts().map_or_else(|error| error.to_string(), |texts| texts.after.into())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_edits_read_back_as_the_draft_and_keep_the_comments(
        (name, text) in prop::sample::select(&POLICIES[..]),
        edits in prop::collection::vec((prop::sample::select(&PLACES[..]), prop::option::weighted(0.85, prop::sample::select(&VALUES[..]))), 1..14),
    ) {
        let mut draft = draft(name, text);
        let made: Vec<_> = edits.into_iter().filter(|(place, value)| set(&mut draft, place, *value).is_ok()).collect();
        let after = draft.plan().texts().map_err(|error| TestCaseError::fail(format!("{error}: {made:?}")))?.after.to_owned();
        prop_assert_eq!(&PolicyFile::parse(Source::new(name, &after)).unwrap().policy, &draft.file().policy);
        for comment in text.split([' ', '\r', '\n']) {
            let part = comment.strip_prefix("in:").map(|part| part.trim_end_matches(".between"));
            let must_stay = part.map_or(comment.starts_with('k') && comment.len() == 2, |part| !made.iter().any(|(place, _)| place.contains(part)));
            prop_assert!(!must_stay || after.contains(comment), "{comment} went:\n{after}");
        }
        prop_assert_eq!(after.replace("\r\n", "").contains('\n'), text.replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn an_edit_takes_the_style_of_its_neighbours() {
    let yaml = |text, place, value| saved("policy.yaml", text, place, value);
    assert_eq!(
        yaml("trustAdmission:\n    allowedIntents:\n    - 'a' # A\n", "trustAdmission allowedIntents 1", Some("'b'")),
        "trustAdmission:\n    allowedIntents:\n    - 'a' # A\n    - 'b'\n"
    );
    assert_eq!(
        yaml("trustAdmission: {allowedIntents: [a, b, c]}", "trustAdmission allowedIntents", Some("[b, d]")),
        "trustAdmission: {allowedIntents: [b, d]}"
    );
    assert_eq!(yaml("trustAdmission: # T\n  mode: Enforce\n", "trustAdmission mode", None), "trustAdmission: {} # T\n");
    let json = "{\"trustAdmission\": {\n  \"mode\": \"Enforce\" // M\n}}";
    assert_eq!(
        saved("policy.json", json, "trustAdmission enabled", Some("true")),
        "{\"trustAdmission\": {\n  \"mode\": \"Enforce\", // M\n  \"enabled\": true\n}}"
    );
}

#[test]
fn a_list_whose_dashes_are_not_indented_stays_a_block_whatever_its_first_item() {
    let rules = |ids: &str| {
        ids.chars()
            .fold("rules:\n".to_owned(), |text, id| text + &format!("- {{id: {id}, when: {{risk: r}}, then: block}}\n"))
    };
    assert_eq!(saved("policy.yaml", &rules("ab"), "rules 0", None), rules("b"));
    assert_eq!(
        saved("policy.yaml", &rules("ab"), "rules 2", Some("{id: c, when: {risk: r}, then: block}")),
        rules("abc")
    );
}

#[test]
fn any_number_of_settings_can_change_in_one_save() {
    let text = |limit| {
        let agents = (0..1500).map(|n| format!("  a{n}:\n    maxTokensPerRequest: {limit} # {n}\n"));
        format!("trustAdmission: {{}}\nagents:\n{}", String::from_iter(agents))
    };
    let wanted = draft("policy.yaml", &text(2)).tree().clone();
    assert_eq!(draft("policy.yaml", &text(1)).plan_for(wanted).unwrap().texts().unwrap().after, text(2));
}

#[test]
fn a_condition_that_gains_a_clause_keeps_its_comments() {
    let rule = |unless: &str| format!("rules:\n- id: r\n  unless:{unless}\n  then: block\n");
    let gained =
        |unless| saved("policy.yaml", &rule(unless), "rules 0 unless", Some("[{intent: a, risk: b}, {caller: c}]"));
    assert_eq!(
        gained("\n    intent: a # A\n\n    # B\n    risk: b"),
        rule("\n    - intent: a # A\n\n      # B\n      risk: b\n    - caller: c")
    );
    assert_eq!(gained(" {intent: a, # A\n    risk: b}"), rule(" [{intent: a, # A\n    risk: b}, {caller: c}]"));
}

#[test]
fn a_condition_can_be_typed_again_with_its_keys_in_any_order() {
    let text = "rules: [{id: r, when: {intent: a, tokens: {below: 9}}, then: block}]";
    assert_eq!(
        saved("policy.yaml", text, "rules 0 when", Some("{caller: c, tokens: {above: 1, below: 9}, intent: a}")),
        text.replace("9}", "9, above: 1}, caller: c")
    );
}

#[test]
fn a_clause_keeps_its_own_comment_as_others_come_and_go() {
    let clauses = ["{risk: a}", "{risk: b}", "{risk: a, intent: b}", "{intent: b}"];
    let rule = |unless: String| format!("rules:\n- id: r\n  unless:\n{unless}  then: block\n");
    let written = |list: &[usize]| rule(list.iter().map(|at| format!("  - {} # {at}\n", clauses[*at])).collect());
    let retyped = |old: &[usize], new: &[usize]| {
        let typed = format!("[{}]", Vec::from_iter(new.iter().map(|at| clauses[*at])).join(", "));
        saved("policy.yaml", &written(old), "rules 0 unless", Some(&typed))
    };
    assert_eq!(retyped(&[0, 1, 2], &[1, 2]), written(&[1, 2]));
    assert_eq!(retyped(&[1, 2], &[0, 1, 2]), written(&[0, 1, 2]).replace(" # 0", ""));
    assert_eq!(retyped(&[0, 2], &[1, 2, 3]), written(&[1, 2, 3]).replace(" # 3", "").replace("# 1", "# 0"));
    let reordered = saved("policy.yaml", &written(&[0, 2]), "rules 0 unless", Some("[{intent: b, risk: a}]"));
    assert_eq!(reordered, written(&[2]));
    assert_eq!(retyped(&[0, 1, 2, 3], &[3, 1, 0]), written(&[3, 1, 0]));
    assert_eq!(retyped(&[0, 3], &[3, 2]), written(&[3, 2]).replace("# 2", "# 0"));
    assert_eq!(retyped(&[3, 0], &[0, 1]), written(&[0, 1]).replace(" # 1", ""));
    assert_eq!(retyped(&[1, 2], &[3]), written(&[3]).replace("# 3", "# 2"));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let [old, new] = [(); 2].map(|()| Vec::from_fn(random.usize(1..6), |_| random.usize(..4)));
        let text = retyped(&old, &new);
        assert_eq!(text.matches("\n  - {").count(), new.len(), "from {old:?} to {new:?}: {text}");
    }
}

#[test]
fn any_clauses_can_become_any_others_and_one_that_stays_keeps_its_comment() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut clauses = || {
        let clause = |random: &mut fastrand::Rng| {
            let keys = ["risk", "intent", "caller"].into_iter().skip(random.usize(..3)).take(random.usize(1..4));
            Vec::from_iter(keys.map(|key| format!("{key}: v{}", random.u8(..3))))
        };
        Vec::from_fn(random.usize(1..6), |_| clause(&mut random))
    };
    for _ in 0..500 {
        let (old, new) = (clauses(), clauses());
        let lines = old.iter().zip(0..).map(|(clause, at)| format!("  - {} # {at}\n", clause.join("\n    ")));
        let lines = Vec::from_iter(lines);
        let typed = format!("[{{{}}}]", Vec::from_iter(new.iter().map(|clause| clause.join(", "))).join("}, {"));
        let text = format!("rules:\n- id: r\n  then: block\n  when:\n{}", lines.concat());
        let after = saved("policy.yaml", &text, "rules 0 when", Some(&typed));
        assert!(after.starts_with("rules"), "{after}: {typed} from\n{text}");
        let is_once = |clause| [&old, &new].iter().all(|list| list.iter().filter(|it| *it == clause).count() == 1);
        let mut staying = old.iter().zip(&lines).filter(|(clause, _)| is_once(*clause));
        assert!(staying.all(|(_, line)| after.contains(line)), "{text}became\n{after}");
    }
}

#[test]
fn a_clause_that_moves_takes_its_comments_along() {
    let swapped = |name, text: &str| saved(name, text, "rules 0 when", Some("[{intent: b}, {risk: a, caller: d}]"));
    let [a, b] = ["  # Above\n  - risk: a # A\n    caller: c # C\n", "  - {intent: b}\n"];
    let yaml = |first, second| format!("rules:\n- id: r\n  then: block\n  when:\n{first}\n{second}");
    for line_end in ["\n", "\r\n", "\r"] {
        let [before, after] =
            [yaml(a, b), yaml(b, a).replace(": c", ": d")].map(|it| it.trim().replace('\n', line_end));
        assert_eq!(swapped("policy.yaml", &before), after);
    }
    let json = |when| format!("{{\"rules\": [{{\"id\": \"r\", \"then\": \"block\", \"when\": [\n{when}\n]}}]}}");
    assert_eq!(
        swapped(
            "policy.json",
            &json("// Above\n{\"risk\": \"a\", \"caller\": \"d\"}, // A\n{\"intent\": \"b\"} /* B */")
        ),
        json("{\"intent\": \"b\"}, /* B */\n// Above\n{\"risk\": \"a\", \"caller\": \"d\"} // A")
    );
}

#[test]
fn comments_of_every_shape_stay_with_their_clause() {
    let retyped = |name, text: String, callers: &str| {
        let typed = Vec::from_iter(callers.chars().map(|caller| format!("{{caller: '{caller}'}}")));
        saved(name, &text, "rules 0 when", Some(&format!("[{}]", typed.join(", "))))
    };
    let yaml = |callers: &str| {
        let clause = |caller| match caller {
            'a' => "  # Above\n  # more\n  - caller: a\n    # Under\n".into(),
            'x' => "  - &x {caller: x}\n".into(),
            _ => format!("  - caller: {caller}\n"),
        };
        let alias = if callers.contains('x') { "  unless: *x\n" } else { "" };
        format!("rules:\n- id: r\n  then: block\n  when:\n{}{alias}", String::from_iter(callers.chars().map(clause)))
    };
    for (old, new) in [("abc", "cab"), ("abc", "bca"), ("ab", "cab"), ("ab", "acb"), ("xab", "xba")] {
        assert_eq!(retyped("policy.yaml", yaml(old), new), yaml(new));
    }
    let json = |when: &str| {
        let when =
            ["a", "b", "c"].iter().fold(when.to_owned(), |text, it| text.replace(it, &format!(r#"{{"K": "{it}"}}"#)));
        format!(r#"{{"rules": [{{"id": "r", "then": "block", "when": {}}}]}}"#, when.replace('K', "caller"))
    };
    for (old, callers, new) in [
        ("[\n/* A\n A */\na, // 1\nb]", "ba", "[\nb,\n/* A\n A */\na // 1\n]"),
        ("[/* A */ a /* 1 */, /* B */ b]", "ba", "[/* B */ b, /* A */ a /* 1 */]"),
        ("[\na, // 1\n/* B/* */ b, // 2\nc // 3\n]", "c", "[\nc // 3\n]"),
        ("[\na, // 1\nb // 2\n]", "a", "[\na // 1\n]"),
        ("[/* A */ a, /* B */ b]", "b", "[/* B */ b]"),
        ("[a,\n// B\nb]", "ba", "[\n// B\nb,\na]"),
        ("[\n  // A\n  a\n]", "ca", "[\n  c,\n  // A\n  a\n]"),
    ] {
        assert_eq!(retyped("policy.json", json(old), callers), json(new));
    }
}

#[test]
fn a_clause_that_moves_and_gains_a_name_keeps_its_comment() {
    let rule = |when| format!("rules:\n- id: r\n  then: block\n  when:\n{when}");
    let typed = Some("[{caller: [c, z]}, {caller: [a, x]}]");
    assert_eq!(
        saved("policy.yaml", &rule("  - caller: a # A\n  - caller: c # C\n"), "rules 0 when", typed),
        rule("  - caller: [c, z] # C\n  - caller: [a, x] # A\n")
    );
}

#[test]
fn a_first_key_goes_with_its_comment() {
    let text = "rules:\n- mode: DryRun # M\n  id: r\n  when: {risk: a}\n  then: block\n";
    assert_eq!(saved("policy.yaml", text, "rules 0 mode", None), text.replace("mode: DryRun # M\n  ", ""));
}

#[test]
fn a_pair_without_braces_gains_them_when_it_is_edited() {
    let text = "rules: [{id: r, then: block, when: [risk: a, intent: b]}]";
    assert_eq!(
        saved("policy.yaml", text, "rules 0 when", Some("[{risk: a, caller: c}, {intent: b}]")),
        text.replace("risk: a", "{risk: a, caller: c}")
    );
}

#[test]
fn an_anchor_is_never_changed_but_an_alias_or_a_merged_key_can_be() {
    let text = "trustAdmission: {}\nagents:\n  a: &a {capabilities: [x]}\n  b: *a\n  c:\n    <<: *a\n";
    assert!(saved("policy.yaml", text, "agents a capabilities", Some("[z]")).contains("line 3 has a YAML anchor"));
    assert!(saved("policy.yaml", text, "agents a", None).contains("anchor"));
    assert_eq!(
        saved("policy.yaml", text, "agents b capabilities", Some("[z]")),
        text.replace("b: *a", "b: {capabilities: [z]}")
    );
    assert_eq!(
        saved("policy.yaml", text, "agents c capabilities", Some("[z]")),
        format!("{text}    capabilities: [z]\n")
    );
}

#[test]
fn a_hercules_configuration_shows_only_its_own_section() {
    let text = r#"{"Key": "s3cret", "Mesh": {"TrustAdmission": {"Enabled": true}, "Token": "s3cret"}}"#;
    let mut draft = draft("appsettings.json", text);
    let mode = [Step::key(crate::engine::PolicyKey::TrustAdmission), Step::key(crate::engine::TrustKey::Mode)];
    draft.edit(draft.tree().with(&mode, Some(Tree::of_text("Enforce")))).unwrap();
    assert_eq!(draft.plan().texts().unwrap().after, r#"{"Enabled": true, "PolicyMode": "Enforce"}"#);
}

#[test]
fn only_comments_of_its_own_section_are_said_to_lose_their_subject() {
    let stranded = |opening: &str| {
        let gate = format!("{opening}\n\"AllowedIntents\": [\"a\"], \"Enabled\": true}}");
        let mut draft = draft(
            "appsettings.json",
            &format!("{{\n/* db */\n\"Db\": \"s3cret\", \"Mesh\": {{\n// s3cret\n{gate}}}}}"),
        );
        let path = [Step::key(crate::engine::PolicyKey::TrustAdmission), Step::key(crate::engine::TrustKey::Intents)];
        draft.edit(draft.tree().with(&path, None)).unwrap();
        draft.plan().texts().unwrap().stranded.concat()
    };
    assert_eq!(stranded("\"TrustAdmission\": { // note */"), "");
    assert_eq!(stranded("/* x */ \"TrustAdmission\": { /* in */"), "");
    assert_eq!(stranded("/* x\n// */ \"TrustAdmission\": {"), "");
    assert_eq!(stranded("\"TrustAdmission\": {\n// all of tools-*/"), "// all of tools-*/");
}

#[test]
fn a_change_on_disk_is_merged_and_a_clash_is_named() {
    let base = "trustAdmission: {mode: Enforce, allowedIntents: [a, b]}";
    let rebased = |place, value, theirs: &str| {
        let mut ours = draft("policy.yaml", base);
        set(&mut ours, place, Some(value)).unwrap();
        ours.rebase(draft("policy.yaml", theirs).file().clone());
        (ours.plan().texts().unwrap().after.to_owned(), ours.conflicts().join(" "))
    };
    assert_eq!(
        rebased("trustAdmission allowedIntents", "[a, b, c]", &base.replace("a, b", "b, d")),
        (base.replace("a, b", "b, d, c"), String::new())
    );
    assert_eq!(
        rebased("trustAdmission mode", "DryRun", &base.replace("Enforce", "Disabled")).1,
        "trustAdmission.mode: yours is DryRun, and the file's Disabled"
    );
    // Each side removed one entry. Together that would switch the check off.
    assert_eq!(
        rebased("trustAdmission allowedIntents", "[a]", &base.replace("a, b", "b")).1,
        "trustAdmission.allowedIntents: yours is [a], and the file's [b]"
    );
}

#[cfg(unix)]
#[test]
fn a_save_keeps_encoding_permissions_and_links_and_respects_others() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real.yaml", "policy.yaml"].map(|name| folder.path().join(name));
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(&real, utf16("trustAdmission: {} # é\r\n")).and_then(|()| symlink(&real, &link)).unwrap();
    let mut draft = Draft::new(Arc::new(PolicyFile::read(&link).unwrap()), Default::default());
    set(&mut draft, "name", Some("N")).unwrap();
    let plan = draft.plan();

    fs::set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    assert!(format!("{:#}", plan.write().err().unwrap()).contains("read-only"));
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    plan.write().unwrap();
    assert_eq!(fs::read(&real).unwrap(), utf16("trustAdmission: {} # é\r\nname: \"N\"\r\n"));
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert!(plan.write().err().unwrap().to_string().contains("changed on disk"));
}
