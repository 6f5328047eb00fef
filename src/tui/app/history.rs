//! Undo and redo: one timeline of the draft's edits and of the writes to scenario files.

use super::{App, Tab};
use crate::files::edit::draft::Draft;
use crate::files::edit::{Rewrite, may_pass};
use crate::tui::action::Action;

/// The next step either way is last.
#[derive(Default)]
pub struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// How many of the draft's edits it has taken in.
    edits: usize,
}

enum Step {
    /// The draft keeps these itself, by their numbers.
    Edit(usize),
    Write(Written),
}

struct Written {
    rewrite: Rewrite,
    what: String,
    /// The grid's, on the other side of the rewrite.
    cursor: usize,
}

impl History {
    fn push(&mut self, step: Step) {
        self.undone.clear();
        self.done.push(step);
    }

    /// Takes in the edits that are new.
    pub(super) fn follow(&mut self, draft: Option<&Draft>) {
        let edits = draft.map_or(0, Draft::edits);
        (std::mem::replace(&mut self.edits, edits)..edits).for_each(|earlier| self.push(Step::Edit(earlier + 1)));
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Where an undo or a redo takes its step from, and where it puts it.
    fn ends(&mut self, action: Action) -> [&mut Vec<Step>; 2] {
        if action == Action::Undo { [&mut self.done, &mut self.undone] } else { [&mut self.undone, &mut self.done] }
    }
}

impl App {
    /// Takes note of a write to a scenario file, before the cursor moves for it.
    pub fn wrote(&mut self, what: String, rewrite: Rewrite) {
        self.views.history.push(Step::Write(Written { rewrite, what, cursor: self.views.grid.cursor.at }));
        self.wait_for_rows();
    }

    /// Undoes or redoes.
    pub(super) fn travel(&mut self, action: Action) {
        let (is_back, told) = if action == Action::Undo { (true, "Undone") } else { (false, "Redone") };
        // Outside Tune, one `u` too many would quietly revert the saved policy.
        let spares_edits = is_back && self.views.tab != Tab::Tune && !self.data.is_dirty();
        let [from, to] = self.views.history.ends(action);
        while let Some(step) = from.pop_if(|step| !(spares_edits && matches!(step, Step::Edit(_)))) {
            match step {
                Step::Write(written) => {
                    let path = written.rewrite.path().to_owned();
                    return self.announce_write(&path, move |app| app.revert(written, action, told));
                }
                // After a change on disk, an edit may be forgotten or make no difference.
                Step::Edit(edit) => {
                    let Some(setting) = self.data.with_draft(|draft| draft.travel(edit, is_back)).flatten() else {
                        continue;
                    };
                    to.push(step);
                    if !setting.is_empty() {
                        return self.tell(format!("{told}: {setting}"));
                    }
                }
            }
        }
        let here = if from.is_empty() { "" } else { " here; a saved edit is undone in Tune" };
        self.warn(format!("There is nothing to {action}{here}"));
    }

    fn revert(&mut self, written: Written, action: Action, told: &str) {
        let ([from, to], what) = (self.views.history.ends(action), written.what.clone());
        match written.rewrite.revert() {
            Ok(rewrite) => {
                let cursor = std::mem::replace(&mut self.views.grid.cursor.at, written.cursor);
                to.push(Step::Write(Written { rewrite, cursor, ..written }));
                self.tell(format!("{told}: {what}"));
                self.wait_for_rows();
            }
            Err(error) => {
                from.extend(may_pass(&error).then_some(Step::Write(written)));
                self.warn(format!("Cannot {action} {what}: {error:#}"));
            }
        }
    }
}
