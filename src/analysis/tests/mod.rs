//! The proofs against brute force, on small random policies.
//!
//! A world is a few facts with a handful of values each. Its policies speak only of those facts, so trying every
//! combination of the values tries every request that matters. A proof of "none" must agree with that, and every
//! witness must be borne out by the evaluator once it has been written down and read again.

mod coverage;
mod diff;
mod edits;
mod worlds;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use worlds::World;

use super::proof::{Reading, Space, outcome_of, shrink};
use super::*;
use crate::engine::{Attribute, Fact, Mode, Name, Policy, Request, Status, Truth, Word};
use crate::files::read::lint::LintId;
use crate::files::read::scenario::Suite;
use crate::files::{PolicyFile, Source, emit};
use crate::table::{Filter, Lens, Sheet, Table};

const MODES: [Option<Mode>; 2] = [None, Some(Mode::Enforce)];

fn ample() -> Budget {
    Budget::of(Duration::MAX)
}

fn parse(policy: &str) -> PolicyFile {
    PolicyFile::parse(Source::new("policy.yaml", policy)).unwrap_or_else(|problems| panic!("{problems}\n{policy}"))
}

fn sheets(suite: &str) -> [Arc<Sheet>; 1] {
    let parsed =
        Suite::parse(&Source::new("suite.yaml", suite)).unwrap_or_else(|problems| panic!("{problems}\n{suite}"));
    [Arc::new(Sheet::of_suite(Path::new("suite.yaml"), Arc::new(parsed)))]
}

fn reread(request: &Request) -> Request {
    Source::new("request.yaml", emit::one_line(request)).request().unwrap()
}

fn admits(policy: &Policy, request: &Request, as_if: Option<Mode>) -> bool {
    policy.judge(request.facts(), as_if).status.admitted()
}

/// Runs `test` on some seeds in each world.
fn in_each_world(seeds: u64, test: impl Fn(&World, &mut Rng)) {
    for world in World::all() {
        seeded(seeds).for_each(|mut random| test(&world, &mut random));
    }
}

/// `GATELAB_SEEDS` asks for more.
fn seeded(seeds: u64) -> impl Iterator<Item = Rng> {
    (0..std::env::var("GATELAB_SEEDS").map_or(seeds, |seeds| seeds.parse().unwrap())).map(Rng::with_seed)
}

#[test]
fn every_pair_of_outcomes_that_occurs_is_in_the_formulas() {
    in_each_world(25, |world, random| {
        let texts = world.similar_policies(random);
        let [old, new] = texts.each_ref().map(|text| parse(text).policy);
        let outcomes = |request: &Request| {
            [&old, &new]
                .map(|policy| policy.judge(request.facts(), None))
                .map(|verdict| (verdict.status != Status::Allowed).then(|| outcome_of(&verdict)))
        };
        let occurring: std::collections::BTreeSet<_> = world.requests.iter().map(outcomes).collect();
        let space = Space::new(&[&old, &new], &[], ample());
        let [before, after] = [&old, &new].map(|policy| {
            let formula = Reading::new(&space, policy).formula(None);
            let findings = formula.outcomes().into_iter().map(|(outcome, requests)| (Some(outcome), requests));
            findings.chain([(None, formula.allowed())]).collect::<Vec<_>>()
        });
        let mut proved = std::collections::BTreeSet::new();
        for ((first, a), (second, b)) in before.iter().flat_map(|a| after.iter().map(move |b| (*a, *b))) {
            let found = space.find(&[a, b], |request| outcomes(request) == [first, second]).unwrap();
            proved.extend(found.map(|request| outcomes(&reread(&request))));
        }
        assert!(occurring.is_subset(&proved), "{:?}\n{texts:#?}", occurring.difference(&proved));
    });
}

#[test]
fn an_invariant_holds_only_if_brute_force_finds_no_breach() {
    in_each_world(40, |world, random| {
        let [text, _] = world.similar_policies(random);
        let (policy, when, unless) = (parse(&text).policy, world.condition(random), world.condition(random));
        let claim = |word| format!("{{name: {word}, when: {when}, unless: {unless}, admitted: {word}}}");
        let sheets = sheets(&format!("invariants: [{}, {}]", claim("never"), claim("sometimes")));
        let invariant = &sheets[0].suite.as_ref().unwrap().invariants[0];
        let covers = |request: &Request| {
            let truth = |condition: &Option<crate::engine::Condition>| {
                condition.as_ref().unwrap().truth(&policy.fill(request.facts()))
            };
            truth(&invariant.when) == Truth::Yes && truth(&invariant.unless) != Truth::Yes
        };
        let gets_in = |request: &Request| covers(request) && admits(&policy, request, None);
        let [never, sometimes] = &invariants(&policy, &sheets, None, ample())[..] else { panic!() };
        let context = format!("{text}\n{when}\n{unless}");
        if sometimes.passed == Some(true) {
            assert_eq!(never.passed, Some(false), "{context}");
            assert!(gets_in(&reread(never.witness.as_ref().unwrap())), "{context}");
        } else {
            assert!(!world.requests.iter().any(gets_in), "{context}");
            assert_eq!(never.passed, Some(sometimes.witness.as_ref().is_some_and(covers)), "{context}");
            assert!(never.passed == Some(true) || !world.requests.iter().any(covers), "{context}");
        }
    });
}

#[test]
fn a_rule_called_dead_decides_nothing() {
    let dead = std::cell::Cell::new(0);
    in_each_world(25, |world, random| {
        let [text, _] = world.similar_policies(random);
        let file = parse(&text);
        for finding in lint(&file, false, ample()).findings.iter().filter(|finding| finding.id == LintId::DeadRule) {
            dead.set(dead.get() + 1);
            for (request, as_if) in world.requests.iter().flat_map(|request| MODES.map(|as_if| (request, as_if))) {
                let decider = file.policy.judge(request.facts(), as_if).setting.and_then(|setting| file.line(setting));
                assert_ne!(decider, Some(finding.line), "{text}");
            }
        }
    });
    assert!(dead.get() > 0);
}

#[test]
fn a_gap_counts_only_if_a_number_of_that_kind_fits_in_it() {
    let compare = |fact: &str, above: &str, at_least: &str| {
        let policy = |test| parse(&format!("rules: [{{id: r, when: {{{fact}: {{{test}}}}}, then: block}}]")).policy;
        diff(&policy(format!("above: {above}")), &policy(format!("atLeast: {at_least}")), false, ample()).verdict
    };
    assert_eq!(compare("tokens", "5", "6"), Comparison::Equivalent);
    assert_eq!(compare("tokens", "18446744073709551614", "1e30"), Comparison::Looser);
    assert_eq!(compare("seconds", "5", "6"), Comparison::Looser);
    assert_eq!(compare("seconds", "1", "1.0000000000000002"), Comparison::Equivalent);
    assert_eq!(compare("seconds", "9007199254740992", "9007199254740994"), Comparison::Equivalent);
    assert_eq!(compare("attributes.n", "9007199254740992", "9007199254740994"), Comparison::Looser);
    assert_eq!(compare("attributes.n", "-1.7976931348623157e308", "1.7976931348623157e308"), Comparison::Looser);
}

#[test]
fn a_spent_budget_gives_no_answer() {
    let [old, new] = ["a", "b"].map(|intent| parse(&format!("trustAdmission: {{allowedIntents: {intent}}}")));
    let spent = Budget::of(Duration::ZERO);
    assert_eq!(diff(&old.policy, &new.policy, false, spent).verdict, Comparison::Undecided);
    assert_eq!(
        invariants(&old.policy, &sheets("invariants: [{name: n, admitted: never}]"), None, spent)[0].passed,
        None
    );
    assert!(lint(&old, false, spent).undecided);
}

/// No list of either policy tells the two values apart, but a request can bring one that does.
#[test]
fn a_profile_in_place_feels_a_changed_assumption() {
    let compare = |gate: &str, fact: &str, values: [&str; 2]| {
        let [old, new] = values.map(|value| parse(&format!("{gate}\nassume: {{{fact}: {value}}}")).policy);
        diff(&old, &new, false, ample()).verdict
    };
    let environment = "environmentAdmission: {requiredBoundaryByEffect: {e: {filesystem: f, network: n}}}";
    assert_eq!(compare(environment, "credentialScope", ["c", "d"]), Comparison::Mixed);
    let trust = "trustAdmission: {mode: Enforce, allowSchemaMismatch: false}";
    assert_eq!(compare(trust, "schemaVersion", ["3.1", "3.2"]), Comparison::Looser);
    assert_eq!(compare(trust, "schemaVersion", ["3.1", "v3.1.7"]), Comparison::Equivalent);
    assert_eq!(compare(trust, "schemaVersion", ["3.1", "beta"]), Comparison::Mixed);
}

#[test]
fn a_witness_for_an_assumed_credential_with_stars_can_be_read_back() {
    let gate = "environmentAdmission: {requiredBoundaryByEffect: {e: {filesystem: f, network: n}}}";
    for (values, verdict) in [
        (["a*b", "c"], Comparison::Mixed),
        (["a*m*b", "a*b"], Comparison::Tighter),
        // Every pattern that matches the first matches the second.
        (["a*", "ab"], Comparison::Looser),
    ] {
        let [old, new] = values.map(|value| parse(&format!("{gate}\nassume: {{credentialScope: '{value}'}}")).policy);
        let found = diff(&old, &new, false, ample());
        assert_eq!(found.verdict, verdict, "{values:?}");
        for request in found.witnesses.iter().map(|witness| reread(&witness.request)) {
            assert_ne!(admits(&old, &request, None), admits(&new, &request, None));
        }
    }
}

#[test]
fn many_patterns_are_matched_with_many_names() {
    let peers = |entry: fn(usize) -> String| {
        let entries: Vec<_> = (0..40).map(entry).collect();
        parse(&format!("trustAdmission: {{mode: Enforce, allowedPeers: {entries:?}}}")).policy
    };
    let compare = |old, new| diff(&peers(old), &peers(new), false, ample()).verdict;
    let name = |n| format!("a{n}-b{n}-c{n}");
    assert_eq!(compare(name, |n| format!("a{n}-*")), Comparison::Looser);
    assert_eq!(compare(name, |n| format!("*-b{n}-*")), Comparison::Looser);
    assert_eq!(compare(name, |n| format!("*-c{n}")), Comparison::Looser);
    assert_eq!(compare(name, |n| format!("b{n}-*")), Comparison::Mixed);
    assert_eq!(compare(|n| format!("a{n}-b*"), |n| format!("*{n}-*")), Comparison::Looser);
}

#[test]
fn shrinking_asks_few_questions_and_none_once_the_budget_is_spent() {
    let (mut request, asked) = (Request::default(), std::cell::Cell::new(0));
    request.extras.attributes.extend((0..1000).map(|n| (Name::new(&format!("k{n}")), Attribute::Flag(true))));
    let shows = |request: &Request| {
        asked.set(asked.get() + 1);
        ["k7", "k700"].iter().all(|name| request.facts().attribute(&Name::new(name)).is_some())
    };
    assert_eq!((&shrink(request.clone(), Budget::of(Duration::ZERO), shows), asked.get()), (&request, 0));
    assert_eq!(shrink(request, ample(), shows).extras.attributes.len(), 2);
    assert!(asked.get() < 60, "{asked:?}");
}

#[test]
fn shrinking_keeps_just_a_few_hundred_needed_attributes_and_gives_up_early_on_thousands() {
    let shrunk = |count: usize, step: usize| {
        let (mut request, asked) = (Request::default(), std::cell::Cell::new(0));
        let names = Vec::from_iter((0..count).map(|n| Name::new(&format!("k{n:04}"))));
        request.extras.attributes.extend(names.iter().map(|name| (name.clone(), Attribute::Flag(true))));
        let shows = |request: &Request| {
            asked.set(asked.get() + 1);
            names.iter().step_by(step).all(|name| request.facts().attribute(name).is_some())
        };
        (shrink(request, ample(), shows).extras.attributes.len(), asked.get())
    };
    assert_eq!(shrunk(1020, 4).0, 255);
    assert!(matches!(shrunk(2000, 1), (2000, ..700)));
}

#[test]
fn a_rule_is_dead_whichever_batch_holds_the_rule_before_it() {
    let rule = |n, caller| format!("- {{id: r{n}, when: {{caller: {{is: c{caller}, present: true}}}}, then: block}}\n");
    let rules: String = (0..).zip((0..BATCH).chain([3, BATCH, BATCH])).map(|(n, caller)| rule(n, caller)).collect();
    let findings = lint(&parse(&format!("rules:\n{rules}")), false, ample()).findings;
    let expected = [(BATCH, 3), (BATCH + 2, BATCH + 1)].map(|(dead, first)| {
        format!("the rule r{dead} never decides: something else, such as r{first}, always comes first")
    });
    assert_eq!(findings.into_iter().map(|finding| finding.message).collect::<Vec<_>>(), expected);
}

#[test]
fn a_rule_is_dead_only_if_the_rules_of_an_earlier_batch_leave_it_no_gap() {
    let band = |n, from, to| {
        format!("- {{id: r{n}, when: {{tokens: {{atLeast: {from}, below: {to}, present: true}}}}, then: block}}\n")
    };
    // Those from 40 to 60 lack only 55. The last two are too long to be settled in a batch.
    let narrow = (0..BATCH).map(|n| if n == 55 { (1000, 1001) } else { (n, n + 1) });
    let wide = [(10, 20), (40, 60), (60, 160), (160, BATCH + 1)];
    let rules: String = (0..).zip(narrow.chain(wide)).map(|(n, (from, to))| band(n, from, to)).collect();
    let findings = lint(&parse(&format!("rules:\n{rules}")), false, ample()).findings;
    let dead: Vec<_> = findings.iter().map(|finding| (finding.id, finding.line as usize - 2 - BATCH)).collect();
    assert_eq!(dead, [(LintId::DeadRule, 0), (LintId::DeadRule, 2)]);
}

#[test]
fn among_rules_that_each_need_an_attribute_only_those_behind_a_wider_one_are_dead() {
    let rule =
        |(n, (key, limit))| format!("- {{id: r{n}, when: {{attributes.k{key}: {{above: {limit}}}}}, then: block}}\n");
    let rules = (0..BATCH + 2).map(|key| (key, 5)).chain([(3, 6), (4, 4), (BATCH, 5)]).enumerate().map(rule);
    let findings = lint(&parse(&format!("rules:\n{}", String::from_iter(rules))), false, ample()).findings;
    let dead = findings.iter().filter(|finding| finding.id == LintId::DeadRule);
    assert_eq!(Vec::from_iter(dead.map(|finding| finding.line as usize - 2 - BATCH)), [2, 4]);
}
