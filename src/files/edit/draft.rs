//! A policy being edited: nothing touches the disk until it is saved.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::merge::{Merge, first_difference};
use super::{Step, Tree, brief, patch};
use crate::engine::{Assumptions, PolicyKey};
use crate::files::policy_file::SectionKey;
use crate::files::workspace::is_app_settings;
use crate::files::{PolicyFile, Source};

pub struct Draft {
    /// The file on disk.
    base: Version,
    /// Every state from the first on. `at` is the present one, and those after it can be redone.
    history: Vec<Version>,
    at: usize,
    /// An edit that is still being typed.
    preview: Option<Version>,
    /// The settings that the file and the draft both changed, and the tree that they both started from.
    conflict: Option<(Vec<String>, Tree)>,
}

#[derive(Clone)]
struct Version {
    /// As a policy file has it: a Hercules configuration is just its trust gate.
    tree: Tree,
    /// The policy of `tree`, with the text that it was edited from.
    file: Arc<PolicyFile>,
    /// The tree of that text.
    written: Tree,
    /// From the command line, and not to be saved.
    assume: Arc<Assumptions>,
}

/// A save, ready to be shown and made.
pub struct Plan {
    source: Source,
    saved: Arc<PolicyFile>,
    /// The text before and after, as far as it may be shown, and the number of its first line.
    pub shown: (String, String, u64),
}

fn hercules_section() -> [Step; 2] {
    [SectionKey::Mesh, SectionKey::TrustAdmission].map(Step::key)
}

fn root(source: &Source) -> Tree {
    source.document("a policy").map_or_else(|_| Tree::empty_map(), |root| root.owned())
}

impl Version {
    fn of(file: Arc<PolicyFile>, assume: Arc<Assumptions>) -> Self {
        let root = root(&file.source);
        let gate = root.at(&hercules_section()).filter(|_| is_app_settings(&file.source.path));
        let tree = gate.map_or_else(|| root.clone(), |gate| Tree::of_map([(PolicyKey::TrustAdmission, gate.clone())]));
        Self { written: tree.clone(), tree, file, assume }
    }

    /// This version with the edits that lead from `base` to `ours`, and the settings that both have changed.
    fn merged(&self, base: &Tree, ours: &Tree, ours_win: bool) -> (Self, Vec<String>) {
        let mut merge = Merge { conflicts: Vec::new(), ours_win };
        match merge.value("", [base, ours, &self.tree].map(Some)).map(|tree| self.edited(tree)) {
            Some(Ok(version)) => (version, merge.conflicts),
            // Two edits that are each valid may not be together.
            _ => (
                self.edited(ours.clone()).ok().filter(|_| ours_win).unwrap_or_else(|| self.clone()),
                vec!["the policy as a whole".into()],
            ),
        }
    }

    /// Another policy for the same file.
    fn edited(&self, tree: Tree) -> Result<Self, String> {
        if tree.same(&self.tree) {
            return Ok(self.clone());
        }
        let tree = tree.ordered_like(&self.written);
        if is_app_settings(&self.file.source.path) && tree.entries().is_ok_and(|sections| sections.len() > 1) {
            return Err("a Hercules configuration holds only the trust gate".into());
        }
        let file = self.file.with_tree(&tree).map_err(|mistakes| mistakes.to_string())?.assuming(&self.assume);
        Ok(Self { file: Arc::new(file), tree, ..self.clone() })
    }
}

impl Draft {
    pub fn new(file: Arc<PolicyFile>, assume: Assumptions) -> Self {
        let base = Version::of(file, assume.into());
        Self { history: vec![base.clone()], base, at: 0, preview: None, conflict: None }
    }

    /// The draft's tree, without an edit that is still being typed.
    pub fn tree(&self) -> &Tree {
        &self.history[self.at].tree
    }

    pub fn saved_tree(&self) -> &Tree {
        &self.base.tree
    }

    /// The policy to decide by.
    pub fn file(&self) -> &Arc<PolicyFile> {
        &self.preview.as_ref().unwrap_or(&self.history[self.at]).file
    }

    fn is_of(&self, file: &Arc<PolicyFile>) -> bool {
        Arc::ptr_eq(&self.base.file, file)
    }

    pub fn is_dirty(&self) -> bool {
        !self.is_of(&self.history[self.at].file)
    }

    /// The version that an edit leads to: the file's own, or one more step from the present.
    fn version_of(&self, tree: Tree) -> Result<Version, String> {
        if tree.same(&self.base.tree) { Ok(self.base.clone()) } else { self.history[self.at].edited(tree) }
    }

    /// The policy that a tree would be, or why it is none.
    pub fn try_out(&self, tree: Tree) -> Result<Arc<PolicyFile>, String> {
        self.version_of(tree).map(|version| version.file)
    }

    /// Shows an edit without making it. A tree that is no valid policy shows nothing.
    pub fn preview(&mut self, tree: Option<Tree>) -> Result<(), String> {
        self.preview = None;
        self.preview = tree.map(|tree| self.version_of(tree)).transpose()?;
        Ok(())
    }

    /// Makes an edit, unless it would leave no valid policy.
    pub fn edit(&mut self, tree: Tree) -> Result<(), String> {
        self.preview = None;
        if !tree.same(self.tree()) {
            let version = self.version_of(tree)?;
            self.history.truncate(self.at + 1);
            self.history.push(version);
            self.at += 1;
        }
        Ok(())
    }

    /// How many can be undone.
    pub fn edits(&self) -> usize {
        self.at
    }

    /// Steps back or forth through the history, if there is a step to take. Gives the setting that this changes.
    pub fn travel(&mut self, steps: isize) -> Option<String> {
        let to = self.at.checked_add_signed(steps).filter(|to| *to < self.history.len())?;
        let from = std::mem::replace(&mut self.at, to);
        Some(first_difference(&self.history[from].tree, self.tree()).join(" › "))
    }

    /// Takes note of the draft's own save. Other versions keep their text, so undo brings back comments and order too.
    pub fn saved(&mut self, file: Arc<PolicyFile>) {
        self.adopt(file);
        self.conflict = None;
    }

    fn adopt(&mut self, file: Arc<PolicyFile>) {
        (self.base, self.preview) = (Version::of(file, self.base.assume.clone()), None);
        let same = self.history.iter_mut().filter(|version| version.tree.same(&self.base.tree));
        same.for_each(|version| version.clone_from(&self.base));
    }

    /// Carries the edits over to the file as it is now.
    pub fn rebase(&mut self, file: Arc<PolicyFile>) {
        if file.source.text() == self.base.file.source.text() {
            return self.adopt(file);
        }
        let theirs = Version::of(file, self.base.assume.clone());
        // If someone has saved the same edits, undo leads back through the states before them.
        let was_saved = self.is_dirty() && theirs.tree.same(self.tree());
        let before = if was_saved { theirs.tree.clone() } else { self.base.tree.clone() };
        let parted = self.conflict.take().filter(|_| !was_saved).map_or_else(|| before.clone(), |(_, parted)| parted);
        let conflicts = theirs.merged(&parted, self.tree(), true).1;
        // A version that clashes with the change is forgotten, or undo would overwrite the change unasked.
        let carry = |version: &Version| theirs.merged(&before, &version.tree, true);
        let clean = |versions: &[Version]| {
            Vec::from_iter(versions.iter().map(carry).filter(|(_, clashes)| clashes.is_empty()).map(|(it, _)| it))
        };
        let (earlier, later) = (clean(&self.history[..self.at]), clean(&self.history[self.at + 1..]));
        (self.at, self.history) = (earlier.len(), [earlier, vec![carry(&self.history[self.at]).0], later].concat());
        (self.base, self.preview) = (theirs, None);
        self.conflict = (!conflicts.is_empty() && self.is_dirty()).then_some((conflicts, parted));
    }

    /// The settings that the draft and the file on disk have both changed.
    pub fn conflicts(&self) -> &[String] {
        self.conflict.as_ref().filter(|_| self.is_dirty()).map_or(&[], |(places, _)| places)
    }

    /// Settles the conflicts. Taking the file's values is an edit, and so can be undone.
    pub fn resolve(&mut self, keep_ours: bool) {
        if let Some((_, parted)) = self.conflict.take().filter(|_| !keep_ours) {
            let _ = self.edit(self.base.merged(&parted, self.tree(), false).0.tree);
        }
    }

    /// Works out the new text, and checks that it reads back as the draft's policy.
    pub fn plan(&self) -> Result<Plan> {
        self.plan_for(self.tree().clone())
    }

    /// The same for another tree.
    pub fn plan_for(&self, tree: Tree) -> Result<Plan> {
        let Version { tree, file, .. } = self.version_of(tree).map_err(anyhow::Error::msg)?;
        let source = self.base.file.source.clone();
        let hercules = is_app_settings(&source.path);
        let gate = tree.at(&[Step::key(PolicyKey::TrustAdmission)]).cloned();
        let wanted = if hercules { root(&file.source).with(&hercules_section(), gate) } else { tree };
        let saved = patch(&file.source, &[wanted], |text, roots| PolicyFile::of_root(text, Ok(roots[0].clone())))?;
        let saved = saved.map_err(brief)?.assuming(&self.base.assume);
        ensure!(saved.policy == file.policy, "the saved file would not read back as the draft");

        let section = |source: &Source| Some(root(source).at(&hercules_section())?.span);
        let visible = |source: &Source| match hercules.then(|| section(source)).flatten() {
            Some(span) => (source.text()[span.range()].to_owned(), source.line(span)),
            None => (source.text().to_owned(), 1),
        };
        let ((before, line), (after, _)) = (visible(&source), visible(&saved.source));
        Ok(Plan { source, saved: Arc::new(saved), shown: (before, after, line) })
    }
}

impl Plan {
    /// Gives the policy that is on disk afterwards.
    pub fn write(&self) -> Result<Arc<PolicyFile>> {
        super::save(&self.source, self.saved.source.text()).map(|()| Arc::clone(&self.saved))
    }
}
