//! Present: scenarios as slides, one keypress at a time.

mod big;
mod draw;
mod gates;
mod matrix;
mod quiz;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use self::quiz::{Answer, Question};
use super::action::{Action, Scope};
use super::app::{App, View};
use super::overlay::{Dialog, Item, Overlay, Picker, deed};
use crate::engine::{Explanation, Request};
use crate::files::workspace::{REVIEWED, WHAT_IFS};
use crate::lesson::{self, Slide};
use crate::table::{Row, Table};

#[derive(Clone, Copy, PartialEq)]
pub enum Show {
    Lesson,
    Quiz,
}

/// What a slide is known by across reloads.
type Key = (PathBuf, String);

fn key(slide: &Slide, table: &Table) -> Key {
    (slide.row(table).sheet().path.clone(), slide.name(table))
}

pub struct Present {
    show: Show,
    /// The slides, and the table that they point into.
    deck: Vec<Slide>,
    table: Option<Arc<Table>>,
    /// One past the last slide is the closing one.
    at: usize,
    /// How many keypresses into the slide. Past its last step, the decision has landed.
    step: usize,
    /// The page, where the step's text is more than the screen holds.
    page: usize,
    /// The slide's request after a what-if.
    pub changed: Option<Request>,
    question: Question,
    answers: HashMap<Key, Answer>,
}

/// The slide on screen.
struct Scene<'a> {
    table: &'a Table,
    slide: &'a Slide,
    row: Row<'a>,
    request: Request,
    /// It shows a matrix's table, and not one request.
    is_table: bool,
    is_quiz: bool,
}

impl Scene<'_> {
    fn explain(&self) -> Explanation<'_> {
        self.row.policy().explain(self.request.facts(), self.row.as_if())
    }

    fn key(&self) -> Key {
        key(self.slide, self.table)
    }
}

impl Present {
    pub fn new(show: Show) -> Self {
        Self {
            show,
            deck: Vec::new(),
            table: None,
            at: 0,
            step: 0,
            page: 0,
            changed: None,
            question: Question::default(),
            answers: HashMap::new(),
        }
    }

    pub fn is_quiz(&self) -> bool {
        self.show == Show::Quiz
    }

    /// Whether a quiz is under way, with answers that only its last slide sums up.
    pub fn has_score(&self) -> bool {
        !self.answers.is_empty() && self.at < self.deck.len()
    }

    fn scene_at(&self, at: usize) -> Option<Scene<'_>> {
        let (table, slide) = (self.table.as_deref()?, self.deck.get(at)?);
        let (row, changed) = (slide.row(table), self.changed.as_ref().filter(|_| at == self.at));
        let mut scene = Scene {
            table,
            slide,
            row,
            request: changed.cloned().unwrap_or_else(|| row.request()),
            is_table: false,
            is_quiz: self.is_quiz(),
        };
        scene.is_table = slide.matrix().is_some() && changed.is_none() && !self.asks(slide, table);
        Some(scene)
    }

    fn scene(&self) -> Option<Scene<'_>> {
        self.scene_at(self.at)
    }

    /// Whether the room has yet to answer.
    fn asks(&self, slide: &Slide, table: &Table) -> bool {
        self.show == Show::Quiz && !self.answers.contains_key(&key(slide, table))
    }

    fn is_asking(&self) -> bool {
        self.scene().is_some_and(|scene| self.asks(scene.slide, scene.table))
    }

    /// The step at which the slide shows all that it has.
    fn last_step(&self, area: Rect) -> usize {
        match self.scene() {
            Some(scene) if scene.is_table => matrix::parts(&scene, area),
            Some(scene) if matches!(scene.slide, Slide::Scenario(_)) => lesson::journey(&scene.explain()) + 1,
            _ => 0,
        }
    }

    /// A slide that is come back to, or that the room has answered, shows its decision.
    fn go_to(&mut self, at: usize, landed: bool) {
        (self.at, self.changed, self.question) = (at.min(self.deck.len()), None, Question::default());
        (self.step, self.page) = (if landed || self.show == Show::Quiz { usize::MAX } else { 0 }, 0);
    }

    fn list(&self) -> Picker {
        let item = |(at, slide, table): (usize, &Slide, &Table)| {
            let name = if self.asks(slide, table) { "A question".into() } else { slide.name(table) };
            let indent = if matches!(slide, Slide::Title(_)) || self.show == Show::Quiz { "" } else { "  " };
            let go = deed(move |app| app.views.present.iter_mut().for_each(|present| present.go_to(at, false)));
            Item {
                label: format!("{:>2} {indent}{name}", at + 1),
                detail: String::new(),
                tag: if at == self.at { "here" } else { "" }.into(),
                deed: go,
            }
        };
        let slides = self.deck.iter().enumerate().filter_map(|(at, slide)| Some((at, slide, self.table.as_deref()?)));
        Picker::new("Slides", slides.map(item).collect()).starting_at(self.at)
    }
}

impl App {
    /// Starts at the selected row's slide or, on the first row, at the first slide.
    pub fn start_presenting(&mut self) {
        let selected =
            self.row().filter(|row| self.views.grid.cursor.at > 0 && !row.sheet().is_log()).map(|row| row.id);
        self.views.present = Some(Present::new(Show::Lesson));
        PresentView.settle(self);
        for present in self.views.present.iter_mut() {
            let holds = |slide: &Slide| matches!(slide, Slide::Scenario(rows) if selected.is_some_and(|row| rows.starts_by(row)));
            present.go_to(present.deck.iter().rposition(holds).unwrap_or(0), false);
        }
    }
}

pub struct PresentView;

impl View for PresentView {
    fn scopes(&self, app: &App) -> &'static [Scope] {
        let is_asking = app.views.present.as_ref().is_some_and(Present::is_asking);
        if is_asking { &[Scope::Quiz, Scope::Present, Scope::Everywhere] } else { &[Scope::Present, Scope::Everywhere] }
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        use Action::{
            Answer, Enforce, Leave, NextChoice, NextSlide, Onward, Quiz, Reset, Reveal, SlideWhatIf, Slides, StepBack,
        };
        let Some(present) = app.views.present.as_ref().filter(|present| !present.deck.is_empty()) else {
            return vec![Leave];
        };
        if present.is_asking() {
            return vec![NextChoice, Answer, NextSlide, Slides];
        }
        let reset = (present.changed.is_some() || app.data.enforce).then_some(Reset);
        reset.into_iter().chain([Onward, StepBack, SlideWhatIf, Slides, Reveal, Enforce, Quiz, Leave]).collect()
    }

    fn act(&self, app: &mut App, action: Action) {
        let has_more = |present: &Present| present.page + 1 < draw::pages(app, present);
        let turns_page = action == Action::Onward && app.views.present.as_ref().is_some_and(has_more);
        let Some(present) = &mut app.views.present else { return };
        let (at, last, page) = (present.at, present.last_step(app.area), std::mem::take(&mut present.page));
        match action {
            Action::Onward if turns_page => present.page = page + 1,
            Action::StepBack if page > 0 => present.page = page - 1,
            Action::NextChoice | Action::PreviousChoice | Action::Answer | Action::Pick => {
                present.answer(action, app.last_key)
            }
            Action::StepBack if present.question.take_back() => {}
            Action::Onward if present.step < last => present.step += 1,
            Action::Onward | Action::NextSlide if at < present.deck.len() => present.go_to(at + 1, false),
            Action::StepBack if present.step.min(last) > 0 && present.show == Show::Lesson => {
                present.step = present.step.min(last) - 1
            }
            Action::StepBack | Action::PreviousSlide if at > 0 => present.go_to(at - 1, action == Action::StepBack),
            Action::Reveal => present.step = usize::MAX,
            Action::Slides => app.overlay = Some(Overlay::Picker(present.list())),
            Action::Quiz | Action::Leave if present.is_quiz() && at < present.deck.len() => {
                let end =
                    deed(move |app| app.views.present = (action == Action::Quiz).then(|| Present::new(Show::Lesson)));
                let dialog = Dialog::saying("End the quiz?", "The score is lost, and the answers will show.".into());
                app.overlay = Some(Overlay::Dialog(dialog.on(&["y", "Enter"], "end it", end)));
            }
            Action::Quiz => *present = Present::new(if present.show == Show::Quiz { Show::Lesson } else { Show::Quiz }),
            Action::Leave if !app.data.query.is_empty() && app.data.shown().is_some_and(|shown| shown.len() == 0) => {
                app.go_back()
            }
            Action::Leave => app.views.present = None,
            Action::Reset => {
                present.changed = None;
                app.data.set_enforce(app.launch.enforce);
            }
            Action::SlideWhatIf if present.is_asking() => app.warn("Answer first: a what-if would show the decision"),
            Action::SlideWhatIf => {
                let scene = present.scene().filter(|scene| matches!(scene.slide, Slide::Scenario(_)));
                if let Some((name, mode, original, request)) =
                    scene.map(|scene| (scene.key().1, scene.row.own_mode(), scene.row.request(), scene.request))
                {
                    present.step = usize::MAX;
                    app.open_what_if(name, mode, original, request);
                }
            }
            _ => {}
        }
    }

    fn click(&self, app: &mut App, _: Position) {
        if !app.views.present.as_ref().is_some_and(Present::is_asking) {
            self.act(app, Action::Onward);
        }
    }

    /// A save shows in place: the slide is found again by its name.
    fn settle(&self, app: &mut App) {
        let (Some(present), Some(shown)) = (&mut app.views.present, app.data.shown()) else { return };
        if present.table.as_ref().is_none_or(|table| !Arc::ptr_eq(table, &shown.table)) {
            let (key, had_ended) =
                (present.scene().map(|scene| scene.key()), present.at > 0 && present.at == present.deck.len());
            present.deck = lesson::deck(&shown.table, &shown.selection, present.show == Show::Quiz);
            // `gatelab present` shows what it was given, as its handout does, and not the what-ifs beside that.
            if app.launch.show.is_some() {
                let others = [REVIEWED, WHAT_IFS].map(|name| app.workspace.file(name));
                let others = others.map(|path| Some(path).filter(|path| !app.workspace.covers(path)));
                present
                    .deck
                    .retain(|slide| !others.iter().flatten().any(|path| *path == slide.row(&shown.table).sheet().path));
            }
            present.table = Some(shown.table.clone());
            let is_it = |slide: &Slide| {
                key.as_ref().is_some_and(|(path, name)| {
                    slide.row(&shown.table).sheet().path == *path && slide.name(&shown.table) == *name
                })
            };
            match present
                .deck
                .get(present.at)
                .is_some_and(is_it)
                .then_some(present.at)
                .or_else(|| present.deck.iter().position(is_it))
            {
                Some(at) => present.at = at,
                None => present.go_to(if had_ended { usize::MAX } else { present.at }, false),
            }
        }
    }

    fn draw(&self, app: &App, screen: &mut Frame, area: Rect) {
        app.views.present.iter().for_each(|present| draw::slide(app, present, screen, area));
    }
}
