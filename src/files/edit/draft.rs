//! A policy being edited: nothing touches the disk until it is saved.

use std::sync::Arc;

use super::merge::first_difference;
use super::plan::Saved;
use super::version::Version;
use super::{Plan, Tree};
use crate::engine::Assumptions;
use crate::files::PolicyFile;

pub struct Draft {
    /// The file on disk.
    base: Version,
    /// Every state from the first on, with the number of the edit that led to it. `at` is the present one, and those
    /// after it can be redone.
    history: Vec<(Version, usize)>,
    at: usize,
    edits: usize,
    /// An edit that is still being typed.
    preview: Option<Version>,
    /// The settings that the file and the draft both changed, and the tree that they both started from.
    conflict: Option<(Vec<String>, Tree)>,
    /// The last that was made ahead.
    plan: Option<Arc<Plan>>,
}

impl Draft {
    pub fn new(file: Arc<PolicyFile>, assume: Assumptions) -> Self {
        let base = Version::of(file, assume.into());
        Self { history: vec![(base.clone(), 0)], base, at: 0, edits: 0, preview: None, conflict: None, plan: None }
    }

    fn present(&self) -> &Version {
        &self.history[self.at].0
    }

    /// The draft's tree, without an edit that is still being typed.
    pub fn tree(&self) -> &Tree {
        &self.present().tree
    }

    pub fn saved_tree(&self) -> &Tree {
        &self.base.tree
    }

    /// The policy to decide by.
    pub fn file(&self) -> &Arc<PolicyFile> {
        &self.preview.as_ref().unwrap_or(self.present()).file
    }

    pub fn is_dirty(&self) -> bool {
        !self.base.is(self.present())
    }

    /// The version that an edit leads to: the file's own, or one more step from the present.
    fn version_of(&self, tree: Tree) -> Result<Version, String> {
        if tree.same(&self.base.tree) { Ok(self.base.clone()) } else { self.present().edited(tree) }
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
            (self.at, self.edits) = (self.at + 1, self.edits + 1);
            self.history.push((version, self.edits));
        }
        Ok(())
    }

    /// How many have been made, undone or not.
    pub fn edits(&self) -> usize {
        self.edits
    }

    /// Undoes or redoes the edit with this number, if it is next. Gives the setting that this changes.
    pub fn travel(&mut self, edit: usize, is_back: bool) -> Option<String> {
        let to = self.at.checked_add_signed(if is_back { -1 } else { 1 })?;
        self.history.get(to.max(self.at)).filter(|(_, number)| *number == edit)?;
        let from = std::mem::replace(&mut self.at, to);
        Some(first_difference(&self.history[from].0.tree, self.tree()).join(" › "))
    }

    /// Takes note of the draft's own save. Other versions keep their text, so undo brings back comments and order too.
    pub fn saved(&mut self, Saved { draft, on_disk }: Saved) {
        self.adopt(on_disk, |version| version.tree.same(&draft));
        self.conflict = None;
    }

    /// Builds on a new version of the file, which also takes the place of those in the history that say the same.
    fn adopt(&mut self, base: Version, is_same: impl Fn(&Version) -> bool) {
        self.history.iter_mut().filter(|(it, _)| is_same(it)).for_each(|(version, _)| version.clone_from(&base));
        (self.base, self.preview) = (base, None);
    }

    /// Carries the edits over to the file as it is now.
    pub fn rebase(&mut self, file: Arc<PolicyFile>) {
        if file.source.text() == self.base.file.source.text() {
            let known = self.base.clone();
            return self.adopt(known.read_again(file), |version| version.is(&known));
        }
        let theirs = Version::of(file, self.base.assume.clone());
        // If someone has saved the same edits, undo leads back through the states before them.
        let was_saved = self.is_dirty() && theirs.tree.same(self.tree());
        let before = if was_saved { theirs.tree.clone() } else { self.base.tree.clone() };
        let parted = self.conflict.take().filter(|_| !was_saved).map_or_else(|| before.clone(), |(_, parted)| parted);
        let conflicts = theirs.merged(&parted, self.tree(), true).1;
        // A version that clashes with the change is forgotten, or undo would overwrite the change unasked.
        let present = self.history[self.at].1;
        let carry = |(version, edit): &(Version, usize)| {
            let (carried, clashes) = theirs.merged(&before, &version.tree, true);
            (clashes.is_empty() || *edit == present).then_some((carried, *edit))
        };
        self.history = self.history.iter().filter_map(carry).collect();
        self.at = self.history.partition_point(|(_, edit)| *edit < present);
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

    /// Its save.
    pub fn plan(&self) -> Arc<Plan> {
        let (from, to) = (&self.base, self.present());
        let ahead = self.plan.clone().filter(|plan| plan.leads(from, to));
        ahead.unwrap_or_else(|| Arc::new(Plan::new(from.clone(), to.clone())))
    }

    /// Its save, to be worked out before it is asked for. `None` if there is none, or it has been given already.
    pub fn plan_ahead(&mut self) -> Option<Arc<Plan>> {
        let plan = self.is_dirty().then(|| self.plan())?;
        self.plan.replace(Arc::clone(&plan)).is_none_or(|last| !Arc::ptr_eq(&last, &plan)).then_some(plan)
    }

    /// The save of another tree, or why it is no policy.
    pub fn plan_for(&self, tree: Tree) -> Result<Plan, String> {
        Ok(Plan::new(self.base.clone(), self.version_of(tree)?))
    }
}
