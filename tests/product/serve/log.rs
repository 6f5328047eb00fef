//! The decision log, and stopping.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::access::token;
use super::{DECIDE, DRY_RUN, INTENT, REGULAR, Server, serving};
use crate::support::{Folder, POLICY, SUITE, eventually};

fn records(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| line.parse().unwrap()).collect()
}

fn ids(folder: &Folder, name: &str) -> Vec<Value> {
    records(folder, name).iter().map(|record| record["request"]["id"].clone()).collect()
}

fn decide(server: &Server, id: &str) {
    server.decide(&json!({"id": id}).to_string());
}

fn mode(folder: &Folder, name: &str) -> u32 {
    fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_record_holds_the_request_as_it_came_and_no_secret() {
    let (folder, server) = serving(POLICY, "--log day.jsonl --assume risk=low");
    let approval = json!({"status": "active", "id": "a1"});
    let envelope =
        json!({"request_id": "r1", "trace_id": "t1", "payload": "s3cret!!", "timestamp": "2001-01-01T00:00:00Z"});
    let before = jiff::Timestamp::now();
    let decision = server.decide(&json!({"envelope": envelope, "approval": approval}).to_string());
    server.post(DRY_RUN, &[], REGULAR).is(200);
    server.post(DECIDE, &[], "{").is(400);

    let records = records(&folder, "day.jsonl");
    let time = &records[0]["request"]["time"];
    assert!(time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap() >= before);
    let request = json!({"id": "r1", "traceId": "t1", "time": time, "tokens": 2, "approval": approval});
    assert_eq!(
        records,
        [json!({"request": request, "decision": decision, "fingerprint": server.status()["fingerprint"]})]
    );
    assert_eq!(mode(&folder, "day.jsonl"), 0o600);
}

#[test]
fn a_replay_of_peers_gives_the_same_decisions_and_feels_an_edit() {
    let (planner, line) = token();
    let policy = |level| format!("{POLICY}assume: {{trust: Verified}}\nagents: {{planner: {{{level} {line}}}}}");
    let (folder, server) = serving(&policy("trustLevel: ProvisionallyTrusted,"), "--log day.jsonl");
    for headers in [&[&*planner][..], &[]] {
        server.post(INTENT, headers, r#"{"sender": "planner", "intent": "review", "payload": "s3cret"}"#).is(403);
    }
    let log = folder.read("day.jsonl");
    assert!(!log.contains("s3cret") && !log.contains(planner.rsplit(' ').next().unwrap()));
    let recorded: Vec<_> = records(&folder, "day.jsonl").iter().map(|record| record["decision"].clone()).collect();
    assert_eq!(folder.run("eval day.jsonl").json_lines(), recorded);
    for level in ["trustLevel: Trusted,", ""] {
        folder.write("policy.yaml", policy(level));
        let replay = folder.run("eval day.jsonl").json_lines();
        assert_eq!([&replay[0]["status"], &replay[1]["status"]], ["allowed", "blocked"]);
    }
}

#[test]
fn a_kill_loses_no_answered_decision_and_a_torn_line_spoils_no_other() {
    let (folder, server) = serving(POLICY, "--log day.jsonl");
    decide(&server, "before");
    drop(server);
    folder.append("day.jsonl", r#"{"request":{"id":"to"#);
    decide(&Server::start(&folder, "--log day.jsonl"), "after");
    let replay = folder.run("eval day.jsonl").json_lines();
    assert_eq!(Value::from_iter(replay.iter().map(|line| line["taskId"].clone())), json!(["before", null, "after"]));
}

#[test]
fn the_log_follows_each_kind_of_rotation() {
    let (folder, server) = serving(POLICY, "--log day.jsonl");
    decide(&server, "a");
    fs::rename(folder.path("day.jsonl"), folder.path("1.jsonl")).unwrap();
    decide(&server, "b");
    fs::hard_link(folder.path("day.jsonl"), folder.path("2.jsonl")).unwrap();
    folder.replace("day.jsonl", "");
    decide(&server, "c");
    fs::copy(folder.path("day.jsonl"), folder.path("3.jsonl")).unwrap();
    folder.write("day.jsonl", "");
    decide(&server, "d");
    for (name, id) in [("1.jsonl", "a"), ("2.jsonl", "b"), ("3.jsonl", "c"), ("day.jsonl", "d")] {
        assert_eq!((ids(&folder, name), mode(&folder, name)), (vec![json!(id)], 0o600));
    }
}

/// A server whose log's folder has gone, and a decision made since.
fn failing() -> (Folder, Server) {
    let folder = Folder::with(POLICY, SUITE);
    folder.write("logs/day.jsonl", "");
    let server = Server::start(&folder, "--log logs/day.jsonl");
    fs::rename(folder.path("logs"), folder.path("gone")).unwrap();
    decide(&server, "held");
    server.get("/healthz").fails(503, "the log cannot be written");
    server.says("the log cannot be written");
    (folder, server)
}

#[test]
fn records_are_held_until_the_log_can_be_written_again() {
    let (folder, server) = failing();
    fs::create_dir(folder.path("logs")).unwrap();
    eventually(|| server.err(), || server.get("/healthz").status == 200);
    assert_eq!(ids(&folder, "logs/day.jsonl"), ["held"]);
}

#[test]
fn every_record_that_is_lost_is_counted() {
    let (_folder, mut server) = failing();
    // Each holds its id twice, so the last of these is past what can be held.
    (0..4).for_each(|_| decide(&server, &"x".repeat((4 << 20) - 10)));
    server.get("/healthz").fails(503, "1 record lost");
    server.signal(Signal::TERM);
    assert_eq!(server.exit(), Some(2));
    server.says("5 records could not be written");
}

#[test]
fn a_signal_lets_the_requests_under_way_end() {
    for signal in [Signal::TERM, Signal::INT] {
        let (folder, mut server) = serving(POLICY, "--log day.jsonl --timeout 600");
        let (_idle, mut slow, body) = (server.connect(), server.connect(), r#"{"id": "late"}"#);
        let head =
            "POST /v1/decide HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue";
        slow.send(format!("{head}\r\nContent-Length: {}\r\n\r\n", body.len())).answer().is(100);
        server.signal(signal);
        server.says("stopping");
        slow.send(body).answer().is(200);
        assert_eq!((server.exit(), ids(&folder, "day.jsonl")), (Some(0), vec![json!("late")]));
    }
}
