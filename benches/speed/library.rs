//! One decision, in process.

use std::hint::black_box;

use gatelab::files::{PolicyFile, Source};

use crate::workload::Mesh;
use crate::{median, timed};

pub fn decide() {
    for (size, mesh) in [("50 agents", Mesh::USUAL), ("1,000 agents and 200 rules", Mesh::LARGE)] {
        let policy = PolicyFile::parse(Source::new("policy.json", mesh.policy().to_string())).unwrap().policy;
        let read =
            |(request, _): (serde_json::Value, _)| Source::new("request.json", request.to_string()).request().unwrap();
        let requests: Vec<_> = mesh.traffic().take(10_000).map(read).collect();
        let each = |work: &dyn Fn(&gatelab::engine::Request)| timed(|| requests.iter().for_each(work)) / 10_000;
        median(&format!("judge one request, {size}"), 9, |_| {
            each(&|request| _ = black_box(policy.judge(request.facts(), None)))
        });
        median(&format!("decide one request with its reason, {size}"), 9, |_| {
            each(&|request| _ = black_box(policy.decide(request)))
        });
    }
}
