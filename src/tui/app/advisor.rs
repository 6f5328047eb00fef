//! Keeps "Admitted if…" in step with the request on screen, off the thread that draws.

use std::sync::Arc;

use super::{App, Lane};
use crate::advice::{Advice, advise};
use crate::engine::{Mode, Request};
use crate::files::PolicyFile;

#[derive(Clone)]
pub struct Question {
    policy: Arc<PolicyFile>,
    request: Request,
    as_if: Option<Mode>,
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.policy, &other.policy) && self.request == other.request && self.as_if == other.as_if
    }
}

#[derive(Default)]
pub struct Advisor {
    asked: Option<Question>,
    answer: Option<Advice>,
}

impl Advisor {
    pub fn advice(&self) -> Option<&Advice> {
        self.answer.as_ref()
    }

    pub fn is_thinking(&self) -> bool {
        self.asked.is_some() && self.answer.is_none()
    }
}

impl App {
    /// The mode that a request is judged in, given the one that its scenario asks for.
    pub fn as_if(&self, own: Option<Mode>) -> Option<Mode> {
        own.or(self.data.enforce.then_some(Mode::Enforce))
    }

    /// Starts on the request on screen, if it is a new one.
    pub(super) fn ask_for_advice(&mut self) {
        let question = self.question();
        if question == self.advisor.asked {
            return;
        }
        self.advisor = Advisor { asked: question.clone(), answer: None };
        let Some(question) = question else { return };
        self.in_background(Lane::Advice, move || {
            let advice = advise(&question.policy.policy, &question.request, question.as_if);
            move |app: &mut Self| {
                if Some(question) == app.advisor.asked {
                    app.advisor.answer = Some(advice);
                }
            }
        });
    }

    fn question(&self) -> Option<Question> {
        if let Some(what_if) = &self.views.what_if {
            return Some(Question {
                policy: self.data.policy()?.clone(),
                request: what_if.request.clone(),
                as_if: self.as_if(what_if.mode),
            });
        }
        let row = self.row().filter(|row| row.problem().is_none())?;
        Some(Question { policy: row.lens().policy.clone(), request: row.request(), as_if: row.as_if() })
    }
}
