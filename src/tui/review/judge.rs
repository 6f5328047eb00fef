//! Giving verdicts and taking them back.

use std::borrow::Cow;

use super::list::{self, Bookmark, Entry};
use crate::files::edit::may_pass;
use crate::files::workspace::REVIEWED;
use crate::review::Group;
use crate::review::verdicts::{self, Mark, Ruling, Say};
use crate::text::{counted, one_line};
use crate::tui::app::App;
use crate::tui::overlay::{Dialog, Overlay, Prompt, Typed, deed};
use crate::tui::widgets::field::Field;

const GONE: &str = "the policy or the log has changed, and this group is gone";

/// The groups on a line that something is said of. On a code's line, those that have it said already are spared.
fn groups_of<'a>((section, group): Entry<'a>, say: Option<Say>) -> Box<dyn Iterator<Item = Cow<'a, Group>> + 'a> {
    let all = section.groups.iter();
    match (group.or_else(|| section.only_group()), say) {
        (Some(group), _) => Box::new(std::iter::once(group)),
        (None, Some(Say::Is(_))) if section.judged == section.groups.len() => Box::new(all),
        (None, Some(Say::Is(_))) => Box::new(all.filter(|group| group.ruling().is_none())),
        (None, Some(Say::Note(_))) => Box::new(all.filter(|group| group.note().is_empty())),
        (None, None) => Box::new(section.groups.annotated().map(Cow::Borrowed)),
    }
}

fn title_of((section, group): Entry) -> String {
    group.or_else(|| section.only_group()).map_or_else(|| section.title(), |group| group.label())
}

impl App {
    /// Says something of the selected group, or of those groups of the selected code that have no verdict, or no note, yet.
    fn say(&mut self, say: Option<Say>) -> Result<usize, String> {
        let state = &self.views.review.list;
        let ((section, group), line) = state.selected().zip(state.bookmark()).ok_or("there is no group here")?;
        if section.change.is_some() {
            return Err("these requests are judged in the groups above".into());
        }
        if group.is_none() && matches!(say, Some(Say::Is(_))) && section.is_divided() {
            return Err("each group here has one already, and they differ; pick one to change it".into());
        }
        let mut groups = groups_of((section, group), say).peekable();
        if matches!(say, Some(Say::Note(_))) && groups.peek().is_none() {
            return Err("each group here has a note already; pick one to change it".into());
        }
        let (step, marks) = verdicts::give(&mut self.editor, &self.workspace.file(REVIEWED), groups, say)
            .map_err(|error| format!("{error:#}"))?;
        self.views.review.history.push((
            step,
            line,
            if matches!(say, Some(Say::Note(_))) { "note" } else { "verdict" },
        ));
        Ok(self.take_in(marks))
    }

    /// Shows verdicts that have just been written, since the next key builds on them. Gives their number.
    fn take_in(&mut self, marks: Vec<Mark>) -> usize {
        let (state, count) = (&mut self.views.review, marks.len());
        state.writes += 1;
        if let Some(review) = &mut state.list.review {
            review.mark(marks);
        }
        self.catch_up();
        count
    }

    pub(super) fn judge(&mut self, ruling: Ruling) {
        if self.may_write() {
            self.announce_write(&self.workspace.file(REVIEWED), move |app| app.give_verdict(ruling));
        }
    }

    fn give_verdict(&mut self, ruling: Ruling) {
        let earlier = self.views.review.list.selected().and_then(|entry| list::ruling(&entry));
        match self.say(Some(Say::Is(ruling))) {
            Ok(groups) => {
                let was =
                    earlier.filter(|earlier| *earlier != ruling).map(|earlier| format!(" and no longer {earlier}"));
                let groups = counted(groups, "group");
                let hidden = if self.data.query.is_empty() { "" } else { ", hidden rows too" };
                self.tell(format!(
                    "{groups} judged {ruling}{}{hidden}, in {REVIEWED}; u takes it back",
                    was.unwrap_or_default()
                ));
                self.move_on(ruling);
            }
            Err(error) => self.warn(format!("No verdict: {error}")),
        }
    }

    /// Goes from the line just judged to the next that wants a verdict.
    fn move_on(&mut self, ruling: Ruling) {
        let state = &mut self.views.review;
        state.just_judged = state.list.bookmark().map(|line| (line, ruling));
        state.list.cursor.at = state.list.next_open(state.list.cursor.at, true).unwrap_or(state.list.cursor.at);
    }

    /// A note goes on the line just judged if the cursor has not been moved since, so `x` and then `m` belong together.
    pub(super) fn ask_note(&mut self, just_judged: Option<(Bookmark, Ruling)>) {
        let list = &mut self.views.review.list;
        let ruling = just_judged.filter(|(line, _)| list.go_to(line)).map(|(_, ruling)| ruling);
        let Some(((section, group), line)) = list.selected().zip(list.bookmark()) else { return };
        let group = group.or_else(|| section.only_group());
        let note = group.as_ref().map_or_default(|group| one_line(&group.note()).into_owned());
        let title = title_of((section, group));
        let listener = move |app: &mut App, typed: Typed| {
            match typed {
                Typed::SoFar(_) => return Ok(()),
                Typed::Entered(_) if !app.views.review.list.go_to(&line) => {
                    return Err(GONE.into());
                }
                Typed::Entered(note) => _ = app.say(Some(Say::Note(note)))?,
                Typed::Cancelled => {}
            }
            ruling.into_iter().for_each(|ruling| app.move_on(ruling));
            Ok(())
        };
        if self.may_write() {
            let (title, field) = (format!("Note on {title}"), Field::new(&note, Vec::new()).unselected());
            let prompt = Prompt::new(&title, "It is saved with the verdict.", field, listener);
            self.overlay = Some(Overlay::Prompt(prompt.writing(self.workspace.file(REVIEWED))));
        }
    }

    /// Undoes this session's last verdict or, with none left, offers to remove the selected line's.
    pub(super) fn take_back(&mut self) {
        let Some((step, line, what)) = self.views.review.history.pop() else { return self.offer_to_remove() };
        self.announce_write(&self.workspace.file(REVIEWED), move |app| {
            let is_selected = app.views.review.list.go_to(&line);
            let marks = step.undo(&mut app.editor, &app.workspace.file(REVIEWED));
            if marks.as_ref().is_err_and(may_pass) {
                app.views.review.history.push((step, line, what));
            }
            let groups = marks.map(|marks| app.take_in(marks)).map_err(|error| format!("{error:#}"));
            app.taken_back(what, is_selected, groups);
        });
    }

    /// They may be another reviewer's work, and one `u` too many must not lose it.
    fn offer_to_remove(&mut self) {
        let list = &self.views.review.list;
        let groups: Vec<_> = list.selected().into_iter().flat_map(|entry| groups_of(entry, None)).collect();
        let verdicts = groups.iter().filter(|group| group.ruling().is_some()).count();
        let notes = groups.iter().filter(|group| !group.note().is_empty()).count();
        let found = [(verdicts, "verdict"), (notes, "note")].into_iter().filter(|(count, _)| *count > 0);
        let found: Vec<_> = found.map(|(count, what)| counted(count, what)).collect();
        let Some(line) = list.bookmark().filter(|_| !found.is_empty()) else {
            return self.taken_back("verdict", true, Err("there is no verdict here".into()));
        };
        let what = if verdicts > 0 { "verdict" } else { "note" };
        let remove = deed(move |app| {
            let is_there = app.views.review.list.go_to(&line);
            app.announce_write(&app.workspace.file(REVIEWED), move |app| {
                let groups = if is_there { app.say(None) } else { Err(GONE.into()) };
                app.views.review.history.clear();
                app.taken_back(what, true, groups);
            });
        });
        if self.may_write() {
            let text = format!("This line has {} from earlier, in {REVIEWED}.", found.join(" and "));
            let dialog = Dialog::saying("Remove what was said?", text).on(&["y", "Enter"], "remove", remove);
            self.overlay = Some(Overlay::Dialog(dialog));
        }
    }

    /// `is_selected` if the cursor is on the line that it was said of.
    fn taken_back(&mut self, what: &str, is_selected: bool, groups: Result<usize, String>) {
        match groups {
            Ok(groups) => {
                let line = self.views.review.list.selected().filter(|_| is_selected);
                let on = line.map_or_default(|line| format!(" on “{}”", title_of(line)));
                self.tell(format!("Taken back: {}{on}", counted(groups, what)))
            }
            Err(error) => self.warn(format!("Nothing was taken back: {error}")),
        }
    }
}
