//! Times the release binary through the interfaces that people use, on synthetic workloads.
//!
//! `cargo bench` runs every group, and `cargo bench -- NAME` those whose name holds `NAME`.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod growth;
mod library;
mod proofs;
mod serve;
mod workbench;
mod workload;
mod writes;

use std::time::{Duration, Instant};

const GROUPS: &[(&str, fn())] = &[
    ("library", library::decide),
    ("commands", commands::check_and_eval),
    ("proofs", proofs::run),
    ("growth", growth::run),
    ("serve", serve::run),
    ("report", commands::report),
    ("tune", workbench::tune),
    ("writes", writes::run),
    ("grid", workbench::grid),
    ("large log", workbench::large_log),
    ("sweeping edits", workbench::sweeping_edits),
    ("all different", workbench::all_different),
    ("all refused", workbench::all_refused),
    ("facts left out", workbench::facts_left_out),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in
        GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| name.contains(word)))
    {
        println!("\n{name}");
        run();
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Prints the median of what `measure` gives, which is told the number of the run.
fn median(what: &str, runs: usize, measure: impl FnMut(usize) -> Duration) {
    let mut times: Vec<_> = (0..runs).map(measure).collect();
    times.sort();
    println!("  {what:<66}{:>10.1?}", times[runs / 2]);
}

/// Prints the most memory that a running process has used, where the system says.
fn peak_memory(what: &str, pid: u32) {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    if let Some(kib) =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok())
    {
        println!("  {what:<66}{:>6} MiB", kib >> 10);
    }
}
