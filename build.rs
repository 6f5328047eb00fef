//! Copies the examples for the binary to embed.
//!
//! Embedding them in place would make `cargo run` build again after each edit to an example, and editing them is
//! the first thing that people do. The copy is made again whenever the code changes.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let (from, to) = entry.map(|entry| (entry.path(), to.join(entry.file_name())))?;
        if from.is_dir() {
            copy(&from, &to)?;
        } else if from.is_file() {
            fs::write(to, fs::read(from)?)?;
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let examples = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("scenarios");
    if examples.exists() {
        fs::remove_dir_all(&examples)?;
    }
    copy(Path::new("scenarios"), &examples)
}
