use crate::support::{Folder, POLICY, SUITE};

#[test]
fn a_whole_quiz_ends_with_the_score_and_the_missed_slides() {
    let folder = Folder::with(POLICY, SUITE);
    let mut screen = folder.open("present . --quiz");
    screen.sees(&["planner, who is Trusted, asks for “review”"]).sees(&["trust", "Trusted or higher"]);
    screen.press(" \r").sees(&["Regular", "The room was right"]).press("\x1b[6~").sees(&["Question 2"]);
    screen.press("2").sees(&["At which stage?"]);
    assert!(!screen.written().contains("Stranger") && !screen.written().contains("outside"));
    screen
        .press("\x1b[B\x1b[B\r")
        .sees(&["Stranger", "The room said blocked at intent"])
        .sees(&["Strangers wait outside"]);
    assert_eq!(
        screen.press(" ").sees(&["Score: 1 of 2"]).sees(&["2 Stranger", "blocked at trust"]).press("q").ends(),
        0
    );
}

#[test]
fn a_clicker_moves_the_request_from_gate_to_gate_and_back() {
    let folder = Folder::empty();
    let mut screen = folder.open("present");
    screen.sees(&["1 / "]).press("\x1b[6~\x1b[6~").sees(&["Is the caller one of the peers we know?"]);
    screen.press("\x1b[C").sees(&["Is the caller trusted enough?"]).press("\x1b[5~").sees(&["one of the peers"]);
}

#[test]
fn a_handout_has_its_answers_at_the_end_and_keeps_text_as_text() {
    let folder = Folder::with(POLICY, SUITE.replace("Regular", "'<b>Regular'"));
    folder.run("present . --handout out.md").exits(0);
    insta::assert_snapshot!(folder.read("out.md"));
    folder.run("present . --handout out.HTML").exits(2).says("a handout is Markdown");
    folder.run("present --quiz --handout course.md").exits(0);
    let course = folder.read("course.md");
    let (questions, answers) = course.split_once("## Answers").unwrap();
    assert!(!questions.contains("No one vouches") && answers.contains("No one vouches"));
}

#[test]
fn presenting_a_file_leaves_out_the_what_ifs_beside_it() {
    let folder = Folder::empty();
    folder.write("policy.yaml", "trustAdmission: {}");
    folder.write("lesson.yaml", "- {name: Taught, request: {caller: a}}");
    folder.write("what-if.yaml", "- {name: Scratch, request: {caller: b}}");
    folder.open("present lesson.yaml").sees(&["1 / 2"]);
    folder.open("present .").sees(&["1 / 4"]);
}
