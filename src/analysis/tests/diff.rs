use super::*;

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
