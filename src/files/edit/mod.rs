//! Changing users' files. An edit is made to the tree, and then only the text that differs is rewritten.

mod comments;
pub mod draft;
mod layout;
mod matching;
mod merge;
mod patch;
mod plan;
mod reorder;
mod rewrite;
pub mod scenarios;
pub mod settings;
#[cfg(test)]
mod tests;
mod tree;
mod version;

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use comments::Comments;
use patch::patch;
pub use plan::{Plan, Texts};
pub use rewrite::Rewrite;
pub use tree::{Step, Tree};

use super::workspace::folder_of;
use super::{Diagnostics, Source, write};

/// A file's present text.
fn read(path: &Path) -> Result<Source> {
    Source::read(path).map_err(brief)
}

/// The first mistake, in one line.
fn brief(Diagnostics(found): Diagnostics) -> anyhow::Error {
    anyhow::anyhow!(found.first().map_or_default(|first| format!(
        "{}: {}",
        first.place(Path::new(".")),
        first.reason()
    )))
}

/// Whether a change failed for the state of the disk, such as a read-only file, and so may be tried again.
pub fn may_pass(error: &anyhow::Error) -> bool {
    error.is::<std::io::Error>()
}

/// Keeps two workbenches from overwriting each other's change. Not every system can lock a folder, but `save` still
/// refuses to write over a change that it has not seen.
fn lock_folder(file: &Path) -> Option<File> {
    File::open(folder_of(file)).inspect(|folder| _ = folder.lock()).ok()
}

fn create(source: &Source, like: Option<Metadata>) -> Result<()> {
    write::atomically_like(like, &source.path, |out| out.write_all(source.text().as_bytes()))
        .with_context(|| format!("cannot write {}", source.path.display()))
}

/// Replaces a file's text, in the file's own encoding, unless it has changed since `source` was read.
fn save(source: &Source, text: &str) -> Result<()> {
    let (path, name) = (&source.path, source.path.display());
    let bytes = Source::bytes(path).map_err(|problem| brief(problem.into()))?;
    ensure!(
        Source::decode(path, &bytes).is_ok_and(|now| now.text() == source.text()),
        "{name} has just changed on disk; try again"
    );
    let (encoding, mark) = Encoding::for_bom(&bytes).unzip();
    let units = |to_bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to_bytes).collect();
    let encoded: Cow<[u8]> = match encoding {
        Some(encoding) if encoding == UTF_16LE => units(u16::to_le_bytes),
        Some(encoding) if encoding == UTF_16BE => units(u16::to_be_bytes),
        _ => text.as_bytes().into(),
    };
    write::atomically(path, |out| out.write_all(&bytes[..mark.unwrap_or(0)]).and_then(|()| out.write_all(&encoded)))
        .with_context(|| format!("cannot write {name}"))
}
