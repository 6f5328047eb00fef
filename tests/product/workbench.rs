use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, POLICY, SUITE, Terminal};

fn open_policy() -> String {
    POLICY.replace("[Trusted]", "[Unverified]")
}

#[test]
fn a_save_shows_at_once_and_keeps_the_cursor_and_the_marks() {
    let folder = Folder::with(POLICY, SUITE);
    let mut screen = folder.open("");
    screen
        .sees(&["Stranger", "BLOCKED", "trust", "Unverified; needs Trusted"])
        .press("j")
        .sees(&["Strangers wait outside"]);
    folder.write("policy.yaml", open_policy());
    screen.sees(&["✗ ▲ Stranger", "ALLOWED"]).sees(&["1 newly admitted"]);
    folder.replace("suite.yaml", SUITE.replace("scenarios:", "scenarios:\n  - {name: Newcomer}"));
    screen.sees(&["▲ Newcomer"]).sees(&["Stranger", "suite.yaml:7"]).press("b").loses("▲");
    folder.replace("policy.yaml", POLICY);
    assert_eq!(screen.sees(&["▼ Stranger", "BLOCKED"]).press("q").ends(), 0);
}

#[test]
fn a_broken_save_keeps_the_last_good_rows_and_a_broken_start_waits() {
    let broken = POLICY.replace("[Trusted]", "[Trustd]");
    let folder = Folder::with(&broken, SUITE);
    let mut screen = folder.open("");
    screen.sees(&["policy.yaml:4:24"]).sees(&["Waiting for a fix"]);
    folder.write("policy.yaml", POLICY);
    screen.sees(&["Stranger", "BLOCKED"]);
    folder.write("policy.yaml", broken);
    screen.sees(&["4 │", "[Trustd]"]).sees(&["STALE"]).sees(&["Stranger", "BLOCKED"]);
    fs::remove_file(folder.path("policy.yaml")).unwrap();
    screen.sees(&["no policy.yaml"]).sees(&["STALE"]);
    folder.write("policy.yml", open_policy());
    screen.sees(&["Stranger", "ALLOWED"]).loses("STALE");
}

#[test]
fn files_come_and_go() {
    let folder = Folder::with(POLICY, SUITE);
    let mut screen = folder.open("");
    screen.sees(&["Stranger"]);
    folder.write("new/more.yaml", SUITE.replace("Stranger", "Latecomer"));
    screen.sees(&["Latecomer", "BLOCKED"]);
    fs::remove_dir_all(folder.path("new")).unwrap();
    screen.loses("Latecomer");
}

#[test]
fn a_change_that_sends_no_event_is_found_by_the_poll() {
    let (folder, elsewhere) = (Folder::with(POLICY, SUITE), Folder::empty());
    fs::hard_link(folder.path("policy.yaml"), elsewhere.path("same.yaml")).unwrap();
    let mut screen = folder.open("");
    screen.sees(&["Stranger", "BLOCKED"]);
    elsewhere.write("same.yaml", open_policy());
    screen.sees(&["Stranger", "ALLOWED"]);
}

#[test]
fn a_policy_behind_a_swapped_link_is_followed() {
    let folder = Folder::empty();
    folder.write("suite.yaml", SUITE);
    folder.write("..one/policy.yaml", POLICY);
    folder.write("..two/policy.yaml", open_policy());
    symlink("..one", folder.path("..data"))
        .and_then(|()| symlink("..data/policy.yaml", folder.path("policy.yaml")))
        .unwrap();
    let mut screen = folder.open("");
    screen.sees(&["Stranger", "BLOCKED"]);
    symlink("..two", folder.path("..next"))
        .and_then(|()| fs::rename(folder.path("..next"), folder.path("..data")))
        .unwrap();
    screen.sees(&["Stranger", "ALLOWED"]);
    folder.write("..two/policy.yaml", POLICY);
    screen.sees(&["Stranger", "BLOCKED"]);
}

#[test]
fn a_log_is_followed_through_half_lines_truncation_and_rotation() {
    let folder = Folder::with(POLICY, "[]");
    folder.write("day.jsonl", "{\"id\": \"first\", \"region\": 1}\n{oops}\n");
    let mut screen = folder.open("");
    screen.sees(&["first", "BLOCKED"]).sees(&["line 2", "INVALID"]).sees(&["day.jsonl", "region"]);
    folder.append("day.jsonl", "{\"id\": \"sec");
    screen.sees(&["line 3"]);
    folder.append("day.jsonl", "ond\"}\n");
    screen.sees(&["second", "BLOCKED"]).sees(&["1 invalid  2 unchecked"]);
    folder.write("day.jsonl", "{\"id\": \"short\"}\n");
    screen.sees(&["short"]).loses("second");
    fs::rename(folder.path("day.jsonl"), folder.path("day.jsonl.1")).unwrap();
    folder.write("day.jsonl", "{\"id\": \"rotated and longer\"}\n");
    screen.sees(&["rotated and longer"]).sees(&["1 unchecked"]);
}

#[test]
fn the_editor_opens_at_the_line_and_gets_the_keys() {
    let folder = Folder::with(POLICY, SUITE);
    folder.write(".editor", "echo editing $1; read word; echo \"$1 ${2##*/} $word\" >> .edits");
    let mut command = folder.command("");
    command.env("EDITOR", "sh .editor");
    let mut screen = Terminal::open(command, (80, 24));
    screen.sees(&["Stranger"]).press("je").sees(&["editing +6"]).press("quit\r").loses("editing").sees(&["q quit"]);
    screen.press("E").sees(&["editing +4"]).press("again\r").sees(&["Stranger", "BLOCKED"]);
    assert_eq!(folder.read(".edits"), "+6 suite.yaml quit\n+4 policy.yaml again\n");
}

#[test]
fn the_mouse_the_command_search_and_the_switcher_work() {
    let folder = Folder::with(POLICY.replace("Enforce", "DryRun"), SUITE);
    folder.write("other/policy.yaml", POLICY);
    folder.write("other/suite.yaml", SUITE.replace("Regular", "Elsewhere"));
    let mut screen = folder.open("");
    screen.click("Stranger").sees(&["Strangers wait outside"]).press(":enfo\r").sees(&["Stranger", "BLOCKED"]);
    screen.press("y").sees(&["Copied"]);
    assert!(screen.written().contains("\x1b]52;c;"));
    screen.press("w").click("other").sees(&["Elsewhere"]).sees(&["q quit"]).resize((70, 20));
    screen.sees(&["q quit"]);
    assert_eq!(screen.sees(&["Elsewhere", "ALLOWED"]).press("/\x03").ends(), 0);
}

#[test]
fn in_an_empty_folder_the_examples_open_read_only() {
    let folder = Folder::empty();
    let mut screen = folder.open("");
    screen.sees(&["gatelab init"]).sees(&["ALLOWED"]).press("e").sees(&["examples are read-only"]);
    assert_eq!((screen.press("q").ends(), fs::read_dir(folder.path("")).unwrap().count()), (0, 0));
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let folder = Folder::with(POLICY, SUITE);
        let mut screen = folder.open("");
        kill_process(Pid::from_raw(screen.sees(&["Stranger"]).pid() as i32).unwrap(), signal).unwrap();
        assert_eq!(screen.ends(), 0);
    }
}

#[test]
fn no_color_leaves_only_marks_and_weight() {
    let folder = Folder::with(POLICY, SUITE);
    let mut command = folder.command("");
    command.env("NO_COLOR", "1");
    let mut terminal = Terminal::open(command, (80, 24));
    let screen = terminal.sees(&["Stranger", "BLOCKED"]).screen();
    let cells = || {
        (0..24)
            .flat_map(|row| (0..80).map(move |column| (row, column)))
            .filter_map(|(row, column)| screen.cell(row, column))
    };
    assert!(cells().all(|cell| cell.fgcolor() == vt100::Color::Default) && cells().any(vt100::Cell::inverse));
}

#[test]
fn changes_are_marked_against_a_git_revision() {
    let folder = Folder::with(POLICY, SUITE);
    ["init", "add .", "commit -m first"].into_iter().for_each(|step| folder.git(step));
    folder.write("policy.yaml", open_policy());
    folder.open("--against HEAD").sees(&["▲ Stranger", "ALLOWED"]);
    assert_eq!(folder.open("--against nowhere").sees(&["neither a file nor a git revision"]).ends(), 2);
}

#[test]
fn an_author_goes_from_a_refusal_to_a_saved_and_checked_fix() {
    let folder = Folder::with(
        POLICY,
        SUITE.replace("Unverified", "ProvisionallyTrusted").replace("blocked / TrustLevelTooLow", "allowed"),
    );
    folder.run("check").exits(1);
    let mut screen = folder.open("");
    screen.sees(&["Stranger", "BLOCKED"]).press("n").sees(&["Admitted if trust were Trusted"]);
    screen.press("2h").sees(&["▲ Stranger", "ALLOWED"]).press("u").loses("▲").press("\x12").sees(&["▲ Stranger"]);
    screen.press("q").sees(&["The draft is not saved"]).press("s").sees(&["+", "[Trusted, ProvisionallyTrusted]"]);
    assert_eq!(folder.read("policy.yaml"), POLICY);
    assert_eq!(screen.press("\r").ends(), 0);
    assert_eq!(folder.read("policy.yaml"), POLICY.replace("[Trusted]", "[Trusted, ProvisionallyTrusted]"));
    folder.run("check").exits(0);
}

#[test]
fn accepting_a_row_rewrites_only_its_expectation() {
    let suite =
        |expect| format!("# keep\n{}", SUITE.replace("expect: allowed", &format!("expect: {expect}  # this too")));
    let folder = Folder::with(POLICY, suite("blocked"));
    folder.open("").sees(&["1 fail"]).press("a").sees(&["2 pass"]);
    assert_eq!(folder.read("suite.yaml"), suite("allowed"));
}

#[test]
fn a_log_that_grows_in_small_and_large_steps_keeps_each_line_once() {
    let folder = Folder::with(POLICY, "[]");
    let (mut screen, mut lines) = (folder.open(""), 0);
    for more in [1, 2, 9000, 3, 20_000, 1] {
        folder.append("traffic.jsonl", &"{\"trust\": \"Trusted\", \"intent\": \"review\"}\n".repeat(more));
        lines += more;
        let count = if lines < 1000 { lines.to_string() } else { format!("{},{:03}", lines / 1000, lines % 1000) };
        screen.sees(&[&format!(" {count} unchecked")]);
    }
    screen.press("G").sees(&["line 29007"]);
}

#[test]
fn keys_typed_ahead_act_on_the_rows_that_the_filter_leaves() {
    let folder = Folder::with(POLICY, "[]");
    folder.write("day.jsonl", String::from_iter((0..20_000).map(|n| format!("{{\"intent\": \"i{n}\"}}\n"))));
    let mut screen = folder.open("");
    screen.sees(&["20,000 unchecked"]).press("3lj/intent=i15\rx").sees(&["1 of 1 group judged"]);
    assert!(folder.read("reviewed.yaml").contains("intent: i15"));
}
