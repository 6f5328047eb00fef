//! From a key or a save to the screen that shows it, in a pseudo-terminal.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, Terminal};
use crate::workload::{Mesh, all_different_log};
use crate::{median, peak_memory, timed};

const NO_GROUP: &str = "group:000000000000";

pub fn open(folder: &Folder, arguments: &str) -> Terminal {
    Terminal::open(folder.command(arguments), (160, 50))
}

/// From the start of the process to a screen with this text. Ending the process is not timed.
fn start_to(folder: &Folder, text: &str) -> Duration {
    let mut screen = None;
    timed(|| _ = screen.insert(open(folder, "")).sees(&[text]))
}

/// Leaves the workbench a moment to go idle, then times `act`.
fn at_rest(act: impl FnOnce()) -> Duration {
    std::thread::sleep(Duration::from_millis(150));
    timed(act)
}

/// The edit switches the mode, so that it shows, and puts each `more` before the first of its `key`.
fn save_to_screen(what: &str, additions: &[(&str, &str)], folder: &Folder, screen: &mut Terminal) {
    let add = |text: String, &(more, key): &(&str, &str)| text.replacen(key, &[more, key].concat(), 1);
    let edited = additions.iter().fold(folder.read("policy.json").replace("Enforce", "DryRun"), add);
    time_saves(what, &edited, "WOULD BLOCK", folder, screen);
}

/// Saves an edit that puts a `sign` on the screen, and takes it back, in turn.
fn time_saves(what: &str, edited: &str, sign: &str, folder: &Folder, screen: &mut Terminal) {
    let policy = folder.read("policy.json");
    median(what, 6, |run| {
        at_rest(|| match run % 2 {
            0 => {
                folder.write("policy.json", edited);
                screen.sees(&[sign]);
            }
            _ => {
                folder.write("policy.json", &policy);
                screen.loses(sign);
            }
        })
    });
}

pub fn grid() {
    let folder = Mesh::USUAL.workspace(10_000, "json");
    median("start to rows, 10,000 scenarios", 5, |_| start_to(&folder, "10,000 pass"));
    let mut screen = open(&folder, "");
    save_to_screen("policy saved to screen, 10,000 scenarios", &[], &folder, screen.sees(&["10,000 pass"]));
    median("key to frame", 21, |run| at_rest(|| _ = screen.press("j").sees(&[&format!("╭ case {} ", run + 1)])));
}

/// Prints the slowest of some keys, each timed to the first frame that differs.
fn slowest_key(view: &str, screen: &mut Terminal, keys: &[&str]) {
    let mut time = |key: &str| {
        // Work that the last key set off has a moment to land, so that its frame is not taken for this key's.
        screen.loses("working…");
        std::thread::sleep(Duration::from_millis(150));
        let before = screen.screen().contents_formatted();
        timed(|| {
            _ = screen.press(key).until(&format!("an answer to {key:?}"), |now| now.contents_formatted() != before)
        })
    };
    let (time, key) = keys.iter().map(|key| (time(key), key)).max().unwrap();
    median(&format!("  slowest key in {view}, {key:?}"), 1, |_| time);
}

/// Each key follows the last one's frame at once, while the rows are being grouped again.
fn burst_of_verdicts(screen: &mut Terminal, given: usize) {
    let time = |run| timed(|| _ = screen.press("a").sees(&[&format!(" {} of ", given + run + 1), "groups judged"]));
    median("  a verdict, straight after another", 15, time);
}

fn every_view(screen: &mut Terminal) {
    slowest_key("the grid", screen, &["j", "G", "k", "g", "n", "\r", "\r", "?", "?", ":", "\x1b"]);
    slowest_key("a what-if", screen, &["i", "a", "\t", "\x1b[B", "\x1b"]);
    slowest_key("Tune", screen, &["2", "j", "k", "G", "l", "/", "a", "\x1b"]);
    slowest_key("Review", screen, &["3", "n", "G", "g"]);
    slowest_key("Review, unfolding", screen.press("h"), &["l", "j", "j"]);
    median("  a verdict, to its mark", 1, |_| at_rest(|| _ = screen.press("a").sees(&["✓"])));
    screen.sees(&["1 of ", "groups judged"]);
    burst_of_verdicts(screen, 1);
    slowest_key("the map", screen, &["4", "j", "l", "x", "c", "a", "\r", "l"]);
    slowest_key("Findings", screen, &["5", "j", "G"]);
    slowest_key("slides", screen, &["p", "\x1b", "1"]);
}

fn time_to_filter(query: &str, screen: &mut Terminal) {
    median(&format!("  filter by {query}"), 3, |_| {
        let typed = format!("/\x1b[200~{query}\x1b[201~");
        // The prompt has a space after its slash, and the rows' heading none.
        let shown = format!("/{query}");
        let time = at_rest(|| _ = screen.press(&typed).sees(&[&shown]));
        screen.press("\x15\r").loses("of 1,000,000");
        time
    });
}

fn time_to_group(folder: &Folder) {
    median("  group for review", 5, |_| {
        let mut fresh = open(folder, "");
        fresh.sees(&["1,000,000 unchecked"]);
        at_rest(|| _ = fresh.press("3").sees(&["Enforcing would refuse"]))
    });
}

/// With Review open: from the frame that counts an edit's changes to the one that groups them.
fn time_to_regroup(what: &str, edited: &str, folder: &Folder, screen: &mut Terminal) {
    let policy = folder.read("policy.json");
    median(&format!("  regroup after {what}"), 5, |_| {
        at_rest(|| folder.write("policy.json", edited));
        screen.sees(&["newly"]);
        let time = timed(|| _ = screen.sees(&[", was "]));
        folder.write("policy.json", &policy);
        screen.loses(", was ");
        time
    });
}

pub fn large_log() {
    for (size, mesh) in [("", Mesh::USUAL), (", 1,000 agents and 200 rules", Mesh::LARGE)] {
        let folder = mesh.workspace(0, "json");
        mesh.write_log(&folder, "traffic.jsonl", 1_000_000);
        median(&format!("first rows of 1,000,000{size}"), 3, |_| start_to(&folder, "ALLOWED"));
        median("  all rows", 3, |_| start_to(&folder, "1,000,000 unchecked"));
        let mut screen = open(&folder, "");
        peak_memory("  memory", screen.sees(&["1,000,000 unchecked"]).pid());
        let edits = [
            (r#""maxWallClockSecondsPerRequest": 9,"#, r#""capabilities""#),
            (r#""assume": {"risk": "low"},"#, r#""agents""#),
            (r#""agent/new": {"trustLevel": "Trusted"},"#, r#""agent/a0": {"#),
            (r#""scratch","#, r#""preview""#),
            (r#""reason": "Too large.","#, r#""then""#),
        ];
        for (edit, additions) in [
            ("a mode", &edits[..0]),
            ("a profile", &edits[..1]),
            ("an assumption", &edits[1..2]),
            ("a new agent", &edits[2..3]),
            ("those, an environment and a rule at once", &edits),
            ("a list", &[(r#""intent-new","#, r#""intent-0""#)]),
        ] {
            save_to_screen(&format!("  saved to screen: {edit}"), additions, &folder, &mut screen);
        }
        let policy = folder.read("policy.json");
        let wide = [("the trust floor", "Trusted", "Verified"), ("every agent's limit", ": 4000", ": 100")]
            .map(|(edit, old, new)| (edit, policy.replace(old, new)));
        for (edit, edited) in &wide {
            time_saves(&format!("  saved to screen: {edit}"), edited, "newly refused", &folder, &mut screen);
        }
        for query in ["caller:stranger", "limit", NO_GROUP] {
            time_to_filter(query, &mut screen);
        }
        for sort in ["problems first", "decision", "stage", "name"] {
            median(&format!("  sort by {sort}"), 1, |_| at_rest(|| _ = screen.press("s").sees(&["Reason", sort])));
        }
        screen.press("s").loses("by name");
        time_to_group(&folder);
        screen.press("3").sees(&["Enforcing would refuse"]);
        peak_memory("  memory after all that", screen.pid());
        time_to_regroup("a mode", &policy.replace("Enforce", "DryRun"), &folder, &mut screen);
        wide.iter().for_each(|(edit, edited)| time_to_regroup(edit, edited, &folder, &mut screen));
        every_view(screen.press("1").sees(&["Scenario", "Decision"]));
    }
}

/// Edits that put every row to a whole gate, to the rules, or to all of the pipeline.
pub fn sweeping_edits() {
    fn gate(policy: &mut Value) {
        policy["trustAdmission"]["when"] = json!({"risk": "low"});
    }
    fn rules(policy: &mut Value) {
        let rules = policy["rules"].as_array_mut().unwrap();
        rules.iter_mut().for_each(|rule| rule["when"]["tokens"]["above"] = json!(2000));
        rules.push(json!({"id": "new", "when": {"tokens": {"above": 3900}}, "then": "block"}));
    }
    fn all(policy: &mut Value) {
        policy["environmentAdmission"]["when"] = json!({"risk": "low"});
        gate(policy);
        rules(policy);
    }
    for (size, mesh) in [("", Mesh::USUAL), (", 1,000 agents and 200 rules", Mesh::LARGE)] {
        let folder = mesh.workspace(0, "json");
        mesh.write_log(&folder, "traffic.jsonl", 1_000_000);
        let mut screen = open(&folder, "");
        screen.sees(&["1,000,000 unchecked"]);
        for (what, edit) in
            [("a gate's `when`", gate as fn(&mut Value)), ("every rule", rules), ("both gates and every rule", all)]
        {
            let mut policy = mesh.policy();
            edit(&mut policy);
            time_saves(
                &format!("saved to screen: {what}{size}"),
                &format!("{policy:#}"),
                "newly",
                &folder,
                &mut screen,
            );
        }
    }
}

pub fn all_different() {
    let folder = Mesh::USUAL.workspace(0, "json");
    folder.write("different.jsonl", all_different_log(1_000_000));
    median("all rows of 1,000,000 in which every name differs", 3, |_| start_to(&folder, "1,000,000 unchecked"));
    let mut screen = open(&folder, "");
    peak_memory("  memory", screen.sees(&["1,000,000 unchecked"]).pid());
    time_to_group(&folder);
    peak_memory("  memory", screen.press("3").sees(&["Enforcing would refuse"]).pid());
    slowest_key("Review", &mut screen, &["l", "j", "G", "k", "g", "n", "h"]);
    burst_of_verdicts(screen.press("lj"), 0);
}

/// A first dry run: each request fails on its target or on a rule, and three in ten on more.
pub fn all_refused() {
    let folder = Mesh::LARGE.workspace(0, "json");
    Mesh::LARGE.write_log(&folder, "traffic.jsonl", 1_000_000);
    for key in ["capabilities", "maxTokensPerRequest", "rules"] {
        let mut policy = Mesh::LARGE.policy();
        if key == "rules" {
            let rules = policy["rules"].as_array_mut().unwrap();
            rules.iter_mut().for_each(|rule| rule["when"]["tokens"]["above"] = json!(0));
        } else {
            let value = if key == "capabilities" { json!([]) } else { json!(1) };
            policy["agents"].as_object_mut().unwrap().values_mut().for_each(|agent| agent[key] = value.clone());
        }
        folder.write("policy.json", policy.to_string());
        time_a_refused_log(key, if key == "rules" { "changed" } else { "newly admitted" }, &folder);
    }
}

/// A dry run puts the `sign` on the screen.
fn time_a_refused_log(by: &str, sign: &str, folder: &Folder) {
    median(&format!("all rows of 1,000,000 refused by {by}"), 1, |_| start_to(folder, "1,000,000 unchecked"));
    time_to_group(folder);
    let (mut screen, dry_run) = (open(folder, ""), folder.read("policy.json").replace("Enforce", "DryRun"));
    time_saves("  saved to screen: a mode", &dry_run, sign, folder, screen.sees(&["1,000,000 unchecked"]));
    time_to_filter("unverified", &mut screen);
    time_to_filter(NO_GROUP, &mut screen);
    screen.press("3").sees(&["Enforcing would refuse"]);
    slowest_key("Review", &mut screen, &["l", "\x1b[6~", "\x1b[6~", "G", "g", "h"]);
}

/// With no intent and no tokens, each request fires every rule. Then each also has a caller of its own, which a rule tests.
pub fn facts_left_out() {
    let (folder, mut policy) = (Mesh::LARGE.workspace(0, "json"), Mesh::LARGE.policy());
    let write_log = |caller: fn(usize) -> Option<String>| {
        let line = |(n, (mut request, _)): (usize, (Value, _))| {
            request.as_object_mut().unwrap().retain(|fact, _| !["intent", "tokens"].contains(&&**fact));
            caller(n).into_iter().for_each(|caller| request["caller"] = caller.into());
            format!("{request}\n")
        };
        folder.write("traffic.jsonl", String::from_iter(Mesh::LARGE.traffic().take(1_000_000).enumerate().map(line)));
    };
    write_log(|_| None);
    time_a_refused_log("200 rules each", "changed", &folder);

    policy["rules"][0]["when"]["caller"] = json!("caller-*");
    folder.write("policy.json", policy.to_string());
    write_log(|n| Some(format!("caller-{n}")));
    median("the same from 1,000,000 callers", 1, |_| start_to(&folder, "1,000,000 unchecked"));
    time_to_group(&folder);
}

pub fn tune() {
    for (size, mesh, policy) in [
        ("", Mesh::USUAL, "policy.json"),
        (", 1,000 agents and 200 rules", Mesh::LARGE, "policy.json"),
        (", the same read as YAML", Mesh::LARGE, "policy.yaml"),
    ] {
        let folder = mesh.workspace(10_000, "json");
        std::fs::rename(folder.path("policy.json"), folder.path(policy)).unwrap();
        let mut screen = open(&folder, "");
        screen.sees(&["10,000 pass"]);
        median(&format!("open Tune, 10,000 scenarios{size}"), 1, |_| {
            at_rest(|| _ = screen.press("2").sees(&["trustAdmission"]))
        });
        screen.press("/allowedTrust\r").sees(&["‹≥ Trusted›"]);
        median("  edit to frame", 20, |run| {
            at_rest(|| {
                _ = if run % 2 == 0 {
                    screen.press("l").sees(&["newly refused"])
                } else {
                    screen.press("h").sees(&["10,000 pass"])
                }
            })
        });
        screen.press("l").sees(&["newly refused"]);
        median("  Ctrl-S to the diff", 3, |_| {
            let time = at_rest(|| _ = screen.press("\x13").sees(&["Save policy"]));
            screen.press("\x1b").loses("Save policy");
            time
        });
        median("  open the map", 1, |_| at_rest(|| _ = screen.press("4").sees(&["two facts varied"])));
        median("  open a slide", 1, |_| at_rest(|| _ = screen.press("p").sees(&["/ 10001"])));
    }
}
