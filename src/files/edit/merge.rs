//! Carrying a draft's edits over to a file that has changed meanwhile.

use hashbrown::{HashMap, HashSet};

use super::Tree;
use crate::files::Format;
use crate::files::emit::flow;
use crate::files::syntax::{Data, Entry, Node};
use crate::text::brief;

pub struct Merge {
    /// In words, each value that the two sides changed differently.
    pub conflicts: Vec<String>,
    /// Whether the draft's value stands in a conflict.
    pub ours_win: bool,
}

type Children<'a> = Vec<(&'a str, &'a Tree)>;

/// A map's entries by key, or a list's items by identity if each has its own.
fn children(node: &Tree) -> Option<Children<'_>> {
    let children: Children = match &node.data {
        Data::Map(entries) => entries.iter().map(|entry| (&*entry.key, &entry.value)).collect(),
        Data::List(items) => items.iter().map(|item| Some((item.identity()?, item))).collect::<Option<_>>()?,
        _ => return None,
    };
    let distinct = children.iter().map(|(key, _)| key).collect::<HashSet<_>>().len();
    (distinct == children.len()).then_some(children)
}

/// Their keys, and among them those that only we have, as near as can be to where we have them.
/// The order of rules matters.
fn in_order<'a>(ours: &Children<'a>, theirs: &Children<'a>) -> Vec<&'a str> {
    let mut places: HashMap<_, _> = theirs.iter().zip(0..).map(|((key, _), at)| (*key, (at, usize::MAX))).collect();
    let mut next = theirs.len();
    let first_shared = ours.iter().position(|(key, _)| places.contains_key(key)).unwrap_or(0);
    for (at, (key, _)) in ours.iter().enumerate().rev() {
        next = places.entry(key).or_insert((if at < first_shared { 0 } else { next }, at)).0;
    }
    let mut keys = Vec::from_iter(places);
    keys.sort_by_key(|(_, place)| *place);
    keys.into_iter().map(|(key, _)| key).collect()
}

impl Merge {
    /// `None` is a value that is not there.
    pub fn value(&mut self, place: &str, [base, ours, theirs]: [Option<&Tree>; 3]) -> Option<Tree> {
        let same = |a: Option<&Tree>, b: Option<&Tree>| a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.same(b));
        if same(base, ours) || same(ours, theirs) {
            return theirs.cloned();
        }
        if let Some(merged) = ours.zip(theirs).and_then(|(ours, theirs)| self.collection(place, base, ours, theirs)) {
            return Some(merged);
        }
        if same(base, theirs) {
            return ours.cloned();
        }
        let [mine, other] =
            [ours, theirs].map(|side| side.map_or("deleted".into(), |it| brief(&flow(it, Format::Yaml)).into_owned()));
        self.conflicts.push(format!("{}: yours is {mine}, and the file's {other}", place.trim_start_matches('.')));
        if self.ours_win { ours.cloned() } else { theirs.cloned() }
    }

    fn collection(&mut self, place: &str, base: Option<&Tree>, ours: &Tree, theirs: &Tree) -> Option<Tree> {
        let is_map = theirs.entries().is_ok();
        let of_its_kind = |node| children(node).filter(|_| node.entries().is_ok() == is_map);
        let sides = [base.map_or(Some(Vec::new()), of_its_kind)?, of_its_kind(ours)?, children(theirs)?];
        let tables = sides.each_ref().map(|side| side.iter().copied().collect::<HashMap<_, _>>());
        let merge = |key| {
            let sides = tables.each_ref().map(|table| table.get(key).copied());
            Some((key, self.value(&format!("{place}.{key}"), sides)?))
        };
        let merged: Vec<_> = in_order(&sides[1], &sides[2]).into_iter().filter_map(merge).collect();
        // An empty list can switch a check off, which neither side asked for.
        if !is_map && merged.is_empty() && !sides[1].is_empty() && !sides[2].is_empty() {
            return None;
        }
        let places = theirs.by_key();
        let entry = |(key, value): (&str, Tree)| Entry {
            key: key.to_owned().into(),
            key_span: places.get(key).map_or(theirs.span, |entry| entry.key_span),
            value,
        };
        let merged = merged.into_iter();
        let data = if is_map {
            Data::Map(merged.map(entry).collect())
        } else {
            Data::List(merged.map(|(_, value)| value).collect())
        };
        Some(Node { data, span: theirs.span })
    }
}

/// The names on the way to the first thing in which two trees differ.
pub fn first_difference<'a>(one: &'a Tree, other: &'a Tree) -> Vec<&'a str> {
    let (Some(one), Some(other)) = (children(one), children(other)) else { return Vec::new() };
    let missing_from = |side: &Children<'a>, other: &Children<'a>| {
        let other: HashMap<_, _> = other.iter().copied().collect();
        side.iter().find_map(|&(name, value)| match other.get(name) {
            Some(twin) => (!value.same(twin)).then(|| [vec![name], first_difference(value, twin)].concat()),
            None => Some(vec![name]),
        })
    };
    missing_from(&one, &other).or_else(|| missing_from(&other, &one)).unwrap_or_default()
}
