use serde_json::{Value, json};

use crate::commands;
use crate::support::{Folder, project};
use crate::workload::Mesh;

pub fn run() {
    let (example, policy) = (Folder::empty(), std::fs::read_to_string(project("scenarios/policy.yaml")).unwrap());
    for file in std::fs::read_dir(project("scenarios")).unwrap().flatten().filter(|file| file.path().is_file()) {
        example.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    example.write("policy.old.yaml", policy.replace("8000", "4000").replace("[Trusted, Verified]", "[Verified]"));
    commands::run("diff, the main example", 21, &example, "diff policy.old.yaml", 1);
    commands::run("check with invariants, the main example", 21, &example, "check", 0);
    commands::run("lint, the main example", 21, &example, "lint", 0);
    commands::run("coverage, the main example", 9, &example, "coverage", 0);

    for (name, policy) in [("1,000 agents, 200 rules", Mesh::LARGE.policy()), ("the same, tangled", tangled())] {
        let (folder, mut edited) = (Mesh::LARGE.workspace(1000, "json"), policy.clone());
        folder.write("policy.json", policy.to_string());
        edited["agents"]["agent/a500"]["maxTokensPerRequest"] = json!(3000);
        edited["trustAdmission"]["allowedTrustLevels"] = json!(["ProvisionallyTrusted"]);
        edited["rules"].as_array_mut().unwrap().remove(100);
        folder.write("policy.edited.json", edited.to_string());
        commands::run(&format!("diff after three edits, {name}"), 5, &folder, "diff policy.edited.json", 1);

        let mut raised = policy.clone();
        for agent in raised["agents"].as_object_mut().unwrap().values_mut() {
            agent["maxTokensPerRequest"] = json!(agent["maxTokensPerRequest"].as_u64().unwrap() + 500);
            agent["capabilities"].as_array_mut().unwrap().push(json!("intent-0"));
        }
        folder.write("policy.raised.json", raised.to_string());
        commands::run(&format!("diff after editing every agent, {name}"), 3, &folder, "diff policy.raised.json", 0);

        // No check is left as it was, and yet no decision changes.
        let mut reworded = policy.clone();
        reworded["trustAdmission"]["when"] =
            json!([{"tokens": {"atMost": 7}}, {"tokens": {"atLeast": 8}}, {"risk": "low"}]);
        for rule in reworded["rules"].as_array_mut().unwrap() {
            rule["when"]["classification"] = json!({"atMost": "Confidential"});
        }
        folder.write("policy.reworded.json", reworded.to_string());
        commands::run(&format!("diff after rewording every rule, {name}"), 3, &folder, "diff policy.reworded.json", 0);
        commands::run(&format!("lint, {name}"), 3, &folder, "lint", i32::from(folder.run("lint").exit == 1));
        commands::run(&format!("coverage by 1,000 scenarios, {name}"), 1, &folder, "coverage", 0);
    }
}

/// Every agent calls too, and the rules read 100 attributes and as many patterns of callers.
fn tangled() -> Value {
    let mut policy = Mesh::LARGE.policy();
    for (n, agent) in policy["agents"].as_object_mut().unwrap().values_mut().enumerate() {
        agent["trustLevel"] = json!(["Trusted", "Verified"][n % 2]);
        agent["mayRequest"] = (0..4).map(|nth| format!("intent-{}", (n * 3 + nth * 11) % 200)).collect();
        agent["maxTokensPerRequest"] = json!(4000 + n);
    }
    for (n, rule) in policy["rules"].as_array_mut().unwrap().iter_mut().enumerate() {
        let caller = [format!("agent/a{}*", n / 3), format!("*{}", n / 3), format!("*{}*", n / 3)];
        rule["when"] =
            json!({"caller": caller[n % 3], format!("attributes.n{}", n % 50): {"above": n, "present": true}});
        rule["unless"] = json!({format!("attributes.t{}", n * 7 % 50): [format!("ok-{n}"), format!("*-{n}-*")]});
        rule["then"] = json!(["block", "require_approval"][n % 2]);
    }
    policy
}
