//! Names, ready to be compared.

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use serde::{Serialize, Serializer};
use smol_str::SmolStr;

use crate::text;

/// A name, hashed and case-folded once so that looking it up again is cheap.
#[derive(Clone)]
pub struct Name {
    text: SmolStr,
    hash: u64,
    folded: Option<Box<Name>>,
}

impl Name {
    /// Any text can be a name.
    pub fn new(text: &str) -> Self {
        let plain = |text: &str| Self { text: text.into(), hash: Self::hash_of(text), folded: None };
        let mut name = plain(text);
        if text.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii()) {
            let folded =
                if text.is_ascii() { text.to_ascii_lowercase() } else { caseless::default_case_fold_str(text) };
            name.folded = (folded != text).then(|| Box::new(plain(&folded)));
        }
        name
    }

    /// The name as written.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub(crate) fn hashed(&self) -> u64 {
        self.hash
    }

    /// The hash that a name with this text has. It is seeded at random in each process.
    #[inline]
    pub(crate) fn hash_of(text: &str) -> u64 {
        static HASHER: LazyLock<RandomState> = LazyLock::new(Default::default);
        HASHER.hash_one(text)
    }

    #[cfg(test)]
    pub(super) fn with_hash(self, hash: u64) -> Self {
        Self { hash, ..self }
    }

    /// The name as it stands in a reason: in quotes if it has spaces, which would pass for the sentence's own.
    #[inline]
    pub(crate) fn set_off(&self) -> Cow<'_, str> {
        match self.as_str() {
            name if name.len() <= text::BRIEF && text::is_plain(name) => name.into(),
            name if name.contains(char::is_whitespace) => format!("“{}”", text::brief(name)).into(),
            name => text::brief(name),
        }
    }

    /// The name after Unicode case folding.
    #[inline]
    pub fn folded(&self) -> &Name {
        self.folded.as_deref().unwrap_or(self)
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.text == other.text
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// Shows the name escaped and shortened, as it stands in a sentence.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::brief(&self.text))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
