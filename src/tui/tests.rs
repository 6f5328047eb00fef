//! Screens, drawn without a terminal or threads.

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Rect;

use super::action::{Action, Scope};
use super::app::{App, Effect, Event, Launch};
use super::frame;
use crate::engine::Word;
use crate::files::workspace::Workspace;
use crate::table::{Loader, Options};

const POLICY: &str = include_str!("../cli/starter/policy.yaml");
const SUITE: &str = include_str!("../cli/starter/scenarios.yaml");

pub struct Bench {
    pub app: App,
    pub folder: tempfile::TempDir,
    pub copied: String,
    /// The notices that were shown before slow work.
    pub waits: Vec<String>,
    loader: Option<(Box<Loader>, u64)>,
    put_off: Vec<Effect>,
}

impl Bench {
    pub fn new(files: &[(&str, &str)], (width, height): (u16, u16)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let launch = Launch {
            paths: vec![folder.path().into()],
            workspaces: vec![Workspace::whole(folder.path().into())],
            options: Options { follow_logs: true, ..Options::default() },
            ..Launch::default()
        };
        let mut bench = Self {
            app: App::new(launch, Rect::new(0, 0, width, height)),
            folder,
            copied: String::new(),
            waits: Vec::new(),
            loader: None,
            put_off: Vec::new(),
        };
        bench.work();
        bench
    }

    pub fn starter(size: (u16, u16)) -> Self {
        Self::new(&[("policy.yaml", POLICY), ("scenarios.yaml", SUITE)], size)
    }

    /// Carries out effects and reloads until nothing is left to do.
    fn work(&mut self) {
        loop {
            if let Some((loader, epoch)) = &mut self.loader
                && loader.refresh()
            {
                self.app.handle(Event::Loaded(*epoch, loader.snapshot()));
                self.app.reloaded_at = None;
                continue;
            }
            let effects = Vec::from_iter(self.put_off.drain(..).chain(self.app.take_effects()));
            if effects.is_empty() {
                return;
            }
            for effect in effects {
                match effect {
                    Effect::Open(loader, epoch) => self.loader = Some((loader, epoch)),
                    Effect::Work(_, job) => self.app.handle(job()),
                    Effect::Load(_) => self.app.handle(Event::CaughtUp(self.app.data.epoch())),
                    Effect::AfterFrame(work) => work(&mut self.app),
                    Effect::Copy(text) => self.copied = text,
                    _ => {}
                }
            }
        }
    }

    pub fn save(&mut self, name: &str, text: &str) -> &mut Self {
        std::fs::write(self.folder.path().join(name), text).unwrap();
        self.work();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// Types keys. Control characters and arrows stand for the keys they look like.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.chars().for_each(|key| self.rush(&key.to_string()).work());
        self
    }

    /// The same, before any job can finish or any file be read again.
    pub fn rush(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let named = [
                ('\r', KeyCode::Enter),
                ('\t', KeyCode::Tab),
                ('\x1b', KeyCode::Esc),
                ('\x7f', KeyCode::Backspace),
                ('←', KeyCode::Left),
                ('→', KeyCode::Right),
                ('↑', KeyCode::Up),
                ('↓', KeyCode::Down),
            ];
            let key = match named.iter().find(|(written, _)| *written == key) {
                Some((_, code)) => KeyEvent::from(*code),
                None if key.is_control() => {
                    KeyEvent::new(KeyCode::Char((key as u8 + b'`').into()), KeyModifiers::CONTROL)
                }
                None => KeyCode::Char(key).into(),
            };
            self.app.handle(Event::Input(Input::Key(key)));
            for effect in self.app.take_effects() {
                let Effect::AfterFrame(work) = effect else {
                    self.put_off.push(effect);
                    continue;
                };
                self.waits.push(self.app.notice.as_ref().unwrap().text.clone());
                work(&mut self.app);
            }
        }
        self
    }

    pub fn screen(&self) -> String {
        let mut terminal = Terminal::new(TestBackend::new(self.app.area.width, self.app.area.height)).unwrap();
        terminal.draw(|screen| frame::draw(&self.app, screen)).unwrap();
        if self.app.area.is_empty() { String::new() } else { terminal.backend().to_string() }
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "no `{text}` on:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen().contains(text), "`{text}` is on:\n{}", self.screen());
        self
    }

    /// Draws at every small size and some large ones, and comes back to the same screen.
    pub fn survives_every_size(&mut self) {
        let (area, before) = (self.app.area, self.screen());
        let small = (0..14).flat_map(|width| (0..10).map(move |height| (width, height)));
        let larger =
            (14..170).map(|width| (width, width % 29)).chain((10..40).map(|height| (height * 7 % 125, height)));
        for (width, height) in small.chain(larger) {
            self.app.resize(Rect::new(0, 0, width, height));
            self.screen();
        }
        self.app.resize(area);
        assert_eq!(self.screen().lines().next(), before.lines().next());
    }
}

#[test]
fn the_grid_at_80_by_24() {
    insta::assert_snapshot!(Bench::starter((80, 24)).press("jj").screen());
}

#[test]
fn the_grid_at_160_by_50_after_an_edit() {
    let mut bench = Bench::starter((160, 50));
    insta::assert_snapshot!(
        bench.save("policy.yaml", &POLICY.replace("[Internal]", "[Confidential]")).press("n").screen()
    );
}

#[test]
fn a_broken_file_over_stale_rows() {
    insta::assert_snapshot!(
        Bench::starter((80, 24)).save("policy.yaml", &POLICY.replace("Enforce ", "Enforced")).screen()
    );
}

#[test]
fn every_screen_draws_at_every_size() {
    let odd = "- {name: \"部署 e\\u0301 \\e[2J 👩‍🎨\", request: {attributes: {命令: \"\\t很长很长\"}}, note: \"注意\\n\\nэто\", expect: nope}";
    for keys in ["", "\r", "?", ":", "/bad:", "/nothing\r"] {
        let mut bench = Bench::starter((80, 24));
        bench
            .save("a.yaml", odd)
            .save("b.yaml", "- [部署")
            .save("c.jsonl", "{\"x\": 1}\n")
            .press(keys)
            .survives_every_size();
    }
}

#[test]
fn the_filter_applies_as_you_type_and_escape_takes_it_back() {
    let mut bench = Bench::starter((80, 24));
    bench
        .press("/stage:cl")
        .shows("2 of 8")
        .lacks("A stranger")
        .press("x")
        .shows("`stage:` takes")
        .press("\x1b")
        .shows("A stranger");
    bench.press("/nobody\r").shows("No row matches").press("\x1b").shows("A stranger");
}

#[test]
fn a_matrixs_rows_can_be_told_apart_where_their_names_are_cut() {
    let suite = "- {name: Amounts either side, matrix: {attributes.the_amount_in_whole_dollars: [500, 501]}}";
    Bench::new(&[("policy.yaml", "trustAdmission: {}"), ("a.yaml", suite)], (80, 24))
        .press("2")
        .shows("500)")
        .shows("501)");
}

#[test]
fn sorting_by_decision_puts_refusals_first() {
    let screen = Bench::starter((120, 30)).press("ss").screen();
    assert!(
        screen.find("The planner deploys") < screen.find("without sign-off")
            && screen.find("without sign-off") < screen.find("with sign-off")
    );
}

#[test]
fn a_copied_row_is_a_scenario_that_passes() {
    let odd = "- {name: 'no', mode: DryRun, request: {targetCapabilities: [a], schemaVersion: 1.10, attributes: {n: '5', t: \"a\\u0085: #b\"}}}";
    let mut bench = Bench::new(&[("policy.yaml", POLICY), ("a.yaml", odd)], (80, 24));
    let (copied, request) = (bench.press("y").copied.clone(), bench.app.row().unwrap().request());
    bench.save("a.yaml", &copied).shows("1 pass");
    assert_eq!(bench.app.row().unwrap().request(), request);
}

#[test]
fn no_key_has_two_meanings_in_a_scope_and_the_manual_lists_them_all() {
    for scope in Scope::ALL {
        let mut keys = std::collections::HashSet::new();
        assert!(scope.bindings().flat_map(|binding| binding.keys).all(|key| keys.insert(key)), "in {scope}");
    }
    let manual = include_str!("../../docs/workbench.md");
    let rows =
        Action::ALL.iter().map(|action| format!("| `{}` | {} |", action.binding().keys.join("` `"), action.about()));
    let missing: Vec<_> = rows.filter(|row| !manual.contains(row)).collect();
    assert!(missing.is_empty(), "docs/workbench.md lacks:\n{}", missing.join("\n"));
}

#[test]
fn every_view_blames_a_filter_that_leaves_nothing_and_esc_clears_it() {
    for view in ["1", "2", "3", "4", "p"] {
        let mut bench = Bench::starter((140, 30));
        bench.press("/zzz\r").press(view).shows("No row matches /zzz").press("\x1b").lacks("No row matches");
    }
}

#[test]
fn esc_leads_back_to_the_grid_from_every_view() {
    for view in ["2", "3", "4", "5", "p", "i"] {
        let mut bench = Bench::starter((100, 30));
        bench.press(view).press("\x1b").shows("/ filter  Enter details");
    }
}

#[test]
fn names_sort_whatever_their_case_and_however_alike_they_start() {
    let sorted = ["a", "request-0", "Request-00000001", "request-00000001b", "REQUEST-00000002", "z"];
    let log: String = [4, 3, 5, 2, 0, 1].map(|at| format!("{{\"id\": \"{}\"}}\n", sorted[at])).concat();
    let mut bench = Bench::new(&[("policy.yaml", POLICY), ("log.jsonl", &log)], (100, 30));
    let shown = bench.press("ssss").app.data.shown().unwrap();
    assert!((0..shown.len()).map(|at| shown.row(at).unwrap().name()).eq(sorted));
}

#[test]
fn the_cursor_follows_a_row_that_is_accepted_out_of_its_matrix() {
    let suite = "- {name: m, matrix: {intent: [a, b, c], risk: [d, e]}, expect: blocked}";
    let mut bench = Bench::new(&[("policy.yaml", "trustAdmission: {}"), ("a.yaml", suite)], (80, 24));
    assert_eq!(bench.press("jja").app.row().unwrap().name(), "m 3 (b, d)");
}

#[test]
fn undo_takes_back_accepts_and_edits_in_turn_and_spares_a_file_that_has_changed() {
    let suite = "# mine\n- {name: m, matrix: {intent: [a, b]}, expect: blocked}\n- {name: n, request: {intent: c}}\n";
    let mut bench = Bench::new(&[("policy.yaml", "trustAdmission: {}"), ("a.yaml", suite)], (80, 24));
    let text = |bench: &mut Bench| std::fs::read_to_string(bench.folder.path().join("a.yaml")).unwrap();
    let once = text(bench.press("a"));
    let twice = text(bench.press("Ga2/policyMode\rlhl1"));
    assert!(bench.app.data.is_dirty() && once != suite && twice != once);
    assert_eq!(text(bench.press("u2uu1")), twice);
    assert!(!bench.app.data.is_dirty());
    assert_eq!(text(bench.press("u").shows("Undone: the accept of n")), once);
    assert_eq!(text(bench.press("u")), suite);
    bench.press("u").shows("nothing to undo");
    assert_eq!(text(bench.press("\x12")), once);
    assert_eq!(text(bench.press("\x12").shows("Redone: the accept of n")), twice);
    assert!(!bench.app.data.is_dirty() && bench.press("\x12").app.data.is_dirty());
    assert_eq!(text(bench.press("uuu")), suite);

    assert_eq!(text(bench.press("a")), once, "the cursor is back on its row");
    let lock = |bench: &Bench, is_locked| {
        let path = bench.folder.path().join("a.yaml");
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(is_locked);
        std::fs::set_permissions(path, permissions).unwrap();
    };
    lock(&bench, true);
    lock(bench.press("u").shows("read-only"), false);
    assert_eq!(text(bench.press("u")), suite, "an undo that the disk refused can be tried again");
    assert_eq!(text(bench.press("2/policyMode\rlu\x12\x12").shows("nothing to redo")), suite);
    assert_eq!(text(bench.press("u1a")), once);
    let edited = once + "# more\n";
    assert_eq!(text(bench.save("a.yaml", &edited).press("u").shows("has been edited since")), edited);
}

#[test]
fn each_key_that_waits_for_the_disk_is_answered_first() {
    let mut bench =
        Bench::new(&[("policy.yaml", "trustAdmission: {}"), ("a.yaml", "- {name: n, request: {intent: c}}")], (80, 24));
    bench.press("au\x12i\x13\r2/policyMode\rl\x13\r").shows("Saved policy.yaml").press("w").shows("Workspaces");
    let files = ["a.yaml", "a.yaml", "a.yaml", "what-if.yaml", "policy.yaml"].map(|file| format!("Writing {file}…"));
    assert_eq!(bench.waits, [&files[..], &["Looking for workspaces…".into()]].concat());
}

#[test]
fn keys_wait_for_the_rows_that_a_write_has_changed() {
    let files = [("policy.yaml", "trustAdmission: {}"), ("a.yaml", "- {name: n, request: {intent: c}}")];
    let mut bench = Bench::new(&files, (80, 24));
    for (keys, last) in [("", "a"), ("", "u"), ("i\x13", "\r"), ("2\t", "a")] {
        assert!(bench.press(keys).rush(last).app.is_behind(), "after {last:?}");
        bench.work();
        assert!(!bench.app.is_behind());
    }
    bench.press("1uu").shows("Undone: the what-if “n, changed”");
    assert!(!bench.app.workspace.file("what-if.yaml").exists());
}

#[test]
fn undoing_the_first_what_if_takes_its_file_away_unless_someone_has_written_in_it() {
    let files = [("policy.yaml", "trustAdmission: {}"), ("a.yaml", "- {name: n, request: {intent: c}}")];
    let mut bench = Bench::new(&files, (80, 24));
    let (saved, path) = (bench.press("i\x13\r").read("what-if.yaml"), bench.app.workspace.root.join("what-if.yaml"));
    bench.press("u").shows("Undone");
    assert!(!path.exists());
    assert_eq!(bench.press("\x12").read("what-if.yaml"), saved);
    bench.press("u").save("what-if.yaml", "# mine\n[]").press("\x12").shows("made again since");
    assert_eq!(bench.read("what-if.yaml"), "# mine\n[]");

    std::fs::remove_file(&path).unwrap();
    let edited = bench.press("ggi\x13\r").read("what-if.yaml") + "# mine\n";
    assert_eq!(bench.save("what-if.yaml", &edited).press("u").shows("edited since").read("what-if.yaml"), edited);
}

#[test]
fn undo_keeps_its_order_when_a_change_on_disk_takes_an_edit_away() {
    let policy = "trustAdmission: {policyMode: Enforce, allowSchemaMismatch: false}";
    let mut bench = Bench::new(&[("policy.yaml", policy), ("a.yaml", "- {name: n, request: {intent: c}}")], (80, 24));
    bench.press("2/allowSchema\r 1a2/policyMode\rhl").save("policy.yaml", &policy.replace("Enforce", "Disabled"));
    bench.press("u").shows("Undone: the accept of n").press("u").shows("Undone: trustAdmission › allowSchemaMismatch");
}
