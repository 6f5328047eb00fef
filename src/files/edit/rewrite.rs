//! The way back from a change to a file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{create, lock_folder, read, save};
use crate::files::Source;
use crate::files::read::outline::TextHash;

/// Each accept keeps one, so it holds only the text that was replaced.
pub struct Rewrite {
    path: PathBuf,
    /// Of the text that the change left.
    hash: TextHash,
    written: Range<usize>,
    replaced: String,
    file: Effect,
}

/// What a change did to its file. A missing file counts as one with no text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Edited,
    Made,
    Removed,
}

impl Rewrite {
    pub(super) fn between(before: &Source, after: &Source, file: Effect) -> Self {
        let (old, new) = (before.text(), after.text());
        let start = old.floor_char_boundary(shared(old.as_bytes().chunks(64), new.as_bytes().chunks(64)));
        let [old_end, new_end] = [old, new].map(|text| text.as_bytes()[start..].rchunks(64));
        let end = old.len() - old.ceil_char_boundary(old.len() - shared(old_end, new_end));
        let (written, replaced) = (start..new.len() - end, old[start..old.len() - end].into());
        Self { path: after.path.clone(), hash: TextHash::of(new), written, replaced, file }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the earlier text back, unless the file has changed again. Reverting what it gives makes the change again.
    pub fn revert(&self) -> Result<Self> {
        let _lock = lock_folder(&self.path);
        let now = if self.file == Effect::Removed {
            ensure!(self.path.symlink_metadata().is_err(), "the file has been made again since");
            Source::new(&self.path, "")
        } else {
            read(&self.path)?
        };
        let text = now.text();
        let around = text.get(..self.written.start).zip(text.get(self.written.end..));
        let (start, end) =
            around.filter(|_| TextHash::of(text) == self.hash).context("the file has been edited since")?;
        let earlier = Source::new(&self.path, [start, &self.replaced, end].concat());
        let file = match self.file {
            Effect::Edited => save(&now, earlier.text()).map(|()| Effect::Edited)?,
            Effect::Made => std::fs::remove_file(&self.path).map(|()| Effect::Removed)?,
            Effect::Removed => create(&earlier).map(|()| Effect::Made)?,
        };
        Ok(Self::between(&now, &earlier, file))
    }
}

/// The bytes in the pieces that two texts start with alike.
fn shared<'a>(a: impl Iterator<Item = &'a [u8]>, b: impl Iterator<Item = &'a [u8]>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewrite_keeps_little_more_than_what_differs_and_leads_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.yaml");
        for (old, new) in [("é", "è"), ("é", "ĩ"), ("€", "€€"), ("€€", "€"), ("a", "a")] {
            for around in [0, 1, 21, 22, 1000].map(|count| "€".repeat(count)) {
                let [before, after] = [old, new].map(|part| Source::new(&path, [&around, part, &around].concat()));
                std::fs::write(&path, after.text()).unwrap();
                let rewrite = Rewrite::between(&before, &after, Effect::Edited);
                let back = rewrite.revert().unwrap();
                assert_eq!(std::fs::read_to_string(&path).unwrap(), before.text());
                back.revert().unwrap();
                assert_eq!(std::fs::read_to_string(&path).unwrap(), after.text());
                assert!(rewrite.replaced.len() < 140);
            }
        }
    }
}
