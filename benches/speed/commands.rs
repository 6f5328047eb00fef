use std::process::Stdio;

use crate::support::Folder;
use crate::workload::Mesh;
use crate::{median, timed};

pub fn run(what: &str, runs: usize, folder: &Folder, arguments: &str, exit: i32) {
    median(what, runs, |_| {
        timed(|| assert_eq!(folder.command(arguments).stdout(Stdio::null()).status().unwrap().code(), Some(exit)))
    });
}

pub fn check_and_eval() {
    let folder = Mesh::USUAL.workspace(10_000, "json");
    run("check 10,000 scenarios, JSON", 9, &folder, "check", 0);
    run("check 10,000 scenarios, YAML", 9, &Mesh::USUAL.workspace(10_000, "yaml"), "check", 0);
    run(
        "check 100,000 scenarios, JSON, 1,000 agents and 200 rules",
        3,
        &Mesh::LARGE.workspace(100_000, "json"),
        "check",
        0,
    );

    let many = Mesh::USUAL.workspace(2, "yaml");
    (0..5000).for_each(|n| many.write(&format!("{}/{n}.yaml", n % 50), many.read("suite.yaml")));
    run("check 5,000 small files", 5, &many, "check", 0);

    let allowed = Mesh::USUAL.traffic().find(|(_, code)| code.ends_with("admission_allowed")).unwrap().0;
    folder.write("request.json", allowed.to_string());
    run("eval one request, from a cold start", 101, &folder, "eval request.json", 0);
    Mesh::USUAL.write_log(&folder, "traffic.jsonl", 100_000);
    run("eval a log of 100,000 lines", 5, &folder, "eval traffic.jsonl", 1);
}
