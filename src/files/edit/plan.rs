//! The save of a draft. Its text is worked out once, by whichever thread first asks.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};

use super::version::{Version, hercules_section};
use super::{Comments, Step, Tree, brief, patch, save};
use crate::engine::PolicyKey;
use crate::files::PolicyFile;
use crate::files::workspace::is_app_settings;

pub struct Plan {
    /// The file on disk.
    from: Version,
    to: Version,
    /// Or why it cannot be written.
    outcome: OnceLock<Result<Outcome, String>>,
}

struct Outcome {
    on_disk: Version,
    stranded: Vec<String>,
}

/// A save that has been made.
pub struct Saved {
    pub(super) draft: Tree,
    pub(super) on_disk: Version,
}

/// The text before and after a save, as far as it may be shown.
pub struct Texts<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub first_line: u64,
    /// The comments that stay though what stood under them goes.
    pub stranded: &'a [String],
}

impl Plan {
    pub(super) fn new(from: Version, to: Version) -> Self {
        Self { from, to, outcome: OnceLock::new() }
    }

    pub(super) fn leads(&self, from: &Version, to: &Version) -> bool {
        self.from.is(from) && self.to.is(to)
    }

    /// The policy that it saves.
    pub fn policy(&self) -> &Arc<PolicyFile> {
        &self.to.file
    }

    fn outcome(&self) -> Result<&Outcome> {
        let outcome = self.outcome.get_or_init(|| self.work_out().map_err(|error| format!("{error:#}")));
        outcome.as_ref().map_err(|why| anyhow!("{why}"))
    }

    /// Makes the new text, and checks that it reads back as the draft's policy.
    fn work_out(&self) -> Result<Outcome> {
        let Version { tree, file, assume, .. } = &self.to;
        let gate = tree.at(&[Step::key(PolicyKey::TrustAdmission)]).cloned();
        let is_hercules = is_app_settings(&file.source.path);
        let wanted = if is_hercules { file.root().with(&hercules_section(), gate) } else { tree.clone() };
        let ((source, root), mut stranded) =
            patch(&file.source, &[wanted], Comments::Go, |text, parsed| (text.clone(), parsed.documents[0].owned()))?;
        let saved = PolicyFile::of_root(&source, Ok(root.clone())).map_err(brief)?.assuming(assume);
        ensure!(saved.policy == file.policy, "the saved file would not read back as the draft");
        let on_disk = Version::of_root(&root, Arc::new(saved), Arc::clone(assume));
        stranded.dedup_by(|later, earlier| later.contains(&**earlier));
        stranded.retain(|comment| visible(&on_disk).0.contains(comment));
        Ok(Outcome { on_disk, stranded })
    }

    pub fn texts(&self) -> Result<Texts<'_>> {
        let Outcome { on_disk, stranded } = self.outcome()?;
        let ((before, first_line), (after, _)) = (visible(&self.from), visible(on_disk));
        Ok(Texts { before, after, first_line, stranded })
    }

    pub fn write(&self) -> Result<Saved> {
        let on_disk = self.outcome()?.on_disk.clone();
        save(&self.from.file.source, on_disk.file.source.text())?;
        Ok(Saved { draft: self.to.tree.clone(), on_disk })
    }
}

/// The part of a file's text that holds no secret, and the number of its first line.
fn visible(Version { tree, file, .. }: &Version) -> (&str, u64) {
    let source = &file.source;
    if !is_app_settings(&source.path) {
        return (source.text(), 1);
    }
    let gate = tree.at(&[Step::key(PolicyKey::TrustAdmission)]).map_or_else(Default::default, |gate| gate.span);
    (&source.text()[gate.range()], source.line(gate))
}
