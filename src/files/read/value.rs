//! Reading one node as text, a number, a word, a list or a map of known keys.

use crate::engine::{Attribute, Name, NameList, Number, Pattern, Word};
use crate::files::syntax::{Data, Entry, Mistake, Mistakes, Node, Read, Span};
use crate::text::brief;

/// The keys that a map may have. There are at most 64.
pub trait Key: Copy {
    fn from_text(text: &str) -> Option<Self>;
    fn bit(self) -> u64;
    fn known() -> impl Iterator<Item = &'static str>;
}

impl<W: Word> Key for W {
    #[inline]
    fn from_text(text: &str) -> Option<Self> {
        W::parse(text)
    }

    fn bit(self) -> u64 {
        1 << self.index()
    }

    fn known() -> impl Iterator<Item = &'static str> {
        W::texts()
    }
}

impl Entry<'_> {
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::at(self.key_span, message)
    }

    /// The mistake of a key that is none of `K`.
    pub fn unknown<K: Key>(&self) -> Mistakes {
        let mistake = self.mistake(format!("unknown key `{}`", brief(&self.key)));
        mistake.suggest(&self.key, K::known()).into()
    }

    pub fn duplicate(&self) -> Mistakes {
        self.mistake(format!("duplicate key `{}`", brief(&self.key))).help("keep one of the two").into()
    }

    /// Fails if nothing follows the key.
    pub fn has_value(&self) -> Read<()> {
        match self.value.data {
            Data::Null => Err(self
                .mistake(format!("`{}` has no value", brief(&self.key)))
                .help("give it one, or delete the key; an empty list is `[]` and an empty map `{}`")
                .into()),
            _ => Ok(()),
        }
    }
}

/// Fails at each entry whose key an earlier one has.
fn distinct<'a, 't: 'a>(entries: impl Iterator<Item = &'a Entry<'t>>) -> Read<()> {
    let mut sorted: Vec<_> = entries.collect();
    sorted.sort_by_key(|entry| &entry.key);
    Mistakes::each(sorted.array_windows(), |[a, b]| if a.key == b.key { Err(b.duplicate()) } else { Ok(()) })
}

impl<'t> Node<'t> {
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::at(self.span, message)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Mistake {
        let found = match &self.data {
            Data::Null => "nothing".into(),
            Data::Bare(text) | Data::Joined(text) => format!("`{}`", brief(text)),
            Data::Quoted(text) if text.is_empty() => "empty text".into(),
            Data::Quoted(_) => "text in quotes".into(),
            Data::List(_) => "a list".into(),
            Data::Map(_) => "a map".into(),
        };
        let mistake = self.mistake(format!("expected {what}, found {found}"));
        if found.contains(":\u{a0}") {
            mistake.help("a no-break space follows the colon; type an ordinary one")
        } else {
            mistake
        }
    }

    /// Whether it is `null` or `""`, which in a request mean "not given".
    #[inline]
    pub fn is_blank(&self) -> bool {
        match &self.data {
            Data::Null => true,
            Data::Quoted(text) => text.is_empty(),
            _ => false,
        }
    }

    #[inline]
    pub fn text(&self) -> Read<&str> {
        match &self.data {
            Data::Bare(text) | Data::Quoted(text) | Data::Joined(text) => Ok(text),
            _ => Err(self.expected("text").into()),
        }
    }

    #[inline]
    pub fn name(&self) -> Read<Name> {
        match &self.data {
            Data::Bare(text) | Data::Quoted(text) | Data::Joined(text) if !text.is_empty() => Ok(Name::new(text)),
            _ => Err(self.expected("a name").into()),
        }
    }

    /// One of a set of words, called `what` in messages.
    #[inline]
    pub fn word<W: Word>(&self, what: &str) -> Read<W> {
        let text = self.text().map_err(|_| self.expected(&format!("a {what}")).suggest("", W::texts()))?;
        let unknown = || self.mistake(format!("unknown {what} `{}`", brief(text))).suggest(text, W::texts()).into();
        W::parse(text).ok_or_else(unknown)
    }

    /// A scalar, typed as written: what stands in quotes is text.
    #[inline]
    pub fn attribute(&self) -> Read<Attribute> {
        Ok(match &self.data {
            Data::Bare(text) if text.eq_ignore_ascii_case("true") => Attribute::Flag(true),
            Data::Bare(text) if text.eq_ignore_ascii_case("false") => Attribute::Flag(false),
            Data::Bare(text) => Number::parse(text).map_or_else(|| Attribute::Text(Name::new(text)), Attribute::Number),
            Data::Quoted(text) | Data::Joined(text) => Attribute::Text(Name::new(text)),
            _ => return Err(self.expected("text, a number, true or false").into()),
        })
    }

    pub fn flag(&self) -> Read<bool> {
        match self.attribute() {
            Ok(Attribute::Flag(flag)) => Ok(flag),
            _ => Err(self.expected("true or false").help("write `true` or `false`, without quotes").into()),
        }
    }

    #[inline]
    pub fn number(&self) -> Read<Number> {
        let number = if let Data::Bare(text) = &self.data { Number::parse(text) } else { None };
        let help = || match self.text() {
            Ok(text) if text.starts_with(['<', '>']) => {
                "compare as in `{above: 500}`, or with `atLeast`, `atMost` or `below`"
            }
            _ => "write digits, with no quotes, units or separators",
        };
        number.ok_or_else(|| self.expected("a number").help(help()).into())
    }

    #[inline]
    pub fn whole(&self) -> Read<u64> {
        let whole = self.number()?.as_whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| self.expected("a whole number, 0 or more").into())
    }

    /// A list's items. One value may stand for a list of one.
    pub fn items(&self) -> &[Node<'t>] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    pub fn list(&self, what: &str) -> Read<&[Node<'t>]> {
        match &self.data {
            Data::List(items) => Ok(items),
            _ => Err(self.expected(&format!("a list of {what}")).help("start each entry with `- `").into()),
        }
    }

    /// A name in a policy, where a slip of typing would silently match nothing.
    pub fn listed_name(&self) -> Read<Name> {
        match &self.data {
            Data::Bare(text) => no_slip(text, self.span)?,
            Data::Joined(text) => {
                let mistake = self.mistake(format!("these lines would be read as the one name `{}`", brief(text)));
                return Err(mistake
                    .help("start each name with `- ` at the same indent, or put one name in quotes")
                    .into());
            }
            _ => {}
        }
        self.name()
    }

    /// Names and patterns.
    pub fn names(&self, caseless: bool) -> Read<NameList> {
        let entries = Mistakes::map(self.items(), |item| pattern(item.listed_name()?, item.span))?;
        Ok(NameList::new(entries, caseless))
    }

    #[inline]
    pub fn entries(&self) -> Read<&[Entry<'t>]> {
        match &self.data {
            Data::Map(entries) => Ok(entries),
            _ => Err(self.expected("a map of keys and values").into()),
        }
    }

    /// The entries of a map whose keys are the user's own names.
    pub fn named_entries(&self) -> Read<&[Entry<'t>]> {
        let entries = self.entries()?;
        if let Some(entry) = entries.iter().find(|entry| entry.key.is_empty()) {
            return Err(entry.mistake("a key cannot be empty").into());
        }
        let bare = entries.iter().filter(|entry| entry.key_span.range().len() == entry.key.len());
        Mistakes::each(bare, |entry| no_slip(&entry.key, entry.key_span))?;
        distinct(entries.iter()).map(|()| entries)
    }

    /// Visits every entry with its key, if that is a `K`. Two spellings of one key are a duplicate.
    #[inline]
    pub fn fields<'a, K: Key>(&'a self, mut visit: impl FnMut(Option<K>, &'a Entry<'t>) -> Read<()>) -> Read<()> {
        let (mut seen, mut others) = (0, Vec::new());
        Mistakes::each(self.entries()?, |entry| {
            let key = K::from_text(&entry.key);
            match key {
                Some(key) if seen & key.bit() != 0 => return Err(entry.duplicate()),
                Some(key) => seen |= key.bit(),
                None => others.push(entry),
            }
            visit(key, entry)
        })?;
        if others.len() > 1 { distinct(others.into_iter()) } else { Ok(()) }
    }

    /// Visits a map in which an unknown key, or a key with no value, is a mistake.
    pub fn settings<'a, K: Key>(&'a self, mut visit: impl FnMut(K, &'a Entry<'t>) -> Read<()>) -> Read<()> {
        self.fields(|key, entry| {
            let key = key.ok_or_else(|| entry.unknown::<K>())?;
            entry.has_value()?;
            visit(key, entry)
        })
    }

    /// The entry for one key, whatever else the map holds.
    pub fn field<K: Key + PartialEq>(&self, key: K) -> Option<&Entry<'t>> {
        let Data::Map(entries) = &self.data else { return None };
        entries.iter().find(|entry| K::from_text(&entry.key) == Some(key))
    }
}

/// Fails on a name, written without quotes, that would silently match nothing.
fn no_slip(text: &str, span: Span) -> Read<()> {
    let (message, help) = if text.contains(',') {
        ("this looks like several names", "write a list as `[a, b]`, or put one name in quotes")
    } else if text.starts_with(['“', '‘', '„', '«']) {
        ("typographic quotes would become part of the name", "use straight quotes, or none")
    } else if text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')) != text {
        ("an invisible character would become part of the name", "type the name again")
    } else {
        return Ok(());
    };
    Err(Mistake::at(span, message).help(help).into())
}

/// The name, if its stars stand where they may.
pub fn pattern(name: Name, span: Span) -> Read<Name> {
    if Pattern::is_well_formed(name.as_str()) {
        return Ok(name);
    }
    let mistake = Mistake::at(span, format!("`{name}` has a `*` in the middle"));
    Err(mistake.help("a `*` may stand only at the start or the end of a name").into())
}
