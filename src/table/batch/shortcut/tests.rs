use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::files::log::RawLine;
use crate::files::read::record::Allow;

const KEYS: [&str; 13] = [
    "id",
    "ID",
    "traceId",
    "time",
    "tokens",
    "caller",
    "Caller",
    "target",
    "trust",
    "seconds",
    "approval",
    "attributes",
    "other",
];
const VALUES: [&str; 25] = [
    r#""a""#,
    r#""a""#,
    r#""""#,
    "null",
    r#""Trusted""#,
    r#""2026-12-01T00:00:00.5+01:00""#,
    "7",
    "0",
    "07",
    "7.0",
    "-7",
    "99999999999999999999",
    r#""é\"}""#,
    r#""a\\""#,
    "\"\t\"",
    r#"{"status":"active"}"#,
    r#"{"id":"}"}"#,
    r#"{"a":{"b":1}}"#,
    "{}",
    "1 /*",
    r#""a"}//"#,
    r#""a,b""#,
    r#""a"b""#,
    r#""0123456789012345678901234567890123456789a""#,
    r#""0123456789012345678901234567890123456789b""#,
];

/// What may follow the request in a record.
const ENDINGS: [&str; 12] = [
    "}",
    "}}",
    ",}",
    r#","decision":{"status":"blocked","code":"a","reason":"b, c","taskId":"d"},"fingerprint":"e"}"#,
    r#","decision":{"status":"allowed","reason":"b\"","taskId":null}}"#,
    r#","decision":{"status":"allowed","reason":"b\"}}"#,
    r#","decision":{"reason":"\q","status":"allowed"}}"#,
    r#","decision":"blocked / a"}"#,
    r#","decision":true}"#,
    r#","input":{"caller":"b"}}"#,
    r#"/*"reason":"*/,"decision":{"status":"blocked"}/*"*/}"#,
    r#","reason":"a","reason":"b"}"#,
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 40_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_line_that_the_shortcut_takes_is_read_as_the_reader_reads_it(
        entries in prop::collection::vec((prop::sample::select(&KEYS[..]), prop::sample::select(&VALUES[..])), 0..5),
        (colon, comma) in prop::sample::select(&[(":", ","), (": ", ", "), (":", ""), (" ", ",")][..]),
        end in prop::sample::select(&["}", "}", "}", "", ",}", "}}"][..]),
        ending in prop::option::of(prop::sample::select(&ENDINGS[..])),
    ) {
        let entries: Vec<_> = entries.iter().map(|(key, value)| format!("\"{key}\"{colon}{value}")).collect();
        let line = format!("{{{}{end}", entries.join(comma));
        let line = ending.map_or(line.clone(), |ending| format!("{{\"request\":{line}{ending}"));
        let mut packer = Packer::default();
        if packer.take_shortcut(1, line.as_bytes()) {
            let raw = RawLine { bytes: line.as_bytes(), overlong: false, in_log: true };
            packer.line(1, raw.read("log".as_ref(), 1, Allow::UnknownKeys(&mut |key| panic!("{key} in {line}"))).unwrap());
            let batch = &packer.finish()[0];
            let row = |at| (batch.facts(at).to_request(), batch.ids(at), batch.time(at), format!("{:?}", batch.origin(at)));
            prop_assert_eq!(row(0), row(1), "{}", line);
        }
    }
}

#[test]
fn ordinary_lines_are_taken() {
    let record = format!(r#"{{"request":{{"id":"a"}}{}"#, ENDINGS[3]);
    for line in
        [&record, r#"{"id":"a","tokens":5,"approval":{"status":"active"}}"#, "{\"caller\": \"é\", \"seconds\": 1.5}\r"]
    {
        assert!(Packer::default().take_shortcut(1, line.as_bytes()), "{line}");
    }
}

#[test]
fn bytes_that_look_like_blanks_are_no_part_of_a_known_piece() {
    let mut packer = Packer::default();
    assert!(packer.take_shortcut(1, br#"{"risk":"a"}"#));
    assert!(!packer.take_shortcut(2, b"{\"risk\":\"a\"\xff}"));
}

#[test]
fn names_that_differ_in_one_byte_are_told_apart_at_any_length() {
    let names = (1..70).flat_map(|length| {
        (0..=length).map(move |at| (0..length).map(|place| if place == at { 'b' } else { 'a' }).collect())
    });
    let (names, mut packer): (Vec<String>, _) = (names.collect(), Packer::default());
    assert!(names.iter().all(|name| packer.take_shortcut(1, format!(r#"{{"risk":"{name}"}}"#).as_bytes())));
    let batch = &packer.finish()[0];
    assert!((0..batch.len()).map(|at| batch.facts(at).name(Fact::Risk).unwrap().as_str()).eq(&names));
}
