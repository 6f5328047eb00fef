//! An earlier policy: another file, or the same file in a git revision.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::workspace::{folder_of, is_main_policy, policies_in};
use super::{Diagnostic, Diagnostics, Format, Source};

/// What git prints, run in `folder`.
fn git(folder: &Path, arguments: &[&str], input: &str) -> io::Result<Vec<u8>> {
    let mut command = Command::new("git");
    let mut git = command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // Git may have given up already, and then says why below.
    let _ = git.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let done = git.wait_with_output()?;
    let why = || String::from_utf8_lossy(&done.stderr).lines().next().unwrap_or_default().to_owned();
    if done.status.success() { Ok(done.stdout) } else { Err(io::Error::other(why())) }
}

/// The text of `old`: a file, or a revision of the file `present`.
pub fn read(old: &str, present: &Path) -> Result<Source, Diagnostics> {
    let (file, name) = (Path::new(old), present.file_name().unwrap_or_default());
    if file.is_file() && Format::of(file).is_some() {
        return Source::read(file);
    }
    // A link is followed as it was then, since pointing it elsewhere changes the policy too.
    let asked = format!("{}:./{}\n", old.replace('\n', " "), name.to_string_lossy());
    let answer = git(&folder_of(present), &["cat-file", "--batch=%(objecttype)", "--follow-symlinks"], &asked);
    let blob = answer.as_ref().ok().and_then(|answer| answer.strip_circumfix(b"blob\n", b"\n"));
    match (blob, file.exists() && !file.is_dir()) {
        (Some(_), true) => Err(Diagnostic::about(old, "is both a file and a git revision")
            .help(format!("write ./{old} or {old}~0"))
            .into()),
        // The name stays last, since it says how the text is to be read.
        (Some(bytes), false) => {
            Source::decode(&Path::new(&format!("{old}:{}", folder_of(present).display())).join(name), bytes)
        }
        (None, true) => Source::read(file),
        (None, false) => {
            let problem = Diagnostic::about(old, "is neither a file nor a git revision that holds the policy");
            Err(Diagnostic { help: answer.err().map(|error| format!("git: {error}")), ..problem }.into())
        }
    }
}

/// The policies below `folder` in a revision whose folders now have none.
pub fn removed_policies(old: &str, folder: &Path) -> Vec<PathBuf> {
    let listed = git(folder, &["ls-tree", "-r", "-z", "--name-only", "--end-of-options", old], "").unwrap_or_default();
    let paths = listed.split(|byte| *byte == 0).map(|path| folder.join(&*String::from_utf8_lossy(path)));
    paths
        .filter(|path| is_main_policy(path) && path.parent().is_some_and(|home| policies_in(home).is_empty()))
        .collect()
}
