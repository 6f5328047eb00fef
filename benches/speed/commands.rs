//! Commands, from start to exit.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Folder;
use crate::workload::{Mesh, all_different_log};
use crate::{median, peak_memory, timed};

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

pub fn report() {
    let folder = Mesh::USUAL.workspace(0, "json");
    Mesh::USUAL.write_log(&folder, "traffic.jsonl", 1_000_000);
    for format in ["text", "json", "markdown", "csv", "html"] {
        run(
            &format!("report on 1,000,000 lines, {format}"),
            3,
            &folder,
            &format!("report traffic.jsonl --format {format}"),
            0,
        );
    }
    let plain = std::fs::read(folder.path("traffic.jsonl")).unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(&plain).unwrap();
    let gzip = gzip.finish().unwrap();
    folder.write("traffic.jsonl.gz", &gzip);
    run("  gzipped", 3, &folder, "report traffic.jsonl.gz", 0);

    let record = |(request, code): (Value, _)| {
        let decision = json!({"status": "allowed", "admitted": true, "code": code, "stage": null, "reason": "every stage passed", "taskId": request["id"]});
        format!(r#"{{"request":{request},"decision":{decision},"fingerprint":"0123456789abcdef"}}"#) + "\n"
    };
    folder.write("records.jsonl", Mesh::USUAL.traffic().take(100_000).map(record).collect::<String>());
    run("report on 100,000 records, as `serve` logs them", 3, &folder, "report records.jsonl", 0);
    let large = Mesh::LARGE.workspace(0, "json");
    Mesh::LARGE.write_log(&large, "traffic.jsonl", 1_000_000);
    run("report on 1,000,000 lines, 1,000 agents and 200 rules", 3, &large, "report traffic.jsonl", 0);
    folder.write("different.jsonl", all_different_log(100_000));
    run("report on 100,000 lines in which every name is different", 3, &folder, "report different.jsonl", 0);
    let envelope =
        json!({"envelope": {"sender": "agent/a1", "payload": "fn main() {\n    say(\"hi\");\n}\n".repeat(4000)}});
    folder.write("envelopes.jsonl", format!("{envelope}\n").repeat(2000));
    run("report on 2,000 envelopes of 128 kB", 3, &folder, "report envelopes.jsonl", 0);

    // The process waits to write the rest of its report, so its memory can still be read.
    folder.write("ten.jsonl.gz", gzip.repeat(10));
    let mut child = folder.command("report ten.jsonl.gz --format json").stdout(Stdio::piped()).spawn().unwrap();
    median("report on 10,000,000 lines, gzipped", 1, |_| {
        timed(|| child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap())
    });
    peak_memory("  memory", child.id());
    child.wait_with_output().unwrap();
}
