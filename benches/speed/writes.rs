//! The keys that wait for the disk: to their first frame, and to the screen that says they are done.

use std::time::{Duration, Instant};

use crate::support::Terminal;
use crate::workbench::open;
use crate::workload::{Mesh, all_different_log};
use crate::{median, timed};

pub fn run() {
    saves();
    accepts();
    verdicts();
    workspaces();
}

/// Times a key on the screen that `ready` leaves, which has no `sign` yet.
fn time_key(
    what: &str,
    runs: usize,
    screen: &mut Terminal,
    [key, sign]: [&str; 2],
    ready: impl Fn(&mut Terminal, usize),
) {
    let mut done = Vec::new();
    median(what, runs, |run| {
        ready(screen, run);
        // Long enough for the file to be read again, as it is between the keys of someone who reads each row.
        std::thread::sleep(Duration::from_millis(300));
        let (before, start) = (screen.loses(sign).screen().contents_formatted(), Instant::now());
        screen.press(key).until("a frame", |now| now.contents_formatted() != before);
        let frame = start.elapsed();
        screen.sees(&[sign]);
        done.push(start.elapsed());
        frame
    });
    median("  done", runs, |run| done[run]);
}

fn saves() {
    for (size, mesh) in [("usual", Mesh::USUAL), ("large", Mesh::LARGE)] {
        let folder = mesh.workspace(10_000, "json");
        let mut screen = open(&folder, "");
        screen.sees(&["10,000 pass"]).press("2/allowedTrust\r").sees(&["‹≥ Trusted›"]);
        time_key(&format!("save the {size} policy"), 7, &mut screen, ["\r", "Saved policy"], |screen, run| {
            screen.press(["l\x13", "h\x13"][run % 2]).sees(&["Save policy"]);
        });
    }
}

fn accepts() {
    for format in ["json", "yaml"] {
        let folder = Mesh::USUAL.workspace(10_000, format);
        folder.write("policy.json", folder.read("policy.json").replace("Trusted", "Verified"));
        let mut screen = open(&folder, "");
        let what = format!("accept a row, of 10,000 in one {format} file");
        time_key(&what, 7, screen.sees(&[" fail"]), ["a", "Now expects"], |screen, _| _ = screen.press("n"));
        time_key("take it back", 7, &mut screen, ["u", "Undone"], |screen, _| _ = screen.press("j"));
    }
}

fn verdicts() {
    let folder = Mesh::USUAL.workspace(0, "json");
    folder.write("different.jsonl", all_different_log(5000));
    let mut screen = open(&folder, "");
    screen.sees(&["5,000 unchecked"]).press("3").sees(&["Enforcing would refuse"]);
    time_key("a verdict on 5,000 groups at once", 1, &mut screen, ["a", "5,000 groups judged right"], |_, _| {});
    time_key("another on one of them", 7, screen.press("l"), ["x", "no longer"], |screen, _| _ = screen.press("j"));
    median("  done, straight after another", 15, |_| {
        screen.press("j").loses("no longer");
        timed(|| _ = screen.press("x").sees(&["no longer"]))
    });
    time_key("take it back", 7, &mut screen, ["u", "Taken back"], |screen, _| _ = screen.press("j"));
}

fn workspaces() {
    let folder = Mesh::USUAL.workspace(0, "json");
    (0..5000).for_each(|n| folder.write(&format!("{}/{n}.yaml", n % 50), "- {name: a, request: {id: a}}"));
    let mut screen = open(&folder, "");
    screen.sees(&["5,000 unchecked"]);
    time_key("list the workspaces, among 5,000 files", 7, &mut screen, ["w", "Workspaces"], |screen, _| {
        screen.press("\x1b");
    });
}
