//! Proofs on policies that are long in one way each, at two sizes.

use serde_json::{Map, Value, json};

use crate::commands;
use crate::support::Folder;

type Shape = fn(usize) -> Value;

const SHAPES: [(&str, Shape); 14] = [
    ("peers", peers),
    ("agents", agents),
    ("environments and boundaries", environments),
    ("rules", |size| rules(size, |n| json!({"caller": format!("c{n}")}))),
    ("rules that shadow each other", |size| rules(size, |n| json!({"tokens": {"above": n, "present": true}}))),
    ("rules on different attributes", |size| {
        rules(size, |n| json!({format!("attributes.k{n}"): {"above": 5, "present": true}}))
    }),
    ("rules with patterns", |size| rules(size, |n| json!({"caller": format!("c{n}/*")}))),
    ("tiers", |size| rules(size, |n| json!({"tokens": {"above": 10 * (size - n), "present": true}}))),
    ("bands", |size| rules(size, |n| json!({"tokens": {"above": 10 * n, "atMost": 10 * n + 10}}))),
    ("overlapping bands in no order", |size| {
        rules(size, |n| {
            let mut random = fastrand::Rng::with_seed(n as u64);
            let start = random.usize(..10 * size);
            json!({"tokens": {"above": start, "below": start + random.usize(5..100), "present": true}})
        })
    }),
    ("rules on a random mix of facts", |size| rules(size, |n| mixed(size, n))),
    ("rules that each need an attribute", |size| rules(size, |n| json!({format!("attributes.k{n}"): {"above": 5}}))),
    ("clauses", |size| {
        rules(1, |_| (0..size).map(|n| json!({"caller": format!("c{n}"), "target": format!("t{n}")})).collect())
    }),
    ("numbers in a list", |size| rules(1, |_| json!({"attributes.account": Value::from_iter(0..size)}))),
];

pub fn run() {
    for ((name, shape), size) in SHAPES.into_iter().flat_map(|shape| [(shape, 500), (shape, 2000)]) {
        let folder = Folder::empty();
        folder.write("policy.json", shape(size).to_string());
        commands::run(&format!("coverage, {size} {name}"), 3, &folder, "coverage", 0);
        commands::run(&format!("lint, {size} {name}"), 3, &folder, "lint", i32::from(folder.run("lint").exit == 1));
    }
}

fn peers(size: usize) -> Value {
    json!({"trustAdmission": {"mode": "Enforce", "allowedPeers": Value::from_iter((0..size).map(|n| format!("c{n}")))}})
}

fn agents(size: usize) -> Value {
    let agent =
        |n| json!({"trustLevel": "Trusted", "mayRequest": [format!("i{n}"), "a"], "maxTokensPerRequest": n + 1});
    let agents = Map::from_iter((0..size).map(|n| (format!("c{n}"), agent(n))));
    json!({"trustAdmission": {"mode": "Enforce", "allowedTrustLevels": ["Trusted"]}, "agents": agents})
}

fn environments(size: usize) -> Value {
    let boundary = |n| (format!("e{n}"), json!({"filesystem": format!("f{n}"), "network": "off"}));
    let place = |n| {
        let (effect, state) = (format!("e{n}"), format!("f{n}"));
        let profile = json!({"allowedEffects": effect, "targetScopes": "t", "credentialScopes": "c", "filesystem": state, "network": "off"});
        (format!("p{n}"), profile)
    };
    json!({
        "environmentAdmission": {"requiredBoundaryByEffect": Map::from_iter((0..size).map(boundary))},
        "environments": Map::from_iter((0..size).map(place)),
    })
}

fn rules(size: usize, when: impl Fn(usize) -> Value) -> Value {
    json!({"rules": Value::from_iter((0..size).map(|n| json!({"id": format!("r{n}"), "when": when(n), "then": "block"})))})
}

fn mixed(size: usize, n: usize) -> Value {
    let mut random = fastrand::Rng::with_seed(n as u64);
    let mut tests = [
        ("caller", json!(format!("c{}", random.usize(..size / 4)))),
        ("target", json!(format!("t{}", random.usize(..size / 4)))),
        ("intent", json!(format!("i{}", random.usize(..size / 8)))),
        ("risk", json!(random.choice(["high", "medium"]))),
        ("trust", json!({"below": random.choice(["Trusted", "Verified"])})),
        ("tokens", json!({"above": random.u32(..10_000)})),
        ("attributes.amount", json!({"above": random.u32(..10_000)})),
    ];
    random.shuffle(&mut tests);
    tests.into_iter().take(random.usize(2..=3)).collect()
}
