//! Fixed words: keys, levels, modes and statuses.

/// One of a closed set of words, which people may write in any letter case, with or without `_` and `-`.
pub trait Word: Copy + Eq + 'static {
    /// Every word of the set, in order.
    const ALL: &'static [Self];

    /// The spelling that gatelab writes.
    fn text(self) -> &'static str;

    /// The word's place in [`Word::ALL`].
    fn index(self) -> usize;

    /// What the word means, for help, schemas and slides.
    fn about(self) -> &'static str;

    /// The word that `text` spells, in any spelling.
    fn parse(text: &str) -> Option<Self>;

    /// The spellings of all the words, in order.
    fn texts() -> impl ExactSizeIterator<Item = &'static str> + Clone {
        Self::ALL.iter().map(|word| word.text())
    }
}

pub(crate) fn same_word(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// Declares an enum of [`Word`]s as `Variant = "spelling" | "another name"`. A variant's doc line is its `about`.
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $set:ident {
        $($(#[doc = $about:literal])? $word:ident = $text:literal $(| $alias:literal)*),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $set { $($(#[doc = $about])? $word),+ }

        impl $crate::engine::Word for $set {
            const ALL: &'static [Self] = &[$(Self::$word),+];

            fn text(self) -> &'static str {
                match self { $(Self::$word => $text),+ }
            }

            fn index(self) -> usize {
                self as usize
            }

            fn about(self) -> &'static str {
                match self { $(Self::$word => concat!("" $(, $about)?).trim_start()),+ }
            }

            // Words that are only ever shown may share a spelling.
            #[allow(unreachable_patterns)]
            fn parse(text: &str) -> Option<Self> {
                match text {
                    $($text $(| $alias)* => Some(Self::$word),)+
                    _ => [$(($text, Self::$word) $(, ($alias, Self::$word))*),+]
                        .into_iter()
                        .find_map(|(known, word)| $crate::engine::same_word(known, text).then_some(word)),
                }
            }
        }

        impl std::fmt::Display for $set {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::engine::Word::text(*self))
            }
        }

        impl serde::Serialize for $set {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str($crate::engine::Word::text(*self))
            }
        }
    };
}
pub(crate) use words;
