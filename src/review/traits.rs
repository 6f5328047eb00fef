//! The facts behind a group's failures, in words.

use crate::engine::{Bound, Fact, Number, Seen, Subject};

/// An end of a range of numbers that are past a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// A limit that refuses it refuses them all.
    Nearest,
    /// A limit that admits it admits them all.
    Farthest,
}

impl End {
    /// The end that a verdict must test.
    pub(super) fn standing_for(should_admit: bool) -> Self {
        if should_admit { Self::Farthest } else { Self::Nearest }
    }
}

/// One fact behind a group's failures.
#[derive(Clone)]
pub struct Trait {
    pub subject: Subject,
    /// In words.
    pub value: String,
    is_missing: bool,
    pub range: Option<(Number, Number)>,
    /// The range lies below its limit.
    is_low: bool,
}

pub(super) fn span<T: PartialEq + std::fmt::Display>((least, most): (T, T)) -> String {
    if least == most { least.to_string() } else { format!("{least}–{most}") }
}

impl Trait {
    pub(super) fn end(&self, end: End) -> Option<Number> {
        self.range.map(|(least, most)| if self.is_least(end) { least } else { most })
    }

    /// Whether a number is at an end of the range, or beyond it.
    pub(super) fn stands_for_all(&self, number: Number, end: End) -> bool {
        self.end(end).is_none_or(|own| if self.is_least(end) { number <= own } else { number >= own })
    }

    fn is_least(&self, end: End) -> bool {
        self.is_low == (end == End::Farthest)
    }

    /// Where room is short, a name stands without its fact, and a number without its limit. A target would then pass
    /// for a caller.
    pub fn short(&self) -> String {
        match (self.is_missing, self.range) {
            (true, _) => format!("no {}", self.subject),
            (_, Some(range)) => format!("{} {}", self.subject, span(range)),
            _ if self.subject == Subject::Fact(Fact::Target) => format!("to {}", self.value),
            _ => self.value.clone(),
        }
    }

    pub(super) fn new(subject: &Subject, seen: Seen, range: Option<(Number, Number)>) -> Self {
        let is_low = matches!(seen, Seen::Number(_, Some((bound, _))) if !bound.is_floor());
        let value = match seen {
            Seen::Missing => "missing".into(),
            Seen::Name(name) => name.to_string(),
            Seen::Word(word) => word.into(),
            Seen::Text(Some(pattern)) => format!("like {pattern}"),
            Seen::Text(None) => "other text".into(),
            Seen::Number(number, limit) => {
                let sign = |bound| match bound {
                    Bound::AtLeast => ">=",
                    Bound::AtMost => "<=",
                    Bound::Above => ">",
                    Bound::Below => "<",
                };
                let limit = limit.map_or_default(|(bound, limit)| format!(" ({} {limit})", sign(bound)));
                span(range.unwrap_or((number, number))) + &limit
            }
        };
        Self { subject: subject.clone(), value, is_missing: matches!(seen, Seen::Missing), range, is_low }
    }
}
