//! The pieces of a reason. A filter may ask for a million reasons, so they go straight into one string, and with no
//! formatter, which would take a third of the time.

use std::borrow::Cow;
use std::fmt::Write;

use crate::engine::{Facts, Name, NameList, Number, Subject, Value, Word};
use crate::text::brief;

pub(super) trait Phrase: Sized {
    fn say(self, out: &mut String);

    fn said(self) -> String {
        let mut out = String::new();
        self.say(&mut out);
        out
    }
}

/// Adds phrases to a string, in turn.
macro_rules! say {
    ($out:ident, $($phrase:expr),+) => {{ $($crate::engine::reason::phrase::Phrase::say($phrase, $out);)+ }};
}
pub(super) use say;

impl Phrase for &str {
    #[inline(always)]
    fn say(self, out: &mut String) {
        out.push_str(self);
    }
}

impl Phrase for Cow<'_, str> {
    #[inline(always)]
    fn say(self, out: &mut String) {
        out.push_str(&self);
    }
}

impl<W: Word> Phrase for W {
    #[inline]
    fn say(self, out: &mut String) {
        out.push_str(self.text());
    }
}

impl<P: Phrase> Phrase for Option<P> {
    #[inline]
    fn say(self, out: &mut String) {
        match self {
            Some(phrase) => phrase.say(out),
            None => out.push_str("missing"),
        }
    }
}

impl Phrase for &Name {
    fn say(self, out: &mut String) {
        brief(self.as_str()).say(out);
    }
}

impl Phrase for &NameList {
    fn say(self, out: &mut String) {
        out.push_str(self.shown());
    }
}

impl Phrase for u64 {
    fn say(self, out: &mut String) {
        out.push_str(self.format_into(&mut core::fmt::NumBuffer::new()));
    }
}

impl Phrase for Number {
    fn say(self, out: &mut String) {
        let count = self.as_f64() as u32;
        if f64::from(count) == self.as_f64() { u64::from(count).say(out) } else { _ = write!(out, "{self}") }
    }
}

impl Phrase for &Subject {
    #[inline]
    fn say(self, out: &mut String) {
        if let Subject::Fact(fact) = self { fact.say(out) } else { _ = write!(out, "{self}") }
    }
}

/// A number as a subject's values are written.
pub(super) struct Amount<'a>(pub &'a Subject, pub Number);

impl Phrase for Amount<'_> {
    #[inline]
    fn say(self, out: &mut String) {
        match self.0.level(self.1) {
            Some(level) => level.say(out),
            None => self.1.say(out),
        }
    }
}

impl Subject {
    /// A number as this subject's values are written: a rank becomes its level.
    pub fn show(&self, number: Number) -> String {
        Amount(self, number).said()
    }
}

/// `trust is Trusted`. A text attribute may be a command, so its value is left out.
pub(super) struct Stated<'a>(pub &'a Subject, pub &'a Facts<'a>);

impl Phrase for Stated<'_> {
    #[inline(always)]
    fn say(self, out: &mut String) {
        let Self(subject, facts) = self;
        say!(out, subject, " is ");
        match (subject, subject.value(facts)) {
            (_, None) => None::<&str>.say(out),
            (Subject::Attribute(_), Some(Value::Text(_))) => "text".say(out),
            (_, Some(Value::Text(name))) => name.set_off().say(out),
            (_, Some(Value::Number(number))) => Amount(subject, number).say(out),
            (_, Some(Value::Flag(flag))) => if flag { "true" } else { "false" }.say(out),
        }
    }
}
