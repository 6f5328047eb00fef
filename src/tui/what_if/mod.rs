//! What-if: a copy of a request, decided as you type.
//!
//! ```text
//! ╭ What if  Unverified peer ─────────╮╭ Decision ──────────────────────────────╮
//! │   caller   agent/intern           ││ BLOCKED  TrustLevelTooLow              │
//! │ * trust    Tr                     ││ ✗ trust  Unverified; needs Trusted     │
//! │ Trusted  ProvisionallyTrusted     ││ Admitted if trust were Trusted         │
//! ╰───────────────────────────────────╯╰────────────────────────────────────────╯
//! ```

mod facts;

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use self::facts::Entry;
use super::action::{Action, Scope};
use super::app::{App, View};
use super::frame;
use super::overlay::{Overlay, Prompt, Typed};
use super::widgets::cursor::Cursor;
use super::widgets::field::Field;
use super::widgets::lines::{clip, draw_pane, fit, flow, wrap};
use super::widgets::style::{self, ACCENT, BAD, BOLD, DIM, PLAIN, WARN};
use super::widgets::trace::{Trace, advice};
use crate::advice::{Variation, involved};
use crate::engine::{Mode, Request};
use crate::files::emit::{self, NewScenario};
use crate::files::workspace::WHAT_IFS;

const LABEL: usize = 16;

pub struct WhatIf {
    name: String,
    pub mode: Option<Mode>,
    original: Request,
    /// The last text that could be read.
    pub request: Request,
    error: Option<String>,
    entries: Vec<Entry>,
    cursor: Cursor,
    /// The line under the cursor.
    field: Field,
}

impl App {
    pub fn what_if_row(&mut self) {
        match self.row().filter(|row| row.problem().is_none()) {
            Some(row) => self.open_what_if(row.name().into(), row.own_mode(), row.request(), row.request()),
            None => self.warn("There is no request to try changes on"),
        }
    }

    /// Opens on `request`, at the fact that decides it. `original` is what changes are marked against.
    pub fn open_what_if(&mut self, name: String, mode: Option<Mode>, original: Request, request: Request) {
        let Some(shown) = self.data.shown() else { return };
        let (policy, entries) = (&shown.table.lens.policy.policy, facts::entries(&request, shown.vocabulary()));
        let deciding = involved(policy, &policy.judge(request.facts(), self.as_if(mode)));
        let at = deciding.first().and_then(|subject| {
            entries.iter().rposition(|entry| entry.is_about(subject) && !entry.label.starts_with(' '))
        });
        let cursor = Cursor { at: at.unwrap_or(0), top: 0 };
        self.views.what_if =
            Some(WhatIf { name, mode, original, request, error: None, entries, cursor, field: Field::default() });
        self.focus_what_if();
    }

    fn focus_what_if(&mut self) {
        if let (Some(what_if), Some(shown)) = (&mut self.views.what_if, self.data.shown()) {
            let entry = &what_if.entries[what_if.cursor.at];
            what_if.field =
                Field::new(&entry.text, entry.completions(&shown.table.lens.policy.policy, shown.vocabulary()));
        }
    }

    pub fn type_what_if(&mut self, event: &Event) {
        self.views.what_if.iter_mut().for_each(|what_if| what_if.change(|field| field.type_in(event)));
    }

    fn save_what_if(&mut self, name: &str) -> Result<(), String> {
        let (Some(what_if), Some(file)) = (&self.views.what_if, self.data.policy()) else { return Ok(()) };
        let (request, mode) = (what_if.request.clone(), self.as_if(what_if.mode));
        let verdict = file.policy.judge(request.facts(), mode);
        let expect = emit::expectation(verdict.status, verdict.code_text(&file.policy));
        let scenario = NewScenario { name: name.into(), mode, request, expect };
        let (name, rewrite) =
            self.editor.add(&self.workspace.file(WHAT_IFS), scenario).map_err(|error| format!("{error:#}"))?;
        self.tell(format!("Saved in {WHAT_IFS} as “{name}”"));
        self.wrote(format!("the what-if “{name}”"), rewrite);
        self.views.what_if = None;
        Ok(())
    }
}

impl WhatIf {
    fn change(&mut self, change: impl FnOnce(&mut Field)) {
        change(&mut self.field);
        self.entries[self.cursor.at].text = self.field.text().into();
        self.error = facts::request(&self.entries).map(|request| self.request = request).err();
    }
}

/// The facts, what stands under them, and the decision.
fn areas(body: Rect) -> (Rect, [Rect; 2], Rect) {
    let [left, right] =
        body.layout(&Layout::horizontal([Constraint::Length((body.width / 2).min(64)), Constraint::Fill(1)]));
    let inner = style::pane("", true).padding(ratatui::widgets::Padding::right(1)).inner(left);
    (left, inner.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(2)]).spacing(1)), right)
}

pub struct WhatIfView;

impl View for WhatIfView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::WhatIf, Scope::Moving, Scope::Rows, Scope::Everywhere]
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        let save = app.views.present.is_none().then_some(Action::SaveScenario);
        [Action::Back, Action::Complete]
            .into_iter()
            .chain(save)
            .chain([Action::TakeAdvice, Action::StartOver])
            .collect()
    }

    fn act(&self, app: &mut App, action: Action) {
        let page = areas(frame::areas(app).body).1[0].height.into();
        let Some(what_if) = &mut app.views.what_if else { return };
        let (name, mode, original) = (what_if.name.clone(), what_if.mode, what_if.original.clone());
        match action {
            Action::Back => {
                if let Some(error) = what_if.error.clone().filter(|_| app.views.present.is_some()) {
                    app.warn(format!("A mistake was left out: {error}"));
                }
                // On a slide, the change stays until it is reset.
                let changed =
                    app.views.what_if.take().map(|what_if| what_if.request).filter(|request| *request != original);
                app.views.present.iter_mut().for_each(|present| present.changed.clone_from(&changed));
            }
            Action::Complete => what_if.change(Field::complete),
            Action::StartOver => app.open_what_if(name, mode, original.clone(), original),
            Action::TakeAdvice => {
                if let (Some(advice), Some(file)) = (app.advisor.advice(), app.data.policy()) {
                    let request = Variation::apply(&advice.changes, &what_if.request, &file.policy);
                    app.open_what_if(name, mode, original, request);
                }
            }
            Action::SaveScenario if what_if.error.is_some() => {
                app.warn("The request has a mistake, so it cannot be saved")
            }
            Action::SaveScenario if app.may_write() => {
                let listener = |app: &mut App, typed: Typed| {
                    if let Typed::Entered(name) = typed { app.save_what_if(name) } else { Ok(()) }
                };
                let hint = format!("It goes into {WHAT_IFS}, and expects the decision that it gets now.");
                let field = Field::new(&format!("{name}, changed"), Vec::new());
                let prompt = Prompt::new("Name the scenario", &hint, field, listener);
                app.overlay = Some(Overlay::Prompt(prompt.writing(app.workspace.file(WHAT_IFS))));
            }
            Action::SaveScenario => {}
            _ => {
                let Some(what_if) = &mut app.views.what_if else { return };
                what_if.cursor.go(
                    if action == Action::Inspect { Action::Down } else { action },
                    what_if.entries.len(),
                    page,
                );
                app.focus_what_if();
            }
        }
    }

    fn click(&self, app: &mut App, at: Position) {
        let list = areas(frame::areas(app).body).1[0];
        if let Some(what_if) = app.views.what_if.as_mut().filter(|_| list.contains(at)) {
            what_if.cursor.at = (what_if.cursor.top + usize::from(at.y - list.y)).min(what_if.entries.len() - 1);
            app.focus_what_if();
        }
    }

    fn settle(&self, app: &mut App) {
        let height = areas(frame::areas(app).body).1[0].height.into();
        app.views.what_if.iter_mut().for_each(|what_if| what_if.cursor.settle(what_if.entries.len(), height));
    }

    fn draw(&self, app: &App, screen: &mut Frame, body: Rect) {
        let (Some(what_if), Some(file), Some(shown)) = (&app.views.what_if, app.data.policy(), app.data.shown()) else {
            return;
        };
        let (left, [list, under], right) = areas(body);
        let title = vec![
            Span::styled("What if  ", BOLD),
            Span::styled(clip(&what_if.name, left.width.saturating_sub(14).into()), DIM),
        ];
        screen.render_widget(style::pane(title, true), left);
        let before = facts::entries(&what_if.original, shown.vocabulary());
        for ((at, entry), line) in what_if.entries.iter().enumerate().skip(what_if.cursor.top).zip(list.rows()) {
            let was = before.iter().find(|old| old.label == entry.label).map_or("", |old| &old.text);
            let (mark, style) = if was == entry.text { (" ", PLAIN) } else { ("*", WARN.bold()) };
            let label = format!("{mark}{} ", fit(&entry.label, LABEL - 1));
            if at == what_if.cursor.at {
                what_if.field.draw(screen, line, Span::styled(label, ACCENT.bold()));
            } else {
                let value = Span::styled(clip(&entry.text, usize::from(line.width).saturating_sub(LABEL + 1)), style);
                screen.render_widget(
                    Line::from(vec![Span::styled(label, if mark == "*" { style } else { DIM }), value]),
                    line,
                );
            }
        }
        let under = Rect { y: under.y.min(list.y.saturating_add(what_if.entries.len() as u16 + 1)), ..under }
            .inner(ratatui::layout::Margin::new(1, 0));
        let completions = what_if.field.completion_lines(under.width.into(), 2);
        let help = if completions.is_empty() {
            wrap(what_if.entries[what_if.cursor.at].about(), DIM, under.width.into())
        } else {
            completions
        };
        screen.render_widget(Paragraph::new(help), under);

        let width = usize::from(right.width.saturating_sub(4));
        let [now, then] = [&what_if.request, &what_if.original]
            .map(|request| file.policy.explain(request.facts(), app.as_if(what_if.mode)));
        let trace = Trace { explanation: &now, policy: file, file: app.short(&file.source.path) };
        let code = now.verdict.code_text(&file.policy);
        let mut outcome = vec![style::status(now.verdict.status).into(), clip(code, width).into()];
        if (then.verdict.status, then.verdict.code_text(&file.policy)) != (now.verdict.status, code) {
            outcome.push(Span::styled(format!("was {}", style::status_words(then.verdict.status)), DIM).into());
        }
        let stages = if width >= 60 { trace.all(width) } else { [trace.failures(width), trace.passes(width)].concat() };
        let lines = match &what_if.error {
            Some(error) => wrap(error, BAD, width),
            None => [flow(outcome, "  ", width), advice(app.advisor.advice(), width), vec![Line::default()], stages]
                .concat(),
        };
        draw_pane(screen, right, style::pane(Span::styled("Decision", BOLD), false), lines, 0, "");
    }
}
