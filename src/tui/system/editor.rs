//! Opening a file at a line in the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn edit(path: &Path, line: u64) -> Result<()> {
    let chosen = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|value| !value.trim().is_empty());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let words = if Path::new(&editor).is_file() { Some(vec![editor.clone()]) } else { shlex::split(&editor) };
    let words = words.unwrap_or_default();
    let (program, options) =
        words.split_first().with_context(|| format!("cannot make sense of the editor `{editor}`"))?;
    // An absolute path cannot be taken for an option.
    let status = Command::new(program).args(options).args(place(program, &std::path::absolute(path)?, line)).status();
    let status = status.with_context(|| format!("cannot start `{program}`; set $VISUAL or $EDITOR"))?;
    ensure!(status.success(), "`{program}` ended with {status}");
    Ok(())
}

/// The arguments that put this editor on a line.
fn place(program: &str, path: &Path, line: u64) -> Vec<OsString> {
    let mut with_line = OsString::from(path);
    with_line.push(format!(":{line}"));
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_line],
        "subl" | "zed" | "hx" | "helix" => vec![with_line],
        "notepad" | "open" | "xdg-open" => vec![path.into()],
        _ => vec![format!("+{line}").into(), path.into()],
    }
}
