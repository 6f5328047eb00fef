//! A synthetic mesh and its traffic. Three requests in ten have one planted fault.

use std::io::{BufWriter, Write};

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::Folder;

const PLACES: [[&str; 5]; 3] = [
    ["dry-run", "read_only", "preview", "read_only", "disabled"],
    ["test", "write", "test-service", "workspace_write", "disabled"],
    ["production", "external", "production-service", "workspace_write", "allowlisted"],
];

#[derive(Clone, Copy)]
pub struct Mesh {
    pub agents: usize,
    pub intents: usize,
    pub rules: usize,
}

impl Mesh {
    pub const USUAL: Self = Self { agents: 50, intents: 30, rules: 0 };
    pub const LARGE: Self = Self { agents: 1000, intents: 200, rules: 200 };

    fn offered(self, agent: usize, nth: usize) -> String {
        format!("intent-{}", (agent * 7 + nth) % self.intents)
    }

    pub fn policy(self) -> Value {
        let agent = |n| {
            let capabilities: Vec<_> = (0..6).map(|nth| self.offered(n, nth)).collect();
            (
                format!("agent/a{n}"),
                json!({"capabilities": capabilities, "minSchemaVersion": "1.2", "maxTokensPerRequest": 4000}),
            )
        };
        let agents: Map<_, _> = (0..self.agents).map(agent).collect();
        let place = |[name, effect, scope, filesystem, network]: [&str; 5]| {
            let profile = json!({"allowedEffects": [effect], "targetScopes": [scope], "credentialScopes": [name], "filesystem": filesystem, "network": network});
            (name.into(), profile)
        };
        let boundary = |[_, effect, _, filesystem, network]: [&str; 5]| {
            (effect.into(), json!({"filesystem": filesystem, "network": network}))
        };
        // No request has this many tokens without being over budget too, so the rules change no planted code.
        let rule = |n| json!({"id": format!("rule-{n}"), "when": {"intent": format!("intent-{}", n % self.intents), "tokens": {"above": 5000 + n}}, "then": "block"});
        json!({
            "trustAdmission": {
                "policyMode": "Enforce", "allowedPeers": agents.keys().collect::<Vec<_>>(), "allowedTrustLevels": ["Trusted"],
                "allowedIntents": (0..self.intents).map(|n| format!("intent-{n}")).collect::<Vec<_>>(),
                "allowedClassifications": ["Confidential"], "allowedRiskLevels": ["low", "medium"],
            },
            "agents": agents,
            "environmentAdmission": {"requiredBoundaryByEffect": Map::from_iter(PLACES.map(boundary)), "approvalRequiredEffects": ["external"]},
            "environments": Map::from_iter(PLACES.map(place)),
            "rules": (0..self.rules).map(rule).collect::<Vec<_>>(),
        })
    }

    /// Requests with the code that each must get.
    pub fn traffic(self) -> impl Iterator<Item = (Value, &'static str)> {
        let mut random = Rng::with_seed(1);
        (0..).map(move |n: i64| {
            let (target, [place, effect, scope, ..]) = (random.usize(..self.agents), PLACES[random.usize(..3)]);
            let mut request = json!({
                "id": format!("{:016x}", random.u64(..)), "time": jiff::Timestamp::from_second(1_796_000_000 + n).unwrap(),
                "caller": format!("agent/a{}", random.usize(..self.agents)), "target": format!("agent/a{target}"),
                "trust": random.choice(["Trusted", "Verified"]), "intent": self.offered(target, random.usize(..6)),
                "classification": random.choice(["Public", "Internal"]), "schemaVersion": random.choice(["1.2", "1.10", "2.0"]),
                "tokens": random.u32(1..4000), "risk": random.choice(["low", "medium"]),
                "effect": effect, "targetScope": scope, "credentialScope": place, "environment": place,
            });
            if effect == "external" {
                request["approval"] = json!({"status": "active", "environmentId": place, "effect": effect});
            }
            let (code, fact, value) = match random.u8(..20) {
                0 => ("IdentityNotAllowListed", "caller", json!(format!("stranger/{}", random.u32(..500)))),
                1 => ("TrustLevelTooLow", "trust", json!("Unverified")),
                2 => ("CapabilityNotAllowed", "intent", json!(self.offered(target, 6))),
                3 => ("SchemaVersionMismatch", "schemaVersion", json!("0.9")),
                4 => ("BudgetLimitExceeded", "tokens", json!(random.u32(4001..20_000))),
                5 => ("credential_scope_missing", "credentialScope", json!("root")),
                _ => return (request, "environment_admission_allowed"),
            };
            request[fact] = value;
            (request, code)
        })
    }

    /// A workspace with `policy.json` and a suite in `format`, `json` or `yaml`.
    pub fn workspace(self, scenarios: usize, format: &str) -> Folder {
        let folder = Folder::empty();
        folder.write("policy.json", format!("{:#}", self.policy()));
        let cases = self.traffic().take(scenarios).enumerate();
        let suite =
            match format {
                "json" => Value::from_iter(cases.map(
                    |(n, (request, code))| json!({"name": format!("case {n}"), "request": request, "expect": code}),
                ))
                .to_string(),
                _ => cases
                    .map(|(n, (request, code))| {
                        format!(
                            "- name: case {n}\n  request: {}\n  expect: {code}\n",
                            request.to_string().replace("\":", ": ").replace('"', "")
                        )
                    })
                    .collect(),
            };
        folder.write(&format!("suite.{format}"), suite);
        folder
    }

    pub fn write_log(self, folder: &Folder, name: &str, lines: usize) {
        let mut log = BufWriter::new(std::fs::File::create(folder.path(name)).unwrap());
        self.traffic().take(lines).for_each(|(request, _)| writeln!(log, "{request}").unwrap());
    }
}

/// Each line is a group of its own.
pub fn all_different_log(lines: usize) -> String {
    (0..lines).map(|n| format!("{{\"caller\": \"c{n}\", \"target\": \"t{n}\", \"intent\": \"i{n}\"}}\n")).collect()
}
