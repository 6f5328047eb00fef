//! Runs the real binary in a scratch folder, as a command or in a terminal.

#![allow(dead_code, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod terminal;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
pub use terminal::Terminal;

pub const BINARY: &str = env!("CARGO_BIN_EXE_gatelab");

pub const POLICY: &str = "\
# Who may call the reviewer
trustAdmission:
  policyMode: Enforce
  allowedTrustLevels: [Trusted]   # and above
  allowedIntents: [review]
";

pub const SUITE: &str = "\
defaults: {caller: planner, intent: review}
scenarios:
  - name: Regular
    request: {trust: Trusted}
    expect: allowed
  - name: Stranger
    request: {trust: Unverified}
    expect: blocked / TrustLevelTooLow
    note: Strangers wait outside.
";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Waits for something that another process does.
pub fn eventually(what: impl Fn() -> String, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {}", what());
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub exit: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("gatelab-test").tempdir().unwrap())
    }

    /// A workspace with `policy.yaml` and `suite.yaml`.
    pub fn with(policy: impl AsRef<[u8]>, suite: impl AsRef<[u8]>) -> Self {
        let folder = Self::empty();
        folder.write("policy.yaml", policy);
        folder.write("suite.yaml", suite);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Saves as most editors do: a new file is renamed over the old.
    pub fn replace(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(".saving", content);
        fs::rename(self.path(".saving"), self.path(name)).unwrap();
    }

    pub fn append(&self, name: &str, content: &str) {
        let mut file = fs::File::options().append(true).create(true).open(self.path(name)).unwrap();
        file.write_all(content.as_bytes()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path("")).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).and_then(|()| std::io::Seek::rewind(&mut stdin)).unwrap();
        let done = self.command(arguments).stdin(Stdio::from(stdin)).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { exit: done.status.code().unwrap(), out: text(done.stdout), err: text(done.stderr) }
    }

    /// The decision on one request, under the folder's policy.
    pub fn decide(&self, request: &str) -> Value {
        self.pipe(request, "eval").json()
    }

    pub fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        assert!(
            git.args(shlex::split(arguments).unwrap()).current_dir(self.path("")).output().unwrap().status.success()
        );
    }

    /// Opens the workbench at 120×30.
    pub fn open(&self, arguments: &str) -> Terminal {
        Terminal::open(self.command(arguments), (120, 30))
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, exit: i32) -> Self {
        assert_eq!(self.exit, exit, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no `{text}` in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(!self.out.contains(text) && !self.err.contains(text), "`{text}` is in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}:\n{}{}", self.out, self.err))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
