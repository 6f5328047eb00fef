#[path = "../../tests/product/serve/client.rs"]
mod client;

use std::thread;
use std::time::Duration;

use client::Server;

use crate::support::eventually;
use crate::workload::Mesh;
use crate::{median, peak_memory, timed};

const CLIENTS: usize = 32;
const REQUESTS: usize = 100_000;

pub fn run() {
    for (mesh, arguments, how) in [
        (Mesh::USUAL, "", "no log"),
        (Mesh::USUAL, "--log day.jsonl", "logged"),
        (Mesh::LARGE, "--log day.jsonl", "logged, 1,000 agents"),
    ] {
        let folder = mesh.workspace(1, "json");
        let server = Server::start(&folder, arguments);
        let traffic: Vec<_> =
            mesh.traffic().take(REQUESTS).map(|(request, code)| (request.to_string(), code)).collect();

        let mut connection = server.connect();
        median(&format!("one round trip, {how}"), 2001, |n| timed(|| ask(&mut connection, &traffic[n..=n])));
        median(&format!("100,000 requests on {CLIENTS} connections, {how}"), 3, |_| load(&server, &traffic));
        peak_memory("peak memory", server.process.id());
        median("from a save to the new policy in force", 5, |n| {
            let old = server.status()["fingerprint"].clone();
            folder.replace("policy.json", format!("// {n}\n{}", mesh.policy()));
            timed(|| eventually(|| server.err(), || server.status()["fingerprint"] != old))
        });
    }
}

fn load(server: &Server, traffic: &[(String, &str)]) -> Duration {
    timed(|| {
        thread::scope(|scope| {
            for share in traffic.chunks(REQUESTS / CLIENTS) {
                scope.spawn(|| ask(&mut server.connect(), share));
            }
        });
    })
}

fn ask(connection: &mut client::Connection, traffic: &[(String, &str)]) {
    for (request, code) in traffic {
        assert_eq!(connection.call("POST /v1/decide", &[], request).json["code"], *code);
    }
}
