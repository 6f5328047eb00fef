//! One state of a draft.

use std::sync::Arc;

use super::merge::Merge;
use super::{Step, Tree};
use crate::engine::{Assumptions, PolicyKey};
use crate::files::PolicyFile;
use crate::files::policy_file::SectionKey;
use crate::files::workspace::is_app_settings;

#[derive(Clone)]
pub struct Version {
    /// As a policy file has it: a Hercules configuration is just its trust gate.
    pub tree: Tree,
    /// The policy of `tree`, with the text that it was edited from.
    pub file: Arc<PolicyFile>,
    /// The tree of that text.
    written: Tree,
    /// From the command line, and not to be saved.
    pub assume: Arc<Assumptions>,
}

pub fn hercules_section() -> [Step; 2] {
    [SectionKey::Mesh, SectionKey::TrustAdmission].map(Step::key)
}

impl Version {
    pub fn of(file: Arc<PolicyFile>, assume: Arc<Assumptions>) -> Self {
        Self::of_root(&file.root().clone(), file, assume)
    }

    /// The same, from what the file's text was parsed into.
    pub fn of_root(root: &Tree, file: Arc<PolicyFile>, assume: Arc<Assumptions>) -> Self {
        let gate = root.at(&hercules_section()).filter(|_| is_app_settings(&file.source.path));
        let tree = gate.map_or_else(|| root.clone(), |gate| Tree::of_map([(PolicyKey::TrustAdmission, gate.clone())]));
        Self { written: tree.clone(), tree, file, assume }
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }

    /// This version, as another reading of the same text gave it.
    pub fn read_again(&self, file: Arc<PolicyFile>) -> Self {
        Self { file, ..self.clone() }
    }

    /// This version with the edits that lead from `base` to `ours`, and the settings that both have changed.
    pub fn merged(&self, base: &Tree, ours: &Tree, ours_win: bool) -> (Self, Vec<String>) {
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
    pub fn edited(&self, tree: Tree) -> Result<Self, String> {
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
