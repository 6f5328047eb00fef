//! The keys that write a user's file, from the key to the screen that says it is on disk.

use crate::support::Terminal;
use crate::workbench::{at_rest, open};
use crate::workload::{Mesh, all_different_log};
use crate::{median, timed};

pub fn run() {
    accepts();
    verdicts();
}

/// Long enough for the file to be read again, as it is between the keys of someone who reads each row.
fn after_a_look(screen: &mut Terminal, key: &str, sign: &str) -> std::time::Duration {
    std::thread::sleep(std::time::Duration::from_millis(300));
    at_rest(|| _ = screen.press(key).sees(&[sign]))
}

fn accepts() {
    for format in ["json", "yaml"] {
        let folder = Mesh::USUAL.workspace(10_000, format);
        folder.write("policy.json", folder.read("policy.json").replace("Trusted", "Verified"));
        let mut screen = open(&folder, "");
        screen.sees(&[" fail"]);
        median(&format!("accept a row, of 10,000 in one {format} file"), 7, |_| {
            after_a_look(screen.press("n").loses("Now expects"), "a", "Now expects")
        });
        median("  take it back", 7, |_| after_a_look(screen.press("j").loses("Undone"), "u", "Undone"));
    }
}

fn verdicts() {
    let folder = Mesh::USUAL.workspace(0, "json");
    folder.write("different.jsonl", all_different_log(5000));
    let mut screen = open(&folder, "");
    screen.sees(&["5,000 unchecked"]).press("3").sees(&["Enforcing would refuse"]);
    median("a verdict on 5,000 groups at once", 1, |_| after_a_look(&mut screen, "a", "5,000 groups judged right"));
    screen.press("l");
    median("  another on one of them", 7, |_| after_a_look(screen.press("j").loses("no longer"), "x", "no longer"));
    median("  straight after another", 15, |_| {
        screen.press("j").loses("no longer");
        timed(|| _ = screen.press("x").sees(&["no longer"]))
    });
    median("  take it back", 7, |_| after_a_look(screen.press("j").loses("Taken back"), "u", "Taken back"));
}
