//! Making, comparing and changing trees. A change copies only the path to it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::engine::{Attribute, Word};
use crate::files::syntax::{Data, Entry, Node, Span, yaml};

pub type Tree = Node<'static>;

/// One step down a tree.
#[derive(Clone, Debug)]
pub enum Step {
    /// A fixed key in any of its spellings: how to write it, and how to know it.
    Key(&'static str, fn(&str) -> Option<&'static str>),
    /// A key that the user named.
    Named(String),
    Index(usize),
}

impl Step {
    pub fn key<K: Word>(key: K) -> Self {
        Self::Key(key.text(), |text| K::parse(text).map(K::text))
    }

    fn finds(&self, entry: &Entry) -> bool {
        match self {
            Self::Key(key, known_as) => known_as(&entry.key) == Some(key),
            Self::Named(name) => entry.key == *name,
            Self::Index(_) => false,
        }
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Key(key, _) => f.write_str(key),
            Self::Named(name) => f.write_str(name),
            Self::Index(index) => index.fmt(f),
        }
    }
}

impl Tree {
    pub fn new(data: Data<'static>) -> Self {
        Self { data, span: Span::default() }
    }

    pub fn of_text(text: &str) -> Self {
        Self::new(Data::Quoted(text.to_owned().into()))
    }

    /// A number, true or false, or text whose type is left to the reader.
    pub fn bare(text: impl ToString) -> Self {
        Self::new(Data::Bare(text.to_string().into()))
    }

    pub fn of_list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Data::List(items.into_iter().collect()))
    }

    pub fn of_map<K: ToString>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let entry = |(key, value): (K, Self)| Entry { key: key.to_string().into(), key_span: Span::default(), value };
        Self::new(Data::Map(entries.into_iter().map(entry).collect()))
    }

    /// What a person typed on one line: YAML if it opens with a bracket or a quote, and else one bare value.
    pub fn typed(text: &str) -> Result<Self, String> {
        if !text.starts_with(['{', '[', '"', '\'']) {
            return Ok(Self::bare(text));
        }
        let parsed = yaml::parse(text).map_err(|mistakes| mistakes.to_string())?;
        parsed.documents.first().map(Node::owned).ok_or_else(|| "there is no value".into())
    }

    /// The tree with the value at `path` set, or removed if it is `None`. Maps on the way are made as needed.
    #[must_use]
    pub fn with(&self, path: &[Step], value: Option<Self>) -> Self {
        let Some((step, rest)) = path.split_first() else { return value.unwrap_or_else(|| Self::new(Data::Null)) };
        let below = |child: Option<&Self>| match child {
            Some(child) if !rest.is_empty() => Some(child.with(rest, value)),
            Some(child) => value.map(|value| Self { span: child.span, ..value }),
            None if rest.first().is_some_and(|next| matches!(next, Step::Index(_))) => {
                value.map(|value| Self::of_list([]).with(rest, Some(value)))
            }
            None => value.map(|value| Self::empty_map().with(rest, Some(value))),
        };
        let data = if let Step::Index(at) = *step {
            let mut items = self.items().to_vec();
            items.splice(at.min(items.len())..(at + 1).min(items.len()), below(self.items().get(at)));
            Data::List(items.into())
        } else {
            let mut entries = self.entries().unwrap_or_default().to_vec();
            let at = entries.iter().position(|entry| step.finds(entry));
            match (at, below(at.map(|at| &entries[at].value))) {
                (Some(at), Some(value)) => entries[at].value = value,
                (Some(at), None) => drop(entries.remove(at)),
                (None, value) => {
                    entries.extend(value.map(|value| Entry { key: self.spell(step), key_span: self.span, value }))
                }
            }
            Data::Map(entries.into())
        };
        Self { data, span: self.span }
    }

    /// The tree with its keys in the order that they have in `like`, and new ones last, as a patch leaves them.
    #[must_use]
    pub fn ordered_like(&self, like: &Self) -> Self {
        let (Data::Map(entries), Data::Map(model)) = (&self.data, &like.data) else { return self.clone() };
        if std::sync::Arc::ptr_eq(entries, model) {
            return self.clone();
        }
        let places: HashMap<_, _> = model.iter().enumerate().map(|(at, entry)| (&*entry.key, at)).collect();
        let mut entries: Vec<_> = entries.iter().map(|entry| (places.get(&*entry.key).copied(), entry)).collect();
        entries.sort_by_key(|(at, _)| at.unwrap_or(usize::MAX));
        let ordered = |(at, entry): (Option<usize>, &Entry<'static>)| Entry {
            value: at.map_or_else(|| entry.value.clone(), |at| entry.value.ordered_like(&model[at].value)),
            ..entry.clone()
        };
        Self { data: Data::Map(entries.into_iter().map(ordered).collect()), span: self.span }
    }

    /// A new fixed key starts with a capital where its neighbours do, as in a Hercules configuration.
    fn spell(&self, step: &Step) -> Cow<'static, str> {
        let mut key = step.to_string();
        let capitals =
            self.entries().unwrap_or_default().first().is_some_and(|entry| entry.key.starts_with(char::is_uppercase));
        if let (Step::Key(..), true, Some(first)) = (step, capitals, key.get_mut(..1)) {
            first.make_ascii_uppercase();
        }
        key.into()
    }
}

impl<'t> Node<'t> {
    pub fn at(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, |node, step| match (step, &node.data) {
            (Step::Index(at), _) => node.items().get(*at),
            (_, Data::Map(entries)) => entries.iter().find(|entry| step.finds(entry)).map(|entry| &entry.value),
            _ => None,
        })
    }

    /// Whether two trees say the same, whatever their places, their quotes and the order of their keys.
    pub fn same(&self, other: &Node) -> bool {
        match (&self.data, &other.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bare(a), Data::Bare(b)) | (Data::Quoted(a), Data::Quoted(b)) => a == b,
            (Data::Bare(a), Data::Quoted(b)) => a == b && matches!(self.attribute(), Ok(Attribute::Text(_))),
            (Data::Joined(a), _) => other.text().is_ok_and(|b| a == b),
            (Data::Quoted(_), Data::Bare(_)) | (_, Data::Joined(_)) => other.same(self),
            (Data::List(a), Data::List(b)) => {
                std::ptr::addr_eq(a.as_ptr(), b.as_ptr())
                    || (a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b)))
            }
            (Data::Map(a), Data::Map(b)) if std::ptr::addr_eq(a.as_ptr(), b.as_ptr()) => true,
            (Data::Map(a), Data::Map(b)) if a.len() == b.len() => {
                let in_order = a.iter().zip(b.iter()).all(|(a, b)| a.key == b.key);
                let by_key = if in_order { HashMap::new() } else { other.by_key() };
                a.iter().zip(b.iter()).all(|(a, b)| {
                    by_key.get(&*a.key).copied().or(in_order.then_some(b)).is_some_and(|b| a.value.same(&b.value))
                })
            }
            _ => false,
        }
    }

    /// A hash that is equal for trees that are the [`Node::same`].
    pub(super) fn digest(&self) -> u64 {
        let hasher = FixedState::default();
        match &self.data {
            Data::List(items) => items.iter().fold(0, |sum, item| hasher.hash_one((sum, item.digest()))),
            Data::Map(entries) => entries.iter().fold(1, |sum, it| sum ^ hasher.hash_one((&it.key, it.value.digest()))),
            _ => hasher.hash_one(self.text().ok()),
        }
    }

    pub fn by_key(&self) -> HashMap<&str, &Entry<'t>> {
        self.entries().unwrap_or_default().iter().map(|entry| (&*entry.key, entry)).collect()
    }

    /// What an item of a list is known by: its text, or its `id` or `name`.
    pub(super) fn identity(&self) -> Option<&str> {
        let Data::Map(entries) = &self.data else { return self.text().ok() };
        entries
            .iter()
            .find(|entry| ["id", "name"].iter().any(|key| entry.key.eq_ignore_ascii_case(key)))?
            .value
            .text()
            .ok()
    }
}
