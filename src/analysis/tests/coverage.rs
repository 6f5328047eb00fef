use super::*;

const NONE: &str = "scenarios: []";

fn cover(policy: &str, suite: &str) -> Coverage {
    cover_keeping(true, policy, suite)
}

fn cover_keeping(keep: bool, policy: &str, suite: &str) -> Coverage {
    let table = Table::new(Lens::new(Arc::new(parse(policy)), false), &sheets(suite), None);
    coverage(&table, &Filter::default(), Keep { witnesses: keep, scenarios: keep }, ample())
}

#[test]
fn generated_scenarios_catch_all_that_the_brute_force_scenarios_do() {
    in_each_world(3, |world, random| {
        let [text, _] = world.similar_policies(random);
        let file = parse(&text);
        let cover =
            |scenarios: &[emit::NewScenario]| cover(&text, &format!("scenarios: {}", emit::one_line(&scenarios)));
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
fn the_same_changes_are_missed_whether_or_not_their_witnesses_are_kept() {
    // These rules make each request that gets in long.
    let long =
        String::from_iter((0..14).map(|n| format!("\n  - {{id: k{n}, when: {{attributes.k{n}: 1}}, then: block}}")));
    let [_, callers, _, attributes, ..] = World::all();
    for (world, mut random) in [callers, attributes].iter().flat_map(|world| seeded(12).map(move |it| (world, it))) {
        let [text, _] = world.similar_policies(&mut random);
        let shared = random.choice([
            "  - {id: t, when: {attributes.k0: [1, 2], trust: {atLeast: Trusted}}, unless: {attributes.n: 1}, then: block}",
            "environmentAdmission: {mode: Enforce, when: [{attributes.k0: 1}, {attributes.n: 2}]}",
        ]);
        let text = format!("{text}{long}\n{}", shared.unwrap());
        let [kept, not] = [true, false].map(|keep| {
            Vec::from_iter(cover_keeping(keep, &text, NONE).missed.into_iter().map(|missed| missed.change))
        });
        assert_eq!(kept, not, "{text}");
    }
}

#[test]
fn a_change_is_equivalent_if_the_gate_always_decides_first() {
    let equivalent = |gate: &str| {
        let policy = format!("trustAdmission: {{mode: Enforce, {gate}}}\nagents: {{a: {{mayRequest: [i]}}}}");
        let missed = cover(&policy, NONE).missed;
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
    let policy = format!("trustAdmission: {{mode: Enforce, allowedIntents: [i*, j1]}}\nagents:\n{agents}");
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        emit::one_line(&pool.install(|| cover(&policy, NONE)).missed)
    });
    assert_eq!(one, three);
}

#[test]
fn changes_to_indexed_rules_are_caught_whether_they_narrow_or_widen_them() {
    let rule = |n| format!("- {{id: r{n}, when: {{caller: {{is: [c{n}, d{n}], present: true}}}}, then: block}}\n");
    let policy = format!("rules:\n{}", String::from_iter((0..9).map(rule)));
    let suite =
        "[{name: a, request: {caller: c3}, expect: blocked / r3}, {name: b, request: {intent: i}, expect: allowed}]";
    let found = cover(&policy, suite);
    let is_missed = |change: &str| found.missed.iter().any(|missed| missed.change == change);
    assert!(is_missed("rule r3 when: drop d3 from caller") && !is_missed("rule r3 when: drop c3 from caller"));
    // Each rule's `present`, and the names of r0 to r2. Of r3: one name, its mode, its `then` and deleting it.
    assert_eq!((found.caught, found.missed.len(), found.equivalent), (9 + 3 + 4, 9 * 7 - 16, 0));
}

#[test]
fn coverage_counts_each_clause_and_number_of_a_long_condition() {
    let clauses = String::from_iter((0..9).map(|n| format!("{{caller: c{n}, target: t{}}}, ", n % 8)));
    let policy = format!(
        "trustAdmission: {{mode: Enforce, allowedIntents: [i], when: [{clauses}{{caller: c8, target: t0}}]}}
rules: [{{id: r, when: {{attributes.n: {{is: [1, 2, 2, 3], present: true}}}}, then: block}}]"
    );
    let suite = "[{name: a, request: {caller: c3, target: t3}, expect: blocked},
  {name: b, request: {caller: x, target: y, attributes: {n: 3}}, expect: r}]";
    let found = cover(&policy, suite);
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
    let policy = format!("{gate}\nagents: {{a: {{capabilities: [i]}}, b: {{capabilities: [i, other-intent, j, k]}}}}");
    let found = cover(&policy, NONE);
    let is_missed = |list: &str| found.missed.iter().any(|it| it.change == format!("{list}: add every other name"));
    assert_eq!(["allowedIntents", "a capabilities", "b capabilities"].map(is_missed), [true, true, false]);
    assert_eq!(found.undecided, 0);
}
