//! Saving the draft: the diff first, then the write.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use ratatui::text::{Line, Span};
use similar::{Algorithm, ChangeTag, DiffableStr, capture_diff_slices, group_diff_ops};

use crate::files::edit::{Plan, Texts};
use crate::text::{brief, one_line};
use crate::tui::app::{App, Notice, Tab};
use crate::tui::overlay::{Deed, Dialog, Overlay, deed};
use crate::tui::widgets::lines::{Lines, hang};
use crate::tui::widgets::style::{BAD, DIM, GOOD, WARN};

pub const LEAVING: &str = "The draft is not saved";

/// The changed lines of a plan with their numbers, and two lines around each.
pub fn diff_lines(plan: &Plan) -> Result<impl Fn(usize) -> Lines + use<>> {
    let Texts { before, after, first_line, stranded } = plan.texts()?;
    let [before, after] = [before, after]
        .map(|text| Vec::from_iter(text.tokenize_lines().into_iter().map(|line| line.trim_end_matches(['\r', '\n']))));
    let (changes, mut rows) = (capture_diff_slices(Algorithm::Myers, &before, &after), Vec::new());
    // It may be about what follows too, so only its author can say whether it should go.
    let note = |comment| format!("“{}” stays, though what stood under it goes.", brief(&one_line(comment)));
    rows.extend(stranded.iter().map(|comment| (String::new(), note(comment), WARN)));
    let notes = rows.len();
    for group in group_diff_ops(changes, 2) {
        rows.extend((rows.len() > notes).then(|| ("   ⋮".to_owned(), String::new(), DIM)));
        rows.extend(group.iter().flat_map(|change| change.iter_changes(&before, &after)).map(|change| {
            let (sign, style) = match change.tag() {
                ChangeTag::Delete => ('-', BAD),
                ChangeTag::Insert => ('+', GOOD),
                ChangeTag::Equal => (' ', DIM),
            };
            let number = first_line + change.new_index().or(change.old_index()).unwrap_or(0) as u64;
            (format!("{number:>4} {sign} "), change.value().replace('\t', "    "), style)
        }));
    }
    Ok(move |width| {
        rows.iter()
            .flat_map(|(lead, text, style)| hang(vec![Span::styled(lead.clone(), *style)], text, *style, width))
            .collect::<Vec<Line>>()
    })
}

impl App {
    /// Does something that would lose the draft, after asking.
    pub fn leave_draft(&mut self, then: Deed) {
        if !self.data.is_dirty() {
            return then(self);
        }
        let dialog = Dialog::saying(LEAVING, "Your edits to the policy exist only in this workbench.".into()).on(
            &["d", "y"],
            "discard them",
            then.clone(),
        );
        self.overlay = Some(Overlay::Dialog(dialog.on(
            &["s", "Ctrl-S"],
            "save first",
            deed(move |app| app.save_draft(Some(then.clone()))),
        )));
    }

    pub fn save_draft(&mut self, then: Option<Deed>) {
        let Some(draft) = self.data.draft().filter(|draft| draft.is_dirty()) else {
            let how = if self.views.tab == Tab::Tune { "" } else { "; press 2 to tune the policy" };
            let text = format!("There is no edit to save{how}");
            return self.notice = Some(Notice { text, is_warning: true, takes_enter: true });
        };
        let is_broken = self.data.snapshot.as_ref().is_some_and(|it| it.stale.contains(&draft.file().source.path));
        let (name, plan) = (self.short(&draft.file().source.path), draft.plan());
        let dialog = match diff_lines(&plan) {
            _ if is_broken => {
                not_saved(&anyhow!("{name} has a mistake on disk; mend that first, and your edits are carried over"))
            }
            _ if !draft.conflicts().is_empty() => {
                let resolve = |keep_ours, then: Option<Deed>| {
                    deed(move |app| {
                        app.data.with_draft(|draft| draft.resolve(keep_ours));
                        app.save_draft(then.clone());
                    })
                };
                let text = format!(
                    "Nothing was saved. The file and your draft have both changed:\n\n{}",
                    draft.conflicts().join("\n")
                );
                let dialog = Dialog::saying(&format!("{name} changed on disk"), text);
                dialog.on(&["m"], "keep mine", resolve(true, then.clone())).on(
                    &["t"],
                    "take the file's",
                    resolve(false, then),
                )
            }
            Ok(lines) => {
                let write = deed(move |app| {
                    let (written, then) = (Arc::clone(&plan), then.clone());
                    app.announce_write(&plan.policy().source.path, move |app| app.write_draft(&written, then.as_ref()));
                });
                Dialog::new(&format!("Save {name}"), lines).on(&["Enter", "y", "Ctrl-S"], "save", write)
            }
            Err(error) => not_saved(&error),
        };
        if self.may_write() {
            self.overlay = Some(Overlay::Dialog(dialog));
        }
    }

    fn write_draft(&mut self, plan: &Plan, then: Option<&Deed>) {
        match plan.write() {
            Ok(saved) => {
                self.tell(format!("Saved {}", self.short(&plan.policy().source.path)));
                self.data.with_draft(|draft| draft.saved(saved));
                then.into_iter().for_each(|then| then(self));
            }
            Err(error) => self.overlay = Some(Overlay::Dialog(not_saved(&error))),
        }
    }
}

fn not_saved(error: &anyhow::Error) -> Dialog {
    Dialog::saying("Not saved", format!("{error:#}.\n\nThe file is as it was, and your draft is kept."))
}
