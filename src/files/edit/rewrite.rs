//! The way back from a change to a file.

use std::fs::Metadata;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{create, lock_folder, read, save};
use crate::files::read::outline::TextHash;
use crate::files::{Source, write};

/// Each accept keeps one, so it holds only the text that was replaced.
pub struct Rewrite {
    path: PathBuf,
    /// Of the text that the change left.
    hash: TextHash,
    written: Range<usize>,
    replaced: String,
    fate: Fate,
}

/// What a change did to its file, which has no text before it is made or after it is removed.
pub(super) enum Fate {
    Edited,
    Made,
    Removed(Box<Metadata>),
}

impl Rewrite {
    pub(super) fn between(before: &Source, after: &Source, fate: Fate) -> Self {
        let (old, new) = (before.text(), after.text());
        let start = old.floor_char_boundary(shared(old.as_bytes().chunks(64), new.as_bytes().chunks(64)));
        let [old_end, new_end] = [old, new].map(|text| text.as_bytes()[start..].rchunks(64));
        let end = old.len() - old.ceil_char_boundary(old.len() - shared(old_end, new_end));
        let (written, replaced) = (start..new.len() - end, old[start..old.len() - end].into());
        Self { path: after.path.clone(), hash: TextHash::of(new), written, replaced, fate }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the earlier text back, unless the file has changed again. Reverting what it gives makes the change again.
    pub fn revert(&self) -> Result<Self> {
        let _lock = lock_folder(&self.path);
        let now = match (&self.fate, self.path.symlink_metadata().is_ok()) {
            (Fate::Removed(_), true) => bail!("the file has been made again since"),
            (Fate::Removed(_), false) => Source::new(&self.path, ""),
            (_, true) => read(&self.path)?,
            (_, false) => bail!("the file has been removed since"),
        };
        let text = now.text();
        let around = text.get(..self.written.start).zip(text.get(self.written.end..));
        let (start, end) =
            around.filter(|_| TextHash::of(text) == self.hash).context("the file has been edited since")?;
        let earlier = Source::new(&self.path, [start, &self.replaced, end].concat());
        let fate = match &self.fate {
            Fate::Edited => save(&now, earlier.text()).map(|()| Fate::Edited)?,
            Fate::Made => Fate::Removed(write::remove(&self.path)?.into()),
            Fate::Removed(like) => create(&earlier, Some(Metadata::clone(like))).map(|()| Fate::Made)?,
        };
        Ok(Self::between(&now, &earlier, fate))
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
                let rewrite = Rewrite::between(&before, &after, Fate::Edited);
                let back = rewrite.revert().unwrap();
                assert_eq!(std::fs::read_to_string(&path).unwrap(), before.text());
                back.revert().unwrap();
                assert_eq!(std::fs::read_to_string(&path).unwrap(), after.text());
                assert!(rewrite.replaced.len() < 140);
            }
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_file_that_was_made_stays_while_it_is_read_only_and_comes_back_with_its_permissions() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let made = Source::new(folder.path().join("a.yaml"), "[]");
        let chmod = |mode| std::fs::set_permissions(&made.path, PermissionsExt::from_mode(mode)).unwrap();
        create(&made, None).unwrap();
        let rewrite = Rewrite::between(&Source::new(&made.path, ""), &made, Fate::Made);
        chmod(0o444);
        assert!(rewrite.revert().is_err() && made.path.exists());
        chmod(0o600);
        let removal = rewrite.revert().unwrap();
        assert_eq!(rewrite.revert().err().unwrap().to_string(), "the file has been removed since");
        removal.revert().unwrap();
        assert_eq!(made.path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
