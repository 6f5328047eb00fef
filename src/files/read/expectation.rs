//! What a scenario expects of its decision.

use std::fmt;

use crate::engine::{Policy, Side, Stage, Status, Verdict, Word, words};
use crate::files::syntax::{Data, Mistake, Node, Read, Span};
use crate::text::{self, brief};

words! {
    pub enum ExpectKey {
        /// The decision's status.
        Status = "status",
        /// Whether the request gets in.
        Admitted = "admitted",
        /// A built-in code or a rule's id.
        Code = "code",
        /// The stage that decides; null for none.
        Stage = "stage",
        /// The side of the boundary at fault.
        Boundary = "boundary",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expectation {
    pub status: Option<Status>,
    pub admitted: Option<bool>,
    pub code: Option<String>,
    /// `Some(None)` expects that no stage fires.
    pub stage: Option<Option<Stage>>,
    pub boundary: Option<Side>,
}

/// The statuses that a scenario can get.
pub fn statuses() -> impl Iterator<Item = &'static str> {
    Status::ALL.iter().filter(|status| **status != Status::Invalid).map(|status| status.text())
}

fn status(text: &str) -> Result<Status, Mistake> {
    let unknown =
        || Mistake::at(Span::default(), format!("unknown status `{}`", brief(text))).suggest(text, statuses());
    Status::parse(text).filter(|status| *status != Status::Invalid).ok_or_else(unknown)
}

impl Expectation {
    /// Reads a status, a code or `STATUS / CODE`.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let text = text.trim();
        let (status, code) = match text.split_once('/').map(|(left, right)| (left.trim(), right.trim())) {
            // A rule's id may hold a slash, but not one with a space before it.
            Some((left, code)) if Status::parse(left).is_some() || text.contains(" /") => {
                (Some(status(left)?), Some(code))
            }
            _ if Status::parse(text).is_some() => (Some(status(text)?), None),
            _ => (None, Some(text)),
        };
        if code == Some("") {
            return Err(empty(Span::default()));
        }
        Ok(Self { status, code: code.map(String::from), ..Self::default() })
    }

    pub fn read(node: &Node) -> Read<Self> {
        let here = |node: &Node, mistake| Mistake { span: node.span, ..mistake };
        if !matches!(node.data, Data::Map(_)) {
            return Ok(Self::parse(node.text()?).map_err(|mistake| here(node, mistake))?);
        }
        let mut expect = Self::default();
        node.fields(|key, entry| {
            let (key, node) = (key.ok_or_else(|| entry.unknown::<ExpectKey>())?, &entry.value);
            match key {
                ExpectKey::Stage if matches!(node.data, Data::Null) && !node.span.range().is_empty() => {
                    expect.stage = Some(None)
                }
                _ if node.is_blank() => return Err(empty(entry.key_span).into()),
                ExpectKey::Status => expect.status = Some(status(node.text()?).map_err(|mistake| here(node, mistake))?),
                ExpectKey::Admitted => expect.admitted = Some(node.flag()?),
                ExpectKey::Code => expect.code = Some(node.text()?.into()),
                ExpectKey::Stage => expect.stage = Some(Some(node.word("stage")?)),
                ExpectKey::Boundary => expect.boundary = Some(node.word("boundary")?),
            }
            Ok(())
        })?;
        if expect == Self::default() { Err(empty(node.span).into()) } else { Ok(expect) }
    }

    pub fn is_met(&self, verdict: &Verdict, policy: &Policy) -> bool {
        !self.is_hidden_by_dry_run(verdict)
            && self.status.is_none_or(|status| status == verdict.status)
            && self.admitted.is_none_or(|admitted| admitted == verdict.status.admitted())
            && self.code.as_ref().is_none_or(|code| code == verdict.code_text(policy))
            && self.stage.is_none_or(|stage| stage == verdict.stage())
            && self.boundary.is_none_or(|side| Some(side) == verdict.boundary())
    }

    /// A code alone must not keep passing once enforcement is switched off.
    fn is_hidden_by_dry_run(&self, verdict: &Verdict) -> bool {
        self.status.is_none() && self.admitted.is_none() && verdict.status.is_dry_run()
    }

    /// Why it is not met, where expected and actual side by side would not show it.
    pub fn hint(&self, verdict: &Verdict, policy: &Policy) -> Option<String> {
        match &self.code {
            Some(code) if !policy.codes().any(|known| known == code) => {
                let near = text::nearest(code, policy.codes().chain(statuses().map(|status| status as &str)));
                let suggestion = match near {
                    Some(near) => format!("; did you mean `{}`?", brief(near)),
                    None => format!(", and a status is {}", text::either(statuses().collect::<Vec<_>>().iter(), 9)),
                };
                Some(format!("this policy cannot give the code `{}`{suggestion}", brief(code)))
            }
            _ => self.is_hidden_by_dry_run(verdict).then(|| {
                format!("the request got in, because of DryRun; expect `{}` if that is meant", verdict.status)
            }),
        }
    }
}

fn empty(span: Span) -> Mistake {
    Mistake::at(span, "an empty expectation").help("write a status, a code or `STATUS / CODE`, or leave `expect` out")
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.status.map(|status| status.to_string()),
            self.admitted.map(|admitted| if admitted { "admitted" } else { "not admitted" }.into()),
            self.code.as_ref().map(|code| brief(code).into()),
            self.stage.map(|stage| stage.map_or("no stage".into(), |stage| format!("stage {stage}"))),
            self.boundary.map(|side| side.to_string()),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" / "))
    }
}
