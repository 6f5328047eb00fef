//! The room picks the decision, then the stage. Its first answer is the one that counts.

use ratatui::text::{Line, Span};

use super::{Present, Scene};
use crate::engine::{Stage, Status, Word};
use crate::lesson;
use crate::tui::action::Action;
use crate::tui::widgets::lines::{Lines, fit, flow, hang, wrap_spans};
use crate::tui::widgets::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, PLAIN, SELECTED};

const STATUSES: [Status; 5] =
    [Status::Allowed, Status::Blocked, Status::RequiresApproval, Status::WouldBlock, Status::WouldRequireApproval];

#[derive(Default)]
pub struct Question {
    /// Once it is picked, the stage is asked for.
    status: Option<Status>,
    /// Nothing at first, so that one click too many answers nothing.
    highlighted: Option<usize>,
}

pub struct Answer {
    said: String,
    /// What was right when the room answered.
    pub truth: String,
}

impl Question {
    /// Goes back from the stage to the decision. Returns whether it was at the stage.
    pub fn take_back(&mut self) -> bool {
        std::mem::take(self).status.is_some()
    }
}

fn words(status: Status, stage: Option<Stage>) -> String {
    style::status_words(status) + &stage.map_or_default(|stage| format!(" at {stage}"))
}

impl Answer {
    pub fn is_right(&self) -> bool {
        self.said == self.truth
    }

    pub fn line(&self) -> Line<'static> {
        match self.is_right() {
            true => Span::styled("✓ The room was right", GOOD.bold()).into(),
            false => Span::styled(format!("✗ The room said {}", self.said), BAD.bold()).into(),
        }
    }
}

impl Present {
    /// `key` is the character of the key that was pressed.
    pub(super) fn answer(&mut self, action: Action, key: Option<char>) {
        let Some(scene) = self.scene() else { return };
        let explanation = scene.explain();
        let (slide, stages, truth) = (scene.key(), lesson::gates(&explanation), explanation.verdict);
        let question = &mut self.question;
        let count = if question.status.is_some() { stages.len().max(1) } else { STATUSES.len() };
        let picked = match (action, question.highlighted) {
            (Action::Pick, _) => {
                key.and_then(|key| key.to_digit(10)?.checked_sub(1)).map_or(count, |digit| digit as usize)
            }
            (_, None) => return question.highlighted = Some(0),
            (Action::NextChoice, Some(at)) => return question.highlighted = Some((at + 1) % count),
            (Action::PreviousChoice, Some(at)) => return question.highlighted = Some((at + count - 1) % count),
            (_, Some(at)) => at,
        };
        let said = match (question.status, STATUSES.get(picked)) {
            _ if picked >= count => return,
            (None, Some(&status)) if status != Status::Allowed && !stages.is_empty() => {
                return *question = Question { status: Some(status), highlighted: None };
            }
            (None, status) => words(status.copied().unwrap_or(Status::Allowed), None),
            (Some(status), _) => words(status, stages.get(picked).copied()),
        };
        self.answers.insert(slide, Answer { said, truth: words(truth.status, truth.stage()) });
        self.go_to(self.at, true);
        // A matrix's table is read from its first page.
        self.step = if self.scene().is_some_and(|scene| scene.is_table) { 1 } else { usize::MAX };
    }

    /// What each stage asks of this request, which the room needs to know, and the choices.
    pub(super) fn question_lines(&self, scene: &Scene, width: usize, height: usize) -> Lines {
        let (explanation, question) = (scene.explain(), &self.question);
        let stages = lesson::gates(&explanation);
        let number = |at: usize| if at < 9 { format!("{} ", at + 1) } else { "  ".into() };
        let choices = STATUSES.iter().enumerate().map(|(at, status)| {
            let style = style::of_status(*status).bold();
            Span::styled(
                format!(" {}{} ", number(at), style::status_words(*status)),
                if Some(at) == question.highlighted { style.reversed() } else { style },
            )
            .into()
        });
        let ask = match question.status {
            None => [vec![Line::styled("What happens to it?", BOLD)], flow(choices, " ", width)].concat(),
            Some(status) => {
                vec![Line::from(vec![style::status(status), Span::styled(", you say. At which stage?", BOLD)])]
            }
        };

        let label = stages.iter().map(|stage| stage.text().len()).max().unwrap_or(0);
        let demand = |(at, stage): (usize, &Stage)| {
            let is_asked = question.status.is_some();
            let name = format!(" {}{} ", if is_asked { number(at) } else { String::new() }, fit(stage.text(), label));
            (
                Span::styled(name, if is_asked && Some(at) == question.highlighted { SELECTED.bold() } else { ACCENT }),
                explanation.demand(*stage),
            )
        };
        let (all, room): (Vec<_>, _) =
            (stages.iter().enumerate().map(demand).collect(), height.saturating_sub(ask.len() + 2));
        let mut demands: Lines =
            all.iter().flat_map(|(name, text)| hang(vec![name.clone(), " ".into()], text, PLAIN, width)).collect();
        if demands.len() > room {
            let packed = |(name, text): &(Span<'static>, String)| {
                wrap_spans(
                    &[Span::styled(name.content.trim_end().to_owned(), name.style), format!(" {text}").into()],
                    width,
                )
            };
            demands = flow(all.iter().flat_map(packed), " ", width);
        }
        [vec![Line::styled("The policy asks", DIM)], demands, vec![Line::default()], ask].concat()
    }
}
