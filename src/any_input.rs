//! Every parser of ours, on text made of the pieces that its language cares about.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::engine::{Name, NameList, Pattern, version};
use crate::files::edit::Tree;
use crate::files::log::RawLine;
use crate::files::read::expectation::Expectation;
use crate::files::read::record::Allow;
use crate::files::read::scenario::Suite;
use crate::files::stream::Splitter;
use crate::files::{Format, PolicyFile, Source, emit};
use crate::table::{Filter, query};

fn made_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

const SYNTAX: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ":",
    ": ",
    ",",
    "\"",
    "'",
    "\n",
    "\r",
    "\n  ",
    "- ",
    "&a ",
    "*a",
    "<<",
    "#",
    "//",
    "/*",
    "\\",
    "|",
    "!",
    "---",
    "\t",
    "é",
    "名",
    "\u{a0}",
    "\u{feff}",
    "1",
    "null",
    "name",
    "rules",
    "when",
    "matrix",
    "request",
    "trustAdmission",
    "\"intent\"",
    "\"input\"",
];

/// A valid file with some of its text replaced.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    (0..text.len(), 0..12usize, made_of(SYNTAX, 3)).prop_map(move |(at, length, with)| {
        [&text[..text.floor_char_boundary(at)], &with, &text[text.floor_char_boundary(at + length)..]].concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_file_is_read_or_its_mistake_has_a_place_in_it(
        text in prop_oneof![made_of(SYNTAX, 14), damaged(include_str!("cli/starter/policy.yaml")), damaged(include_str!("cli/starter/scenarios.yaml"))],
        name in prop::sample::select(&["a.yaml", "a.json", "appsettings.json"][..]),
    ) {
        let source = Source::new(name, &text);
        for found in [Suite::parse(&source).err(), source.request().err(), PolicyFile::parse(source).err()].into_iter().flatten() {
            prop_assert!(found.0.iter().all(|mistake| mistake.position.is_some_and(|(line, _)| line as usize <= text.split(['\n', '\r']).count())));
            prop_assert!(!found.to_string().contains(['\r', '\t']));
        }
    }

    #[test]
    fn a_stream_loses_nothing_but_space(text in made_of(SYNTAX, 30)) {
        let (mut splitter, mut kept) = (Splitter::default(), Vec::new());
        let mut found = |line, value: RawLine| {
            value.read("in".as_ref(), line, Allow::Nothing);
            kept.extend_from_slice(value.bytes);
        };
        splitter.feed(text.as_bytes(), &mut found);
        splitter.finish(&mut found);
        prop_assert!(kept.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(text.as_bytes().iter().filter(|byte| !byte.is_ascii_whitespace())));
    }

    #[test]
    fn written_text_reads_back_the_same(text in prop_oneof![any::<String>(), made_of(SYNTAX, 5)]) {
        let tree = Tree::of_map([("key", Tree::of_list([Tree::of_text(&text)]))]);
        for (name, format) in [("a.yaml", Format::Yaml), ("a.json", Format::Json)] {
            let source = Source::new(name, emit::flow(&tree, format));
            prop_assert!(source.document("").is_ok_and(|read| read.same(&tree)), "{}", source.text());
        }
    }

    #[test]
    fn quoted_text_is_one_key_or_value_of_a_query(text in "[a \":=-]{0,8}") {
        let term = format!("{}={}", query::key(&format!("k{text}")), query::quoted(&text));
        prop_assert_eq!(query::terms(&term).map(query::parts).collect::<Vec<_>>(), [Some((format!("k{text}"), "=", text))]);
    }

    #[test]
    fn a_query_is_a_filter_or_a_message(
        query in made_of(&["-", ":", "=", "<", ">", "\"", " ", "*", "é", "İ", "is", "trust", "time", "tokens", "stage", "attributes.", "1", "2026-01-01"], 7),
    ) {
        prop_assert!(query.parse::<Filter>().err().is_none_or(|message| !message.is_empty()));
    }

    #[test]
    fn an_expectation_is_never_empty(text in made_of(&["/", " ", "blocked", "would-block", "invalid", "x", "é"], 5)) {
        prop_assert!(Expectation::parse(&text).ok().is_none_or(|expect| expect != Expectation::default()));
    }

    #[test]
    fn versions_are_in_an_order([a, b, c] in prop::array::uniform3(made_of(&["v", "1", "10", "9", ".", "-", "a", "É", "0000000000"], 5))) {
        prop_assert!(version::meets(&a, &a));
        prop_assert!(!(version::meets(&a, &b) && version::meets(&b, &c)) || version::meets(&a, &c));
    }

    #[test]
    fn a_pattern_matches_just_what_its_stars_allow([core, before, after] in prop::array::uniform3(made_of(&["a", "b", "ß"], 3)), stars in any::<[bool; 2]>()) {
        let [start, end] = stars.map(|star| if star { "*" } else { "" });
        let (entry, name) = (format!("{start}x{core}y{end}"), format!("{before}x{core}y{after}"));
        prop_assert!(Pattern::is_well_formed(&entry));
        let expected = (stars[0] || before.is_empty()) && (stars[1] || after.is_empty());
        prop_assert_eq!(NameList::new(vec![Name::new(&entry)], false).admits(Some(&Name::new(&name))), expected);
    }
}
