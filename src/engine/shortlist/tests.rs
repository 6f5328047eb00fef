use super::*;
use crate::engine::{Condition, Mode, Policy, Request};
use crate::files::{PolicyFile, Source};

fn policy(clauses: impl Iterator<Item = String>) -> Policy {
    let text = format!("rules: [{{id: r, then: block, when: [{}]}}]", Vec::from_iter(clauses).join(", "));
    PolicyFile::parse(Source::new("policy.yaml", text)).unwrap().policy
}

fn request(text: &str) -> Request {
    Source::new("request.yaml", text).request().unwrap()
}

/// Each `share` clauses in a row have one place.
fn shortlist(clauses: &[Vec<Test>], share: usize) -> Shortlist {
    Shortlist::new(clauses.iter().enumerate().map(|(at, clause)| ((at / share) as u32, &clause[..])).collect())
}

fn visited(shortlist: &Shortlist, floor: Truth, request: &Request) -> Vec<u32> {
    let mut places = Vec::new();
    shortlist.any(floor, &request.facts(), |at| {
        places.push(at);
        false
    });
    places
}

#[test]
fn every_clause_that_could_hold_is_visited_once_and_in_order() {
    const NAMES: &[&str] = &[
        "a",
        "[B, c]",
        "d",
        "e",
        "'c*'",
        "['*B', x, '*']",
        "['*a*', e]",
        "{not: a}",
        "{is: b, present: true}",
        "{present: false}",
    ];
    const NUMBERS: &[&str] = &[
        "{above: 1}",
        "{atMost: 2}",
        "{atLeast: 2, below: 4}",
        "{above: 4, below: 1}",
        "[1, 5]",
        "{not: 3}",
        "{above: 3, present: true}",
        "{above: 9007199254740992}",
    ];
    let subjects = [
        ("intent", NAMES),
        ("caller", NAMES),
        ("attributes.a", NAMES),
        ("attributes.b", NUMBERS),
        ("attributes.c", &["true", "{present: true}"]),
        ("attributes.d", &["{is: x, present: true}"]),
        ("tokens", NUMBERS),
        ("trust", &["Trusted", "{below: Trusted}"]),
    ];
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (subjects, count) = (random.choose_multiple(subjects.iter(), 2 + seed as usize % 7), random.usize(7..40));
        let mut clause = || {
            let mut chosen = random.choose_multiple(subjects.iter(), 2);
            chosen.sort_by_key(|(subject, _)| subject);
            chosen.dedup_by_key(|(subject, _)| subject);
            let test = |(subject, tests): &&(&str, &[&str])| format!("{subject}: {}", random.choice(*tests).unwrap());
            format!("{{{}}}", Vec::from_iter(chosen.into_iter().map(test)).join(", "))
        };
        let policy = policy((0..count).map(|_| clause()));
        let (clauses, share) = (policy.rules[0].clauses(), 1 + seed as usize % 2);
        let shortlist = shortlist(clauses, share);
        for _ in 0..60 {
            let values =
                ["a", "A", "b", "B", "c", "x", "1", "2", "3.5", "5", "9007199254740993", "true", "null", "null"];
            let [intent, caller, a, b, c, d] = [(); 6].map(|()| random.choice(values).unwrap());
            let tokens = random.choice(["1", "2", "4", "5", "9007199254740993", "null"]).unwrap();
            let trust = random.choice(["Trusted", "Unverified"]).unwrap();
            let attributes = format!("{{a: {a}, b: {b}, c: {c}, d: {d}}}");
            let request = request(&format!(
                "{{intent: {intent}, caller: {caller}, tokens: {tokens}, trust: {trust}, attributes: {attributes}}}"
            ));
            for floor in [Truth::Unknown, Truth::Yes] {
                let places = visited(&shortlist, floor, &request);
                assert!(places.is_sorted_by(|a, b| a < b), "seed {seed}: {places:?}");
                for (at, clause) in clauses.iter().enumerate() {
                    let holds = Condition::clause_truth(clause, &request.facts()) >= floor;
                    assert!(!holds || places.contains(&((at / share) as u32)), "seed {seed}: {clause:?}, {request:?}");
                }
            }
        }
    }
}

#[test]
fn names_patterns_tiers_and_attributes_each_rule_out_the_rest_but_for_an_edited_place() {
    type Clause = fn(u32) -> String;
    let shapes: [(Clause, _); 6] = [
        (|n| format!("{{caller: 'c{n}/*'}}"), "caller: c40/x"),
        (|n| format!("{{caller: c{n}, target: t{n}}}"), "target: t40"),
        (|n| format!("{{caller: c{n}}}"), "caller: c40"),
        (|n| format!("{{tokens: {{above: {}, below: {}}}}}", 10 * n, 10 * n + 10), "tokens: 405"),
        (|n| format!("{{tokens: {{above: {}, below: {}}}}}", 370 * n % 1000, 370 * n % 1000 + 10), "tokens: 805"),
        (|n| format!("{{attributes.k{n}: {{above: 5, present: true}}}}"), "attributes: {k40: 1}"),
    ];
    for (clause, text) in shapes {
        let mut shortlist = shortlist(policy((0..100).map(clause)).rules[0].clauses(), 1);
        for expected in [&[40][..], &[7, 40], &[40]] {
            assert_eq!(visited(&shortlist, Truth::Unknown, &request(text)), expected, "{text}");
            shortlist.toggle(7);
        }
    }
}

#[test]
fn bands_in_no_order_are_each_visited_where_they_hold() {
    let mut random = fastrand::Rng::with_seed(1);
    let bands = Vec::from_iter((0..300).map(|_| random.u32(..1000)).map(|start| start..start + 1 + start % 13));
    let policy = policy(bands.iter().map(|it| format!("{{tokens: {{atLeast: {}, below: {}}}}}", it.start, it.end)));
    let shortlist = shortlist(policy.rules[0].clauses(), 1);
    for tokens in 0..1020 {
        let places = visited(&shortlist, Truth::Unknown, &request(&format!("tokens: {tokens}")));
        assert!(places.is_sorted_by(|a, b| a < b) && places.len() < 20, "{tokens}: {places:?}");
        assert!((0..).zip(&bands).all(|(at, band)| !band.contains(&tokens) || places.contains(&at)), "{tokens}");
    }
}

#[test]
fn a_changed_rule_is_asked_even_once_no_other_could_alter_the_verdict() {
    let rules = String::from_iter(
        (0..9).map(|n| format!("- {{id: r{n}, when: {{caller: c{n}}}, then: block, mode: DryRun}}\n")),
    );
    let mut policy = PolicyFile::parse(Source::new("policy.yaml", format!("rules:\n{rules}"))).unwrap().policy;
    assert_eq!(policy.judge(request("intent: i").facts(), None).code_text(&policy), "r0");
    policy.rules.edit(5).mode = Mode::Enforce;
    assert_eq!(policy.judge(request("intent: i").facts(), None).code_text(&policy), "r5");
}
