//! What is wrong at a span, before the span is turned into a line and column.

use super::Span;
use crate::engine::same_word;
use crate::text;

pub type Read<T> = Result<T, Mistakes>;

#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Helps with the nearest of the `known` words, or else with all of them.
    pub fn suggest<'a>(self, typed: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.collect();
        if typed.split_once(':').is_some_and(|(key, _)| known.iter().any(|word| same_word(word, key))) {
            return self.help("put an ordinary space after the colon");
        }
        self.help(match text::nearest(typed, known.iter().copied()) {
            Some(word) => format!("did you mean `{word}`?"),
            None => format!("use {}", text::either(known.iter(), 20)),
        })
    }
}

/// The mistakes found so far. Readers go on past one, so that a single run shows them all.
#[derive(Debug, Default)]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    /// More than this is noise, and would make a wholly wrong file slow to refuse.
    pub const MOST: usize = 20;

    /// Calls `read` on every item, gathering the mistakes of all.
    #[inline]
    pub fn each<T>(items: impl IntoIterator<Item = T>, mut read: impl FnMut(T) -> Read<()>) -> Read<()> {
        let mut found = Vec::new();
        for item in items {
            if let Err(mistakes) = read(item) {
                found.extend(mistakes.0);
                if found.len() >= Self::MOST {
                    break;
                }
            }
        }
        if found.is_empty() { Ok(()) } else { Err(Self(found)) }
    }

    /// Reads every item, gathering the mistakes of all.
    pub fn map<T, U>(items: impl IntoIterator<Item = T>, mut read: impl FnMut(T) -> Read<U>) -> Read<Vec<U>> {
        let items = items.into_iter();
        let mut values = Vec::with_capacity(items.size_hint().0.min(1 << 12));
        Self::each(items, |item| read(item).map(|value| values.push(value))).map(|()| values)
    }
}

impl From<Mistake> for Mistakes {
    fn from(mistake: Mistake) -> Self {
        Self(vec![mistake])
    }
}

/// The first mistake, for text that is not from a file.
impl std::fmt::Display for Mistakes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().take(1).try_for_each(|Mistake { message, help, .. }| match help {
            Some(help) => write!(f, "{message}; {help}"),
            None => f.write_str(message),
        })
    }
}
