//! The proofs against brute force, on small random policies.
//!
//! A world is a few facts with a handful of values each. Its policies speak only of those facts, so trying every
//! combination of the values tries every request that matters. A proof of "none" must agree with that, and every
//! witness must be borne out by the evaluator once it has been written down and read again.

mod worlds;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use worlds::World;

use super::proof::{Reading, Space, outcome_of, shrink};
use super::*;
use crate::engine::{Attribute, Edit, Fact, Mode, Name, Policy, Request, Status, Truth, Word};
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

/// Runs `test` on some seeds in each world. `GATELAB_SEEDS` asks for more.
fn in_each_world(seeds: u64, test: impl Fn(&World, &mut Rng)) {
    let seeds = std::env::var("GATELAB_SEEDS").map_or(seeds, |seeds| seeds.parse().unwrap());
    for world in World::all() {
        (0..seeds).for_each(|seed| test(&world, &mut Rng::with_seed(seed)));
    }
}

#[test]
fn diff_finds_every_change_that_brute_force_does_and_each_witness_is_real_and_minimal() {
    let verdicts = std::cell::RefCell::new(std::collections::BTreeSet::new());
    in_each_world(60, |world, random| {
        let texts = world.similar_policies(random);
        let [old, new] = texts.each_ref().map(|text| parse(text).policy);
        let found = diff(&old, &new, false, ample());
        verdicts.borrow_mut().insert(found.verdict);
        for (as_if, proved) in MODES.into_iter().zip([found.as_written, found.if_enforced]) {
            for request in &world.requests {
                let seen = match (admits(&old, request, as_if), admits(&new, request, as_if)) {
                    (false, true) => Comparison::Looser,
                    (true, false) => Comparison::Tighter,
                    _ => continue,
                };
                assert_eq!(proved.and(seen), proved, "{}\n{texts:#?}", emit::one_line(request));
            }
        }
        let mut witnessed = Comparison::Equivalent;
        for witness in &found.witnesses {
            let (request, as_if) = (reread(&witness.request), MODES[usize::from(witness.enforced)]);
            let looser = witness.after.admitted;
            assert_eq!([&old, &new].map(|policy| admits(policy, &request, as_if)), [!looser, looser], "{texts:#?}");
            witnessed = witnessed.and(if looser { Comparison::Looser } else { Comparison::Tighter });
            for &fact in Fact::ALL.iter().filter(|fact| **fact != Fact::Id && request.shown(**fact).is_some()) {
                let mut smaller = request.clone();
                smaller.copy_fact(fact, &Request::default());
                let [before, after] = [&old, &new].map(|policy| policy.judge(smaller.facts(), as_if));
                let (refusal, admission) = if looser { (before, after) } else { (after, before) };
                let is_same_way = refusal.setting == witness.setting && refusal.stage() == witness.refusal().stage;
                let shows = admission.status.admitted() && !refusal.status.admitted();
                assert!(!(shows && is_same_way), "{fact} is not needed\n{texts:#?}");
            }
        }
        assert_eq!(witnessed, found.verdict, "{texts:#?}");
    });
    assert_eq!(verdicts.into_inner().len(), 4, "the policies reach every verdict but `undecided`");
}

/// Stricter than `diff`, since it tells apart every status and code, in pairs.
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
fn deciding_again_after_an_edit_gives_what_deciding_afresh_does() {
    in_each_world(30, |world, random| {
        let texts = world.similar_policies(random);
        let [old, new] = texts.each_ref().map(|text| parse(text).policy);
        let edit = Edit::between(&old, &new);
        for (request, as_if) in world.requests.iter().flat_map(|request| MODES.map(|as_if| (request, as_if))) {
            let before = old.judge(request.facts(), random.choice(MODES).unwrap());
            let again = new.judge_after(&edit, &before, request.facts(), as_if);
            assert_eq!(again, new.judge(request.facts(), as_if), "{texts:#?} {request:?}");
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
fn generated_scenarios_catch_all_that_the_brute_force_scenarios_do() {
    in_each_world(3, |world, random| {
        let [text, _] = world.similar_policies(random);
        let file = Arc::new(parse(&text));
        let cover = |scenarios: &[emit::NewScenario]| {
            let suite = format!("scenarios: {}", emit::one_line(&scenarios));
            coverage(
                &Table::new(Lens::new(Arc::clone(&file), false), &sheets(&suite), None),
                &Filter::default(),
                ample(),
            )
        };
        let bare = cover(&[]);
        let mut scenarios = bare.scenarios;
        let closed = cover(&scenarios);
        assert_eq!((closed.caught, closed.missed.len(), closed.undecided), (bare.missed.len(), 0, 0), "{text}");

        // No further request can catch a change that was called equivalent.
        scenarios.extend(world.requests.iter().enumerate().map(|(at, request)| {
            let verdict = file.policy.judge(request.facts(), None);
            let expect = emit::expectation(verdict.status, verdict.code_text(&file.policy));
            emit::NewScenario { name: at.to_string(), mode: None, request: request.clone(), expect }
        }));
        assert_eq!(cover(&scenarios).equivalent, bare.equivalent, "{text}");
    });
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
fn a_change_is_equivalent_if_the_gate_always_decides_first() {
    let equivalent = |gate: &str| {
        let file = parse(&format!("trustAdmission: {{mode: Enforce, {gate}}}\nagents: {{a: {{mayRequest: [i]}}}}"));
        let table = Table::new(Lens::new(Arc::new(file), false), &sheets("scenarios: []"), None);
        let missed = coverage(&table, &Filter::default(), ample()).missed;
        ["a mayRequest: drop i", "a mayRequest: add every other name"]
            .map(|it| missed.iter().all(|one| one.change != it))
    };
    assert_eq!(equivalent("allowedIntents: [i, j], allowedPeers: ['a*']"), [false, false]);
    assert_eq!(equivalent("allowedIntents: [i]"), [false, true]);
    assert_eq!(equivalent("allowedIntents: [j]"), [true, false]);
    assert_eq!(equivalent("allowedPeers: [b]"), [true, true]);
}

#[test]
fn coverage_does_not_depend_on_the_number_of_threads() {
    let agents: String = (0..60).map(|n| format!("  a{n}: {{mayRequest: [i{n}, j{}]}}\n", n % 7)).collect();
    let file = parse(&format!("trustAdmission: {{mode: Enforce, allowedIntents: [i*, j1]}}\nagents:\n{agents}"));
    let table = Table::new(Lens::new(Arc::new(file), false), &sheets("scenarios: []"), None);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        emit::one_line(&pool.install(|| coverage(&table, &Filter::default(), ample())).missed)
    });
    assert_eq!(one, three);
}

#[test]
fn changes_to_indexed_rules_are_caught_whether_they_narrow_or_widen_them() {
    let rule = |n| format!("- {{id: r{n}, when: {{caller: {{is: [c{n}, d{n}], present: true}}}}, then: block}}\n");
    let file = parse(&format!("rules:\n{}", String::from_iter((0..9).map(rule))));
    let suite =
        "[{name: a, request: {caller: c3}, expect: blocked / r3}, {name: b, request: {intent: i}, expect: allowed}]";
    let found =
        coverage(&Table::new(Lens::new(Arc::new(file), false), &sheets(suite), None), &Filter::default(), ample());
    let is_missed = |change: &str| found.missed.iter().any(|missed| missed.change == change);
    assert!(is_missed("rule r3 when: drop d3 from caller") && !is_missed("rule r3 when: drop c3 from caller"));
    // Each rule's `present`, and the names of r0 to r2. Of r3: one name, its mode, its `then` and deleting it.
    assert_eq!((found.caught, found.missed.len(), found.equivalent), (9 + 3 + 4, 9 * 7 - 16, 0));
}

#[test]
fn diff_finds_the_one_real_change_among_many_that_the_gate_hides() {
    let policy = |more: &dyn Fn(u32) -> &'static str| {
        let agents = String::from_iter((0..100).map(|n| format!("  a{n}: {{capabilities: [i{}]}}\n", more(n))));
        parse(&format!("trustAdmission: {{mode: Enforce, allowedIntents: [i, j]}}\nagents:\n{agents}")).policy
    };
    for (real, expected) in [(0, Comparison::Looser), (99, Comparison::Looser), (100, Comparison::Equivalent)] {
        let found = diff(&policy(&|_| ""), &policy(&|n| if n == real { ", j" } else { ", k" }), false, ample());
        let targets = Vec::from_iter(found.witnesses.iter().filter_map(|it| it.request.shown(Fact::Target)));
        assert_eq!((found.verdict, targets), (expected, Vec::from_iter((real < 100).then(|| format!("a{real}")))));
    }
}

#[test]
fn coverage_counts_each_clause_and_number_of_a_long_condition() {
    let clauses = String::from_iter((0..9).map(|n| format!("{{caller: c{n}, target: t{}}}, ", n % 8)));
    let file = parse(&format!(
        "trustAdmission: {{mode: Enforce, allowedIntents: [i], when: [{clauses}{{caller: c8, target: t0}}]}}
rules: [{{id: r, when: {{attributes.n: {{is: [1, 2, 2, 3], present: true}}}}, then: block}}]"
    ));
    let suite = "[{name: a, request: {caller: c3, target: t3}, expect: blocked},
  {name: b, request: {caller: x, target: y, attributes: {n: 3}}, expect: r}]";
    let found =
        coverage(&Table::new(Lens::new(Arc::new(file), false), &sheets(suite), None), &Filter::default(), ample());
    let is_missed = |change: &str| found.missed.iter().any(|missed| missed.change.ends_with(change));
    let clause = |caller, target| format!("drop `caller is c{caller} and target is t{target}`");
    // The second is caught, and the last stands twice.
    assert_eq!(
        [(2, 2), (3, 3), (8, 0)].map(|(caller, target)| is_missed(&clause(caller, target))),
        [true, false, false]
    );
    assert_eq!([1, 2, 3].map(|number| is_missed(&format!("drop {number} from attributes.n"))), [true, false, false]);
    assert_eq!((found.equivalent, found.undecided), (4, 0));
}

#[test]
fn a_witness_for_a_change_finds_a_name_in_or_out_of_a_long_list() {
    let gate = "trustAdmission: {mode: Enforce, allowedIntents: [i, other-intent, j, k]}";
    let file =
        parse(&format!("{gate}\nagents: {{a: {{capabilities: [i]}}, b: {{capabilities: [i, other-intent, j, k]}}}}"));
    let table = Table::new(Lens::new(Arc::new(file), false), &sheets("scenarios: []"), None);
    let found = coverage(&table, &Filter::default(), ample());
    let is_missed = |list: &str| found.missed.iter().any(|it| it.change == format!("{list}: add every other name"));
    assert_eq!(["allowedIntents", "a capabilities", "b capabilities"].map(is_missed), [true, true, false]);
    assert_eq!(found.undecided, 0);
}
