//! What is worked out from an earlier verdict, against what is worked out afresh.

use super::*;
use crate::engine::{Agents, Alike, Condition, Failures, Profiles, Rule, Rules};

fn shuffled<P: Clone>(table: &Profiles<P>, random: &mut Rng) -> Vec<(Name, P)> {
    let mut entries: Vec<_> = table.iter().map(|(_, key, profile)| (key.clone(), profile.clone())).collect();
    random.shuffle(&mut entries);
    entries
}

/// The edits that no template makes, or that hardly ever come alone.
fn rearrange(policy: &mut Policy, random: &mut Rng) {
    match random.u8(..16) {
        0 => policy.rules = Rules::new(policy.rules.iter().rev().cloned().collect()),
        1 => policy.rules = Rules::new(policy.rules[random.usize(1..=2)..].to_vec()),
        2 => policy.agents = Agents::new(shuffled(&policy.agents, random)),
        3 => policy.agents = Agents::new(shuffled(&policy.agents, random).into_iter().skip(1).collect()),
        4 => policy.environments = Profiles::new(shuffled(&policy.environments, random)),
        5 => policy.trust = None,
        6 | 7 => policy.trust.iter_mut().for_each(|gate| gate.mode = Some(Mode::DryRun)),
        8 => policy.environment.iter_mut().for_each(|gate| gate.mode = Some(Mode::DryRun)),
        9 | 10 => {
            let turned = |condition: &Option<Condition>| {
                let clauses = condition.as_ref()?.clauses().iter();
                Some(Condition::new(clauses.map(|tests| tests.iter().rev().cloned().collect()).collect()))
            };
            let rule = |it: &Rule| Rule { when: turned(&it.when), unless: turned(&it.unless), ..it.clone() };
            policy.rules = Rules::new(policy.rules.iter().map(rule).collect());
        }
        11 | 12 => {
            let twin = |it: &Rule| Rule { id: Name::new(&format!("{}2", it.id)), ..it.clone() };
            policy.rules = Rules::new(policy.rules.iter().map(twin).chain(policy.rules.iter().cloned()).collect());
        }
        13 => {
            policy.environment.iter_mut().for_each(|it| it.boundaries = Profiles::new(shuffled(&it.boundaries, random)))
        }
        _ => {}
    }
}

/// A request that gets another verdict or other failures after the edit than it does afresh.
fn wrong_after(old: Lens, new: Lens, sheets: &[Arc<Sheet>]) -> Option<Request> {
    let again = Table::new(new, sheets, Some(&Table::new(old, sheets, None)));
    let mut decided = hashbrown::HashMap::new();
    again.rows().filter_map(|row| row.verdict().setting).for_each(|setting| *decided.entry(setting).or_default() += 1);
    assert_eq!(*again.decided(), decided);
    let wrong = again.rows().find(|row| {
        let (policy, facts) = (row.policy(), row.facts());
        (row.verdict(), row.failures()) != (policy.judge(facts, row.as_if()), policy.failures(facts, row.enforced()))
    });
    wrong.map(|row| row.request())
}

#[test]
fn deciding_again_after_an_edit_gives_what_deciding_afresh_does() {
    for world in World::all().into_iter().chain([World::mixed()]) {
        let scenario = |(at, request): (usize, &Request)| {
            let mode = ["mode: DryRun,", "mode: Disabled,"].get(at % 23).unwrap_or(&"");
            format!("- {{name: n{at}, {mode} request: {}}}\n", emit::one_line(request))
        };
        let some = Rng::with_seed(1).choose_multiple(&world.requests, 250);
        let sheets = sheets(&some.into_iter().enumerate().map(scenario).collect::<String>());
        for mut random in seeded(300) {
            let texts = world.policies_apart(random.choice([6, 12, 255]).unwrap(), &mut random);
            let mut files = texts.each_ref().map(|text| parse(text));
            rearrange(&mut files[random.usize(..2)].policy, &mut random);
            let [old, new] = files.map(|file| Lens::new(Arc::new(file), random.u8(..6) == 0));
            assert_eq!(wrong_after(old, new, &sheets), None, "{texts:#?}");
        }
    }
}

#[test]
fn knowing_a_verdict_alters_neither_its_reason_nor_its_group() {
    for world in World::all().into_iter().chain([World::mixed()]) {
        for mut random in seeded(60) {
            let [text, _] = world.policies_apart(255, &mut random);
            let policy = parse(&text).policy;
            let mut alike = Alike::new(&policy);
            let (mut keys, mut signatures) = (hashbrown::HashMap::new(), hashbrown::HashMap::new());
            for facts in random.choose_multiple(&world.requests, 250).into_iter().map(Request::facts) {
                let verdict = policy.judge(facts, None);
                let mut reason = String::new();
                policy.write_reason(facts, None, &verdict, &mut reason);
                assert_eq!(reason, policy.explain(facts, None).reason(), "{text}");
                let [quick, slow] =
                    [Some(&verdict), None].map(|known| policy.signature(facts, Some(Mode::Enforce), known));
                assert_eq!(quick, slow, "{text}");
                let Failures { key, enforced } = policy.failures(facts, None);
                let (_, of_gates, _) = policy.objections(facts, None, None);
                assert_eq!(of_gates.beside(alike.key(facts)), key, "{text}");
                assert_eq!(enforced, policy.judge(facts, Some(Mode::Enforce)).answer(), "{text}");
                assert_eq!(
                    (*keys.entry(slow.id()).or_insert(key), &*signatures.entry(key).or_insert(quick)),
                    (key, &slow)
                );
            }
        }
    }
}

#[test]
fn a_rule_that_goes_with_the_assumption_that_fired_it_objects_no_more() {
    let policies = [
        "{assume: {risk: high}, rules: [{id: r, when: {risk: high}, then: block}]}",
        "{assume: {risk: low}, rules: [{id: s, when: {caller: b}, then: block}]}",
    ];
    let [old, new] = policies.map(|text| Lens::new(Arc::new(parse(text)), false));
    assert_eq!(wrong_after(old, new, &sheets("[{name: a, request: {caller: a}}]")), None);
}

#[test]
fn a_pattern_that_moves_ahead_takes_names_over() {
    let lens = |agents| Lens::new(Arc::new(parse(&format!("trustAdmission: {{}}\nagents: {{{agents}}}"))), false);
    let [old, new] = ["a*: {}, '*b': {mayRequest: y}", "'*b': {mayRequest: y}, a*: {}"].map(lens);
    let sheets = sheets("[{name: a, request: {caller: a}}, {name: ab, request: {caller: ab}}]");
    assert_eq!(wrong_after(old, new, &sheets), None);
}

#[test]
fn an_agent_whose_profile_comes_goes_or_changes_is_decided_again() {
    let lens = |agents| Lens::new(Arc::new(parse(&format!("trustAdmission: {{}}\nagents: {{{agents}}}"))), false);
    let sheets = sheets(
        "[{name: b, request: {caller: a, target: b, intent: i, tokens: 5}}, {name: c, request: {caller: a}}, \
          {name: d, request: {target: b, intent: i}}]",
    );
    let all = [
        "a: {maxTokensPerRequest: 1}",
        "b: {maxTokensPerRequest: 1}",
        "a: {}, b: {maxTokensPerRequest: 1}",
        "b: {capabilities: i}",
        "b: {capabilities: j}",
        "b: {mayRequest: j}",
        "a: {}, b: {mayRequest: i}",
    ];
    for (old, new) in all.iter().flat_map(|old| all.map(|new| (*old, new))) {
        assert_eq!(wrong_after(lens(old), lens(new), &sheets), None, "from {old} to {new}");
    }
}

#[test]
fn a_refusal_stays_with_its_agent_when_agents_change_places() {
    let lens = |agents: &str| {
        let profile = |agent| format!("{agent}: {{mayRequest: j, maxTokensPerRequest: 1}}, ");
        let agents: String = agents.chars().map(profile).collect();
        Lens::new(Arc::new(parse(&format!("trustAdmission: {{}}\nagents: {{{agents}}}"))), false)
    };
    let sheets = sheets(
        "[{name: m, request: {tokens: 5}, matrix: {caller: [a, b, c, null], target: [a, b, c, null], intent: [i, j]}}]",
    );
    let all = ["ab", "ba", "cab", "acb", "b", "bc"];
    for (old, new) in all.iter().flat_map(|old| all.map(|new| (*old, new))) {
        assert_eq!(wrong_after(lens(old), lens(new), &sheets), None, "from {old} to {new}");
    }
}

#[test]
fn a_request_that_fires_very_many_rules_has_all_its_failures() {
    let lens = |count: usize| {
        let asks = String::from_iter(
            (0..count).map(|n| format!("{{id: r{n}, when: {{caller: a}}, then: require_approval}}, ")),
        );
        let blocks = "{id: last, when: {caller: [a, b]}, then: block, mode: DryRun}";
        Lens::new(Arc::new(parse(&format!("rules: [{asks}{blocks}]"))), false)
    };
    let sheets = sheets("[{name: m, request: {intent: i}, matrix: {caller: [a, b, c, null], tokens: [1, 2]}}]");
    for (old, new) in (0..6).flat_map(|old| (0..6).map(move |new| (old, new))) {
        assert_eq!(wrong_after(lens(old), lens(new), &sheets), None, "from {old} to {new}");
    }
    let table = Table::new(lens(20), &sheets, None);
    let row = table.rows().next().unwrap();
    assert_eq!((row.code(), row.failures().enforced.code_text(row.policy())), ("r0", "last"));
}
