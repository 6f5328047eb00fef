//! The differences between two policies, each as the requests and the stages that it can matter to: to whether a check
//! fails, or to the causes that it gives.

use hashbrown::{HashMap, HashSet};

use super::reach::{Requests, Touch};
use crate::engine::{
    Agent, Assumptions, Environment, EnvironmentGate, Fact, Gate, Mode, Name, NameList, Policy, Profiles, Rule, Rules,
    Stage, TargetLimits, TrustGate,
};

/// Whether so many of a table's entries are edited that to look for their requests would cost more than it saves.
fn is_most(edited: usize, all: usize) -> bool {
    edited > (all / 2).max(10)
}

/// Modes, switches and a gate's `when` are left out: they decide whether a stage runs and what comes of a finding, and
/// not what it finds, and [`super::Edit::between`] compares them. Every field is named, so that a new one cannot be
/// overlooked.
pub fn all(old: &Policy, new: &Policy) -> Vec<Touch> {
    let Policy { name: _, description: _, trust, agents, environment, environments, rules, assume } = new;
    // For a fact that is filled otherwise. Reaching any of the gates' stages also has each gate's `when` asked again.
    let is_read = |fact| old.conditions().chain(new.conditions()).any(|condition| condition.reads(fact));
    let with_rules = |fact, stage: Stage| stage.bit() | Stage::Rules.bit_if(is_read(fact));
    let mut all = Vec::new();
    let mut touch =
        |requests: Option<Requests>, stages| all.extend(requests.map(|requests| Touch { requests, stages }));

    for (requests, stage) in trust_gate([&old.trust, trust].map(|gate| gate.clone().unwrap_or_default())) {
        touch(requests, stage.bit());
    }

    if old.agents != *agents {
        let as_caller = |Agent { trust_level, may_request, token_sha256: _, limits: _ }: &Agent, new: &Agent| {
            (trust_level, may_request) == (&new.trust_level, &new.may_request)
        };
        let of_callers = with_rules(Fact::Trust, Stage::Trust) | Stage::Capability.bit();
        touch(selecting(Fact::Caller, [&old.agents, agents], as_caller), of_callers);
        let targets = selecting(Fact::Target, [&old.agents, agents], |old, new| old.limits == new.limits);
        let of_targets = of_targets(&old.agents, agents);
        touch(targets, of_targets);
        // A request that names no one must meet every profile's limits.
        let [was, is] = [&old.agents, agents].map(|agents| agents.first_with_may_request.and_then(|at| agents.key(at)));
        touch((was != is).then_some(Requests::Lacking(Fact::Caller)), Stage::Capability.bit());
        touch(Some(Requests::Lacking(Fact::Target)), of_targets);
    }

    let [before, after] = [&old.environment, environment].map(|gate| gate.clone().unwrap_or_default());
    let EnvironmentGate { mode: _, when: _, boundaries, approval_effects } = &after;
    touch(selecting(Fact::Effect, [&before.boundaries, boundaries], PartialEq::eq), Stage::Boundary.bit());
    touch(listed_in_one(Fact::Effect, [&before.approval_effects, approval_effects]), Stage::Approval.bit());
    // Only a policy with no environment takes one that a request brings.
    let is_switched = old.environments.keys().is_empty() != environments.keys().is_empty();
    let places = selecting(Fact::Environment, [&old.environments, environments], PartialEq::eq);
    touch(if is_switched { Some(Requests::All) } else { places }, of_places(&old.environments, environments));

    let Assumptions { trust, classification, schema_version, risk, credential_scope } = assume;
    for (differs, fact, stage) in [
        (old.assume.trust != *trust, Fact::Trust, Stage::Trust),
        (old.assume.classification != *classification, Fact::Classification, Stage::Classification),
        (old.assume.schema_version != *schema_version, Fact::SchemaVersion, Stage::Schema),
        (old.assume.risk != *risk, Fact::Risk, Stage::Risk),
        (old.assume.credential_scope != *credential_scope, Fact::CredentialScope, Stage::Credential),
    ] {
        if differs {
            touch(Some(Requests::Lacking(fact)), with_rules(fact, stage));
        }
    }

    let edited: Vec<_> = not_in(&old.rules, rules).chain(not_in(rules, &old.rules)).cloned().collect();
    let firing = match edited.len() {
        0 => None,
        count if is_most(count, rules.len()) => Some(Requests::All),
        _ => Some(Requests::Firing(Rules::new(edited).into())),
    };
    touch(firing, Stage::Rules.bit());
    all
}

/// The stages in which some target's limits may differ.
fn of_targets(old: &Profiles<Agent>, new: &Profiles<Agent>) -> u16 {
    let between = |old: &TargetLimits,
                   TargetLimits { capabilities, min_schema_version, max_tokens, max_seconds }: &_| {
        Stage::Capability.bit_if(old.capabilities != *capabilities)
            | Stage::Schema.bit_if(old.min_schema_version != *min_schema_version)
            | Stage::Budget.bit_if((old.max_tokens, old.max_seconds) != (*max_tokens, *max_seconds))
    };
    differing([old, new], |old, new| between(&old.limits, &new.limits)).unwrap_or(Stage::OF_AGENTS)
}

/// The stages in which some environment's profile may differ.
fn of_places(old: &Profiles<Environment>, new: &Profiles<Environment>) -> u16 {
    let between = |old: &Environment, new: &Environment| {
        let Environment { version: _, allowed_effects, target_scopes, filesystem, network, credential_scopes } = new;
        Stage::Effect.bit_if(old.allowed_effects != *allowed_effects)
            | Stage::Scope.bit_if(old.target_scopes != *target_scopes)
            | Stage::Boundary.bit_if((&old.filesystem, &old.network) != (filesystem, network))
            | Stage::Credential.bit_if(old.credential_scopes != *credential_scopes)
    };
    differing([old, new], between).unwrap_or(Gate::Environment.stages())
}

/// The stages that differ `between` any profile's two versions. `None` unless the tables have the same keys.
fn differing<P>([old, new]: [&Profiles<P>; 2], between: impl Fn(&P, &P) -> u16) -> Option<u16> {
    let each = old.iter().zip(new.iter()).map(|((.., old), (.., new))| between(old, new));
    (old.keys() == new.keys()).then(|| each.fold(0, |all, stages| all | stages))
}

fn trust_gate([old, new]: [TrustGate; 2]) -> [(Option<Requests>, Stage); 5] {
    let TrustGate {
        enabled: _,
        mode: _,
        when: _,
        allow_schema_mismatch: _,
        allow_budget_exceeded: _,
        peers,
        trust_levels,
        intents,
        classifications,
        risk_levels,
    } = &new;
    let listed = |fact, lists: [&NameList; 2]| {
        checked(lists.map(|list| Some(list).filter(|list| !list.is_empty())), |lists| listed_in_one(fact, lists))
    };
    let floors = [&old.trust_levels, trust_levels].map(|levels| levels.iter().min().copied());
    let ceilings = [&old.classifications, classifications].map(|levels| levels.iter().max().copied());
    [
        (checked([old.peers.as_ref(), peers.as_ref()], |lists| listed_in_one(Fact::Caller, lists)), Stage::Identity),
        (checked(floors, |floors| Some(Requests::TrustBetween(floors))), Stage::Trust),
        (listed(Fact::Intent, [&old.intents, intents]), Stage::Intent),
        (checked(ceilings, |ceilings| Some(Requests::ClassifiedBetween(ceilings))), Stage::Classification),
        (listed(Fact::Risk, [&old.risk_levels, risk_levels]), Stage::Risk),
    ]
}

/// For a check that is off where its setting is `None`.
fn checked<T: PartialEq>(settings: [Option<T>; 2], between: impl Fn([T; 2]) -> Option<Requests>) -> Option<Requests> {
    match settings {
        [old, new] if old == new => None,
        [Some(old), Some(new)] => between([old, new]),
        _ => Some(Requests::All),
    }
}

fn naming<'n>(fact: Fact, like: [&NameList; 2], entries: impl Iterator<Item = &'n Name>) -> Option<Requests> {
    let entries: Vec<_> = entries.cloned().collect();
    if entries.is_empty() {
        return None;
    }
    // In a table of plain names, a star is only a star.
    let is_plain = !fact.is_caseless() && !like.into_iter().any(NameList::has_patterns);
    let list = if is_plain { NameList::plain(entries) } else { NameList::new(entries, fact.is_caseless()) };
    Some(Requests::Naming(fact, list))
}

/// Those that match an entry which only one of the lists has.
fn listed_in_one(fact: Fact, lists: [&NameList; 2]) -> Option<Requests> {
    let [old, new] = lists.map(|list| list.entries().iter().collect::<HashSet<_>>());
    naming(fact, lists, old.symmetric_difference(&new).copied())
}

/// Those that may select a profile which is not the `same` in both tables.
fn selecting<P>(fact: Fact, tables: [&Profiles<P>; 2], same: impl Fn(&P, &P) -> bool) -> Option<Requests> {
    let keys = tables.map(Profiles::keys);
    let [old, new] =
        tables.map(|table| table.iter().map(|(_, key, profile)| (key, profile)).collect::<HashMap<_, _>>());
    let edited = old.iter().filter(|(key, was)| new.get(*key).is_none_or(|profile| !same(was, profile)));
    let added = new.iter().filter(|(key, _)| !old.contains_key(*key));
    // In another order, one pattern may take names over from another.
    let patterns = keys.map(|keys| Vec::from_iter(keys.patterns().map(|(_, at)| &keys.entries()[*at as usize])));
    let moved = patterns.iter().flatten().filter(|_| patterns[0] != patterns[1]);
    let entries: Vec<_> = edited.chain(added).map(|(key, _)| *key).chain(moved.copied()).collect();
    if is_most(entries.len(), new.len()) { Some(Requests::All) } else { naming(fact, keys, entries.into_iter()) }
}

/// The rules that are on, and that do not stand among the `others` as they are.
fn not_in<'r>(others: &'r Rules, rules: &'r Rules) -> impl Iterator<Item = &'r Rule> {
    let others: HashMap<_, _> = others.iter().map(|rule| (&rule.id, rule)).collect();
    rules.iter().filter(move |rule @ Rule { id, when, unless, then, reason: _, mode }| {
        // The order of a clause's tests alters no decision, but it is the order of the causes.
        let is_same = |it: &&Rule| {
            (&it.when, &it.unless, &it.then, &it.mode) == (when, unless, then, mode) && it.tests().eq(rule.tests())
        };
        *mode != Mode::Disabled && !others.get(id).is_some_and(is_same)
    })
}
