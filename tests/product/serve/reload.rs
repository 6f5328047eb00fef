//! A policy that changes under a running server.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::Value;

use super::{STRANGER, serving};
use crate::support::{POLICY, eventually};

#[test]
fn a_bad_policy_leaves_the_last_good_one_in_force() {
    let (folder, server) = serving(POLICY, "");
    let good = server.status()["fingerprint"].clone();
    let keeps_the_good_one = |cause: &str| {
        let error = || server.status()["reloadError"].to_string();
        eventually(|| format!("`{cause}` in {}", error()), || error().contains(cause));
        assert_eq!(server.status()["fingerprint"], good);
        assert_eq!(server.decide(STRANGER)["status"], "blocked");
        server.says(cause);
    };
    for (bad, cause) in [
        ("", "empty"),
        (&*POLICY.replace("[Trusted]", "[Trustd]"), "policy.yaml:4:24"),
        (&*POLICY.replace("  policyMode: Enforce\n", ""), "no mode"),
        ("trustAdmission: {mode: Enforce}", "checks nothing"),
    ] {
        folder.write("policy.yaml", bad);
        keeps_the_good_one(cause);
    }
    std::fs::remove_file(folder.path("policy.yaml")).unwrap();
    keeps_the_good_one("cannot be read");

    folder.replace("policy.yaml", POLICY.replace("Enforce", "DryRun"));
    eventually(|| server.err(), || server.decide(STRANGER)["status"] == "would_block");
    assert_eq!(server.status()["reloadError"], Value::Null);
}

#[test]
fn under_load_and_100_rewrites_each_request_gets_one_policy_and_one_line() {
    const CLIENTS: usize = 4;
    const MOST_EACH: usize = 50_000;
    // Each version gives a code of its own, which must go with its fingerprint.
    let version = |n: usize| format!("{POLICY}rules: [{{id: v{n}, when: {{intent: review}}, then: block}}]\n");
    let (folder, server) = serving(&version(0), "--log day.jsonl");
    let done = AtomicBool::new(false);
    let client = |client: usize| {
        let mut connection = server.connect();
        let ids = (0..MOST_EACH).take_while(|_| !done.load(Ordering::Relaxed)).map(|n| format!("{client}-{n}"));
        let decide = |id| {
            thread::sleep(std::time::Duration::from_millis(1));
            let request = format!(r#"{{"id": "{id}", "trust": "Trusted", "intent": "review"}}"#);
            connection.call("POST /v1/decide", &[], request).is(200).json.to_string()
        };
        ids.map(decide).collect::<Vec<_>>()
    };
    let mut answered: Vec<String> = thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|n| scope.spawn(move || client(n))).collect();
        for n in 1..=100 {
            if n % 3 == 0 {
                folder.replace("policy.yaml", version(n))
            } else {
                folder.write("policy.yaml", version(n))
            }
            // The others come too fast to count, and are there to be caught half-written.
            if n % 5 == 0 {
                let last = format!("\"v{n}\"");
                eventually(|| format!("{last} in the log"), || folder.read("day.jsonl").contains(&last));
            }
        }
        done.store(true, Ordering::Relaxed);
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });

    let records: Vec<Value> = folder.read("day.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let mut logged: Vec<String> = records.iter().map(|record| record["decision"].to_string()).collect();
    answered.sort();
    logged.sort();
    assert!(answered == logged, "{} answers, {} lines", answered.len(), logged.len());
    let seen: HashSet<_> = records.iter().map(|record| (&record["decision"]["code"], &record["fingerprint"])).collect();
    for (code, fingerprint) in seen {
        let n = code.as_str().unwrap().strip_prefix('v').unwrap().parse().unwrap();
        assert_eq!(*fingerprint, gatelab::files::Source::new("policy.yaml", version(n)).fingerprint());
    }
}
