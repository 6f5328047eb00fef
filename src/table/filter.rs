//! The query language of `/` and `--filter`.

use std::str::FromStr;
use std::sync::Arc;

use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use smol_str::StrExt;

use super::group_id::GroupId;
use super::wording::Wording;
use super::{Row, query};
use crate::engine::{self, Bound, Fact, Number, Pattern, Stage, Status, Subject, Value, Word, same_word, words};
use crate::text::{self, brief};

/// The words of so many rows stay in the cache while they are searched.
const SEARCHED: usize = 128;

/// Terms that must all hold.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    terms: Vec<(bool, Term)>,
    /// In lower case, and anywhere in the name, code or reason. They cost the most, so they come last.
    words: Vec<(bool, String)>,
}

#[derive(Clone, Debug)]
enum Term {
    Is(State),
    Group(Arc<GroupId>),
    Status(Vec<Status>),
    Stage(Vec<Stage>),
    Text(Field, Needle),
    /// The request itself states it, whatever the policy assumes.
    Given(Subject),
    /// With no bound, it asks for equality.
    Number(Subject, Option<Bound>, Number),
    Time(Bound, Timestamp),
}

#[derive(Clone, Debug)]
enum Field {
    Code,
    EnforcedCode,
    Tag,
    File,
    Of(Subject),
}

words! {
    enum State {
        Failed = "failed",
        Passed = "passed",
        Unchecked = "unchecked",
        Changed = "changed",
        Admitted = "admitted",
        Refused = "refused",
        Logged = "logged",
    }
}

words! {
    enum Key { Is = "is", Status = "status", Stage = "stage", Code = "code", Tag = "tag", File = "file", Group = "group", Enforced = "enforced" }
}

/// A value to look for, in lower case.
#[derive(Clone, Debug)]
enum Needle {
    /// `key:value`: the start of the text or of a word in it.
    Start(String),
    /// `key=value`
    Whole(String),
    Pattern(Pattern),
}

impl Needle {
    fn new(value: &str, whole: bool) -> Self {
        let value = value.to_lowercase();
        match Pattern::parse(&value) {
            _ if whole => Self::Whole(value),
            Some(pattern) => Self::Pattern(pattern),
            None => Self::Start(value),
        }
    }

    fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase_smolstr();
        match self {
            Self::Whole(value) => *value == text,
            Self::Pattern(pattern) => pattern.matches(&text),
            Self::Start(value) => text.char_indices().any(|(at, _)| {
                let digit = |c: char| c.is_ascii_digit();
                // `agent-1` is not the start of `agent-10`.
                let rest =
                    text[at..].strip_prefix(value).filter(|rest| !(value.ends_with(digit) && rest.starts_with(digit)));
                rest.is_some() && !text[..at].ends_with(char::is_alphanumeric)
            }),
        }
    }
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(query: &str) -> Result<Self, String> {
        let mut filter = Self::default();
        for token in query::terms(query) {
            let (wanted, token) = token.strip_prefix('-').map_or((true, token), |rest| (false, rest));
            if let Some((key, operator, value)) = query::parts(token) {
                filter.terms.extend(term(&key, operator, &value)?.map(|term| (wanted, term)));
            } else {
                let words = query::unquoted(token).to_lowercase();
                filter.words.extend((!words.is_empty()).then_some((wanted, words)));
            }
        }
        Ok(filter)
    }
}

/// `None` while the term is only half typed.
fn term(key: &str, operator: &str, value: &str) -> Result<Option<Term>, String> {
    let bound = match operator {
        "<" => Some(Bound::Below),
        "<=" => Some(Bound::AtMost),
        ">" => Some(Bound::Above),
        ">=" => Some(Bound::AtLeast),
        _ => None,
    };
    let needle = Needle::new(value, operator == "=");
    Ok(Some(
        match (Key::parse(key), Subject::parse(key).filter(|subject| *subject != Subject::Fact(Fact::Attributes))) {
            (None, None) => {
                let near = text::nearest(key, Key::texts().chain(Fact::texts()))
                    .filter(|near| *near != Fact::Attributes.text());
                let help =
                    near.map_or("put text in quotes to search for it".into(), |near| format!("did you mean `{near}`?"));
                return Err(format!("unknown key `{}`; {help}", brief(key)));
            }
            _ if value.is_empty() => return Ok(None),
            (Some(key), _) if bound.is_some() => return Err(format!("`{key}` cannot be compared with `{operator}`")),
            (Some(Key::Is), _) => Term::Is(chosen(key, value)?[0]),
            (Some(Key::Status), _) => Term::Status(chosen(key, value)?),
            (Some(Key::Stage), _) => Term::Stage(chosen(key, value)?),
            (Some(Key::Code), _) => Term::Text(Field::Code, needle),
            (Some(Key::Group), _) => Term::Group(GroupId::new(value.to_lowercase()).into()),
            (Some(Key::Enforced), _) => Term::Text(Field::EnforcedCode, needle),
            (Some(Key::Tag), _) => Term::Text(Field::Tag, needle),
            (Some(Key::File), _) => Term::Text(Field::File, needle),
            (None, Some(subject)) if (operator, value) == (":", "*") => Term::Given(subject),
            (None, Some(subject)) => fact_term(subject, bound, value, needle)?,
        },
    ))
}

fn fact_term(subject: Subject, bound: Option<Bound>, value: &str, needle: Needle) -> Result<Term, String> {
    if let Some(levels) = subject.levels() {
        let rank = levels.iter().position(|level| same_word(level, value) || needle.matches(level));
        let rank = rank.ok_or_else(|| format!("`{subject}` is {}", text::either(levels.iter(), 9)))?;
        return Ok(Term::Number(subject, bound, (rank as u64).into()));
    }
    let is_number = matches!(subject, Subject::Fact(Fact::Tokens | Fact::Seconds));
    match (&subject, bound) {
        (Subject::Fact(Fact::Time), Some(bound)) => {
            let in_utc = || Offset::UTC.to_timestamp(value.parse::<civil::DateTime>()?);
            let time =
                value.parse().or_else(|_| in_utc()).map_err(|_| "a time looks like 2026-12-01 or 2026-12-01T09:30")?;
            Ok(Term::Time(bound, time))
        }
        (Subject::Fact(_), Some(_)) if !is_number => Err(format!("`{subject}` is not a number, a level or a time")),
        (_, None) if !is_number => Ok(Term::Text(Field::Of(subject), needle)),
        _ => match Number::parse(value) {
            Some(number) => Ok(Term::Number(subject, bound, number)),
            None => Err(format!("`{subject}` needs a number")),
        },
    }
}

/// The word that is spelled, or those that it is the start of. Never empty.
fn chosen<W: Word>(key: &str, value: &str) -> Result<Vec<W>, String> {
    let needle = Needle::new(&value.replace('-', "_"), false);
    let started = || W::ALL.iter().copied().filter(|word| needle.matches(word.text())).collect();
    Some(W::parse(value).map_or_else(started, |word| vec![word]))
        .filter(|words| !words.is_empty())
        .ok_or_else(|| format!("`{key}:` takes {}", text::either(W::texts(), 20)))
}

impl Filter {
    /// Saves it a search for the first row of the group with this id.
    pub fn know_group(&self, id: &str, key: engine::Key) {
        for (_, term) in &self.terms {
            if let Term::Group(group) = term {
                group.learn(id, key);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.words.is_empty()
    }

    #[inline]
    pub fn matches(&self, row: &Row) -> bool {
        if self.words.is_empty() { self.terms_hold(row) } else { self.matches_each([*row].into_iter()) == [true] }
    }

    /// The same for each of many rows, which is quicker.
    pub fn matches_each<'t>(&self, mut rows: impl ExactSizeIterator<Item = Row<'t>> + Clone) -> Vec<bool> {
        let mut answers = vec![true; rows.len()];
        if !self.terms.is_empty() {
            answers.iter_mut().zip(rows.clone()).for_each(|(matches, row)| *matches = self.terms_hold(&row));
        }
        if !self.words.is_empty() {
            let mut wording = Wording::default();
            for answers in answers.chunks_mut(SEARCHED) {
                wording.set(answers.iter().zip(&mut rows).map(|(is_open, row)| is_open.then_some(row)));
                for (wanted, words) in &self.words {
                    answers
                        .iter_mut()
                        .zip(wording.holds(words))
                        .for_each(|(matches, holds)| *matches &= holds == *wanted);
                }
            }
        }
        answers
    }

    #[inline(always)]
    fn terms_hold(&self, row: &Row) -> bool {
        self.terms.is_empty() || self.terms.iter().all(|(wanted, term)| term.holds(row) == *wanted)
    }

    /// Some subjects, and the text that each has in every row that matches, in lower case.
    pub(super) fn required_texts(&self) -> impl Iterator<Item = (&Subject, &str)> {
        let is_text = |subject: &Subject, value: &str| match subject {
            Subject::Fact(fact) => fact.slot().is_some(),
            Subject::Attribute(_) => Number::parse(value).is_none() && value.parse::<bool>().is_err(),
        };
        self.terms.iter().filter_map(move |term| match term {
            (true, Term::Text(Field::Of(subject), Needle::Whole(value))) if is_text(subject, value) => {
                Some((subject, value.as_str()))
            }
            _ => None,
        })
    }
}

impl Term {
    fn holds(&self, row: &Row) -> bool {
        let answer = row.answer();
        let value =
            |subject: &Subject| row.problem().is_none().then(|| subject.value(&row.policy().fill(row.facts())))?;
        match self {
            Self::Is(State::Failed) => row.passed() == Some(false),
            Self::Is(State::Passed) => row.passed() == Some(true),
            Self::Is(State::Unchecked) => row.passed().is_none(),
            Self::Is(State::Changed) => row.change().is_some(),
            Self::Is(State::Admitted) => answer.status.admitted(),
            Self::Is(State::Refused) => !answer.status.admitted(),
            Self::Is(State::Logged) => row.scenario().is_none(),
            Self::Given(subject) => match subject {
                Subject::Fact(Fact::Id) => row.ids()[0].is_some(),
                Subject::Fact(Fact::TraceId) => row.ids()[1].is_some(),
                Subject::Fact(Fact::Time) => row.second().is_some(),
                Subject::Fact(Fact::Approval) => row.facts().extras.approval.is_some(),
                _ => subject.value(&row.facts()).is_some(),
            },
            Self::Group(group) => group.has(row),
            Self::Status(statuses) => statuses.contains(&answer.status),
            Self::Stage(stages) => answer.code.stage().is_some_and(|stage| stages.contains(&stage)),
            Self::Time(bound, limit) => row.time().is_some_and(|time| bound.holds(time, *limit)),
            Self::Number(subject, bound, limit) => match value(subject) {
                Some(Value::Number(number)) => bound.map_or(number == *limit, |bound| bound.holds(number, *limit)),
                _ => false,
            },
            Self::Text(Field::Code, needle) => needle.matches(row.code()),
            Self::Text(Field::EnforcedCode, needle) => {
                row.problem().is_none() && needle.matches(row.failures().enforced.code_text(row.policy()))
            }
            Self::Text(Field::File, needle) => needle.matches(&row.sheet().path.to_string_lossy()),
            Self::Text(Field::Tag, needle) => {
                row.scenario().is_some_and(|(scenario, _)| scenario.tags.iter().any(|tag| needle.matches(tag)))
            }
            Self::Text(Field::Of(subject), needle) => {
                let stated = match subject {
                    Subject::Fact(Fact::Id) => row.ids()[0].is_some_and(|id| needle.matches(id)),
                    Subject::Fact(Fact::TraceId) => row.ids()[1].is_some_and(|id| needle.matches(id)),
                    Subject::Fact(Fact::Time) => row.time().is_some_and(|time| needle.matches(&time.to_string())),
                    Subject::Fact(Fact::Approval) => row
                        .facts()
                        .extras
                        .approval
                        .as_ref()
                        .is_some_and(|approval| needle.matches(approval.status.text())),
                    _ => false,
                };
                stated
                    || match (value(subject), needle) {
                        (Some(Value::Text(name)), _) => needle.matches(name.as_str()),
                        (Some(Value::Number(number)), Needle::Start(text) | Needle::Whole(text)) => {
                            Number::parse(text) == Some(number)
                        }
                        (Some(Value::Number(number)), _) => needle.matches(&number.to_string()),
                        (Some(Value::Flag(flag)), _) => needle.matches(if flag { "true" } else { "false" }),
                        (None, _) => false,
                    }
            }
        }
    }
}
