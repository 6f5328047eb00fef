//! An earlier policy: another file, or the same file in a git revision.

use std::path::Path;
use std::process::{Command, Stdio};

use super::workspace::folder_of;
use super::{Diagnostic, Diagnostics, Source};

/// The text of `old`, which is a file if one has that name, and else a revision of the file `present`.
pub fn read(old: &str, present: &Path) -> Result<Source, Diagnostics> {
    if Path::new(old).is_file() {
        return Source::read(Path::new(old));
    }
    let unknown = |why: &str| {
        Diagnostic::about(old, "is neither a file nor a git revision that holds the policy").help(why.trim())
    };
    // Git stores a link as its target's name, so ask for the file behind it.
    let real = present.canonicalize().unwrap_or_else(|_| present.into());
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    let mut git = Command::new("git");
    git.args(["cat-file", "blob", "--end-of-options", &format!("{old}:./{name}")])
        .current_dir(folder_of(&real))
        .stdin(Stdio::null());
    let shown = git.output().map_err(|error| unknown(&format!("git cannot be run: {error}")))?;
    if !shown.status.success() {
        return Err(unknown(String::from_utf8_lossy(&shown.stderr).lines().next().unwrap_or_default()).into());
    }
    // The name stays last, since it says how the text is to be read.
    Source::decode(&Path::new(&format!("{old}:")).join(present.file_name().unwrap_or_default()), &shown.stdout)
}
