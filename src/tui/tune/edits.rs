//! What each key does to each kind of setting.

use super::form::{Addition, Kind, Setting, Suggest};
use crate::engine::{Action as Then, Number, RuleKey, Side, Word};
use crate::files::edit::{Step, Tree};
use crate::files::syntax::Data;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::overlay::{Dialog, Overlay, Prompt, Typed, deed};
use crate::tui::widgets::field::Field;

const CONDITION_HINT: &str =
    "Such as  intent: refund, attributes.amount: {above: 500}   or  [{…}, {…}]  for any of several.";

/// From the draft's tree and the saved one, to the next tree.
trait Edit: Fn(&Tree, &Tree) -> Tree + 'static {}
impl<F: Fn(&Tree, &Tree) -> Tree + 'static> Edit for F {}

/// A value, spelled as in the saved file if it is the one there, so that stepping back leaves nothing to save.
fn set(path: &[Step], value: Option<Tree>) -> impl Edit + use<> {
    let path = path.to_vec();
    move |tree: &Tree, saved: &Tree| {
        let is_same_word = |old: &&Tree| {
            old.text().ok().zip(value.as_ref().and_then(|new| new.text().ok())).is_some_and(|(old, new)| old == new)
        };
        tree.with(&path, saved.at(&path).filter(is_same_word).or(value.as_ref()).cloned())
    }
}

/// The next rounder number: 900, 1000, 1100 and so on.
fn stepped(number: f64, up: bool) -> f64 {
    let unit = 10u64.pow((if up { number } else { number - 0.5 }.max(10.0) as u64).ilog10() - 1) as f64;
    (if up { (number / unit).floor() + 1.0 } else { (number / unit).ceil() - 1.0 } * unit).max(0.0)
}

fn condition(text: &str) -> Result<Tree, String> {
    Tree::typed(&if text.starts_with(['{', '[']) { text.into() } else { format!("{{{text}}}") }).map_err(|problem| {
        let is_limit = |after: &str| after.trim_start_matches(['=', ' ']).starts_with(|c: char| c.is_ascii_digit());
        if text.split(['<', '>']).skip(1).any(is_limit) {
            "write a limit as in `tokens: {above: 500}`".into()
        } else {
            problem
        }
    })
}

impl App {
    fn try_edit(&mut self, edit: impl Fn(&Tree, &Tree) -> Tree) -> Result<(), String> {
        self.data.with_draft(|draft| draft.edit(edit(draft.tree(), draft.saved_tree()))).unwrap_or(Ok(()))
    }

    pub fn edit_draft(&mut self, edit: impl Fn(&Tree, &Tree) -> Tree) {
        if let Err(error) = self.try_edit(edit) {
            self.warn(format!("Not changed: {error}"));
        }
    }

    /// Makes an edit after saying that it switches a check off.
    fn confirm_off(&mut self, line: &Setting, edit: impl Edit) {
        let key = line.path.last().map_or_default(ToString::to_string);
        let warning = format!("With {key} empty, its check is off: it no longer refuses anything.");
        let dialog = Dialog::saying("Switch this check off?", warning).on(
            &["Enter", "y"],
            "switch it off",
            deed(move |app| app.edit_draft(&edit)),
        );
        self.overlay = Some(Overlay::Dialog(dialog));
    }

    pub(super) fn edit_setting(&mut self, line: &Setting, action: Action) {
        let (path, tune) = (line.path.clone(), &mut self.views.tune);
        // Space goes round, and the arrows stop at the ends.
        let step = |at: usize, count: usize| match action {
            Action::Less => at.saturating_sub(1),
            Action::More => (at + 1).min(count - 1),
            _ => (at + 1) % count,
        };
        match (&line.kind, action) {
            (Kind::Group { is_open: true }, Action::Less | Action::Change) => _ = tune.open.remove(&line.id),
            (Kind::Group { .. }, Action::More | Action::Change) => _ = tune.open.insert(line.id.clone()),
            (Kind::NoGate, Action::More | Action::Change) => self.edit_draft(set(&path, Some(Tree::empty_map()))),
            (&Kind::Entry { is_listed, is_last }, Action::Change | Action::Delete) => {
                let (name, listed) = (line.label.clone(), !is_listed && action == Action::Change);
                let edit = move |tree: &Tree, saved: &Tree| tree.with_name(&path, &name, listed, saved);
                if is_last { self.confirm_off(line, edit) } else { self.edit_draft(edit) }
            }
            (Kind::Add(..), Action::Delete) => {}
            (_, Action::Delete) if !line.is_written => self.warn(format!("{} is not set", line.label)),
            (_, Action::Delete) => match self.try_edit(set(&path, None)) {
                Ok(()) => self.tell(format!("Deleted {} from the draft; u brings it back", line.label)),
                Err(error) => self.warn(format!("Not deleted, since without it the policy has a mistake: {error}")),
            },
            (Kind::Choice { words, at }, _) if step(*at, words.len()) != *at => {
                self.edit_draft(set(&path, words[step(*at, words.len())].map(Tree::bare)))
            }
            (Kind::Edge { levels, at }, _) => {
                let (levels, to) = (levels.clone(), step(at.map_or(0, |at| at + 1), levels.len() + 1).checked_sub(1));
                let edit = move |tree: &Tree, saved: &Tree| tree.with_edge(&path, &levels, to, saved);
                if to.is_none() && at.is_some() { self.confirm_off(line, edit) } else { self.edit_draft(edit) }
            }
            (Kind::Number, Action::Less | Action::More) => {
                let number = stepped(line.value.parse().unwrap_or(0.0), action == Action::More);
                // Zero means no limit, which is no step down from one.
                self.edit_draft(set(
                    &path,
                    Number::from_f64(number.max(1.0)).filter(|_| line.is_written || number > 0.0).map(Tree::bare),
                ));
            }
            (Kind::Number, Action::Change) => {
                self.ask_value(line, &line.about, Suggest::Nothing, |text| Ok(Tree::bare(text)))
            }
            (Kind::Condition, Action::Change) => {
                // A list stays one, so that its last clause keeps its place and its comments.
                let saved = self.data.draft().and_then(|draft| draft.saved_tree().at(&path));
                let is_list = saved.is_some_and(|saved| matches!(saved.data, Data::List(_)));
                let enlisted = move |typed: Tree| if is_list { Tree::of_list(typed.items().to_vec()) } else { typed };
                self.ask_value(line, CONDITION_HINT, Suggest::Nothing, move |text| condition(text).map(enlisted));
            }
            (Kind::Text(suggest), Action::Change) => {
                let was_bare =
                    self.data.draft().and_then(|draft| draft.tree().at(&path)).is_some_and(|old| old.number().is_ok());
                let read = move |text: &str| {
                    Ok(if was_bare && Number::parse(text).is_some() { Tree::bare(text) } else { Tree::of_text(text) })
                };
                self.ask_value(line, &line.about, *suggest, read);
            }
            (Kind::Add(addition, suggest), Action::Change | Action::More) => self.ask_name(line, *addition, *suggest),
            (_, Action::Less) if !matches!(line.kind, Kind::Choice { .. }) => {
                let parent = tune.lines[..tune.cursor.at].iter().rposition(|above| above.depth < line.depth);
                tune.cursor.at = parent.unwrap_or(tune.cursor.at);
            }
            _ => {}
        }
    }

    /// Opens a prompt whose text is tried on the rows at each key, and made an edit on Enter. The cursor then goes to
    /// any setting that it `adds`.
    fn ask(
        &mut self,
        title: &str,
        hint: &str,
        field: Field,
        adds: Option<Vec<Step>>,
        edit: impl Fn(&Tree, &Tree, &str) -> Result<Tree, String> + 'static,
    ) {
        let listener = move |app: &mut App, typed: Typed| {
            let result = app.data.with_draft(|draft| {
                draft.preview(None)?;
                match typed {
                    Typed::SoFar(text) => draft.preview(Some(edit(draft.tree(), draft.saved_tree(), text)?)),
                    Typed::Entered(text) => draft.edit(edit(draft.tree(), draft.saved_tree(), text)?),
                    Typed::Cancelled => Ok(()),
                }
            });
            result.unwrap_or(Ok(()))?;
            adds.iter().filter(|_| matches!(typed, Typed::Entered(_))).for_each(|path| app.views.tune.reveal(path));
            Ok(())
        };
        self.overlay = Some(Overlay::Prompt(Prompt::new(title, hint, field, listener)));
    }

    fn offered(&self, suggest: Suggest) -> Vec<String> {
        self.data.shown().map_or_default(|shown| suggest.values(&shown.table.lens.policy.policy, shown.vocabulary()))
    }

    fn ask_value(
        &mut self,
        line: &Setting,
        hint: &str,
        suggest: Suggest,
        read: impl Fn(&str) -> Result<Tree, String> + 'static,
    ) {
        let (path, written, shown) =
            (line.path.clone(), line.value.clone(), crate::text::one_line(&line.value).into_owned());
        let field = Field::new(&shown, self.offered(suggest));
        let field = if shown.contains(' ') { field.unselected() } else { field };
        self.ask(&line.label, hint, field, None, move |tree, saved, text| {
            // Text of several lines is shown as one, and stays as it was unless it is changed.
            let text = if text == shown { &written } else { text };
            Ok(set(&path, (!text.is_empty()).then(|| read(text)).transpose()?)(tree, saved))
        });
    }

    fn ask_name(&mut self, line: &Setting, addition: Addition, suggest: Suggest) {
        let (path, field) = (line.path.clone(), Field::new("", self.offered(suggest)));
        let title = format!("Add to {}", path.last().map_or_default(ToString::to_string));
        if addition == Addition::Name {
            let add = move |tree: &Tree, saved: &Tree, name: &str| {
                Ok(if name.is_empty() { tree.clone() } else { tree.with_name(&path, name, true, saved) })
            };
            return self.ask(&title, "A name, or a pattern with * at its start or end.", field, None, add);
        }
        let listener = move |app: &mut App, typed: Typed| match typed {
            Typed::Entered(name) if !name.is_empty() && addition == Addition::Rule => {
                app.ask_rule(&path, name);
                Ok(())
            }
            Typed::Entered(name) if !name.is_empty() => app.add_profile(&path, name, addition),
            _ => Ok(()),
        };
        let hint =
            if addition == Addition::Rule { "Its id, which is also the code of its decisions." } else { "Its name." };
        self.overlay = Some(Overlay::Prompt(Prompt::new(&title, hint, field, listener)));
    }

    fn add_profile(&mut self, table: &[Step], name: &str, addition: Addition) -> Result<(), String> {
        let path = [table, &[Step::Named(name.into())]].concat();
        let sides = Side::ALL.iter().filter(|_| addition == Addition::Boundary).map(|side| (side, Tree::of_list([])));
        let added = self.data.with_draft(|draft| match draft.tree().at(&path) {
            Some(_) => Ok(()),
            None => draft.edit(draft.tree().with(&path, Some(Tree::of_map(sides)))),
        });
        self.views.tune.reveal(&path);
        added.unwrap_or(Ok(()))
    }

    fn ask_rule(&mut self, rules: &[Step], id: &str) {
        let count = self.data.policy().map_or(0, |file| file.policy.rules.len());
        let (path, id) = ([rules, &[Step::Index(count)]].concat(), id.to_owned());
        self.views.tune.open.insert(super::form::id(&path));
        self.ask(
            &format!("{id} blocks when"),
            CONDITION_HINT,
            Field::default(),
            Some(path.clone()),
            move |tree, _, text| {
                let when = condition(text)?;
                let rule = [
                    (RuleKey::Id, Tree::of_text(&id)),
                    (RuleKey::When, when),
                    (RuleKey::Then, Tree::bare(Then::Block)),
                ];
                Ok(tree.with(&path, Some(Tree::of_map(rule))))
            },
        );
    }
}
