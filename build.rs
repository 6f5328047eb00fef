//! Copies the examples for the binary to embed, and picks how the unwinder is linked.
//!
//! Embedding the examples in place would make `cargo run` build again after each edit to an example, and editing them is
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

/// Loading libgcc_s takes a tenth of the time of one `eval`. A program that uses the library keeps its own choice.
fn link_unwinder_statically() {
    let target_is = |key, value| env::var(key).is_ok_and(|found| found == value);
    let is_gnu_linux = target_is("CARGO_CFG_TARGET_OS", "linux") && target_is("CARGO_CFG_TARGET_ENV", "gnu");
    if is_gnu_linux && option_env!("CARGO_PRIMARY_PACKAGE").is_some() {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    link_unwinder_statically();
    let examples = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("scenarios");
    if examples.exists() {
        fs::remove_dir_all(&examples)?;
    }
    copy(Path::new("scenarios"), &examples)
}
