//! Giving verdicts and taking them back.

use crate::files::workspace::REVIEWED;
use crate::review::Group;
use crate::review::verdicts::{self, Ruling, Say};
use crate::text::counted;
use crate::tui::app::App;
use crate::tui::overlay::{Overlay, Prompt, Typed};
use crate::tui::widgets::field::Field;

impl App {
    /// Says something of the selected group, or of those groups of the selected code that have no verdict, or no note, yet.
    fn say(&mut self, say: Option<Say>) -> Result<usize, String> {
        let state = &self.views.review;
        let (section, group) = state.selected().ok_or("there is no group here")?;
        if section.change.is_some() {
            return Err("these requests are judged in the groups above".into());
        }
        let mut groups: Vec<&Group> = group.map_or_else(|| section.groups.iter().collect(), |group| vec![group]);
        if matches!(say, Some(Say::Is(_))) && groups.iter().any(|group| group.ruling().is_none()) {
            groups.retain(|group| group.ruling().is_none());
        }
        if matches!(say, Some(Say::Note(_))) && group.is_none() {
            groups.retain(|group| group.note().is_empty());
        }
        let (count, at) = (groups.len(), state.cursor.at);
        let step =
            verdicts::give(&self.workspace.file(REVIEWED), &groups, say).map_err(|error| format!("{error:#}"))?;
        self.views.review.history.push((step, at));
        self.catch_up();
        Ok(count)
    }

    pub(super) fn judge(&mut self, ruling: Ruling) {
        match self.may_write().then(|| self.say(Some(Say::Is(ruling)))) {
            Some(Ok(groups)) => {
                self.tell(format!("{} judged {ruling}, in {REVIEWED}; u takes it back", counted(groups, "group")));
                let state = &mut self.views.review;
                let (here, super::Line(section, group)) = (state.cursor.at, state.lines[state.cursor.at]);
                // A code's verdict covers the lines of its groups too.
                let last =
                    state.lines.iter().rposition(|line| line.0 == section).filter(|_| group.is_none()).unwrap_or(here);
                state.cursor.at =
                    state.next_open(last, true).filter(|next| !(here..=last).contains(next)).unwrap_or(here);
                state.just_judged = Some(here);
            }
            Some(Err(error)) => self.warn(format!("No verdict: {error}")),
            None => {}
        }
    }

    /// A note goes on the line just judged if the cursor has not been moved since, so `x` and then `m` belong together.
    pub(super) fn ask_note(&mut self, just_judged: Option<usize>) {
        let state = &mut self.views.review;
        state.cursor.at = just_judged.unwrap_or(state.cursor.at);
        let Some((section, group)) = state.selected() else { return };
        let (title, note) = group
            .map_or((section.title(), String::new()), |group| (group.label(), crate::text::one_line(&group.note())));
        let listener = |app: &mut App, typed: Typed| {
            if let Typed::Entered(note) = typed { app.say(Some(Say::Note(note))).map(drop) } else { Ok(()) }
        };
        if self.may_write() {
            let field = Field::new(&note, Vec::new()).unselected();
            self.overlay = Some(Overlay::Prompt(Prompt::new(
                &format!("Note on {title}"),
                "It is saved with the verdict.",
                field,
                listener,
            )));
        }
    }

    /// Undoes this session's last verdict or, with none left, removes the selected line's.
    pub(super) fn take_back(&mut self) {
        let has_verdict = |(section, group): (&crate::review::Section, Option<&Group>)| {
            group.map_or(&section.groups[..], std::slice::from_ref).iter().any(|group| !group.judgements.is_empty())
        };
        let result = match self.views.review.history.pop() {
            Some((step, at)) => {
                self.views.review.cursor.at = at;
                step.undo(&self.workspace.file(REVIEWED)).map_err(|error| format!("{error:#}"))
            }
            None if !self.views.review.selected().is_some_and(has_verdict) => Err("there is no verdict here".into()),
            None if !self.may_write() => return,
            None => self.say(None).map(|_| self.views.review.history.clear()),
        };
        self.catch_up();
        match result {
            Ok(()) => self.tell("Taken back"),
            Err(error) => self.warn(format!("Nothing was taken back: {error}")),
        }
    }
}
