//! The policy as a list of lines to edit, built from the draft's tree.

use std::borrow::Cow;
use std::fmt::Write;

use hashbrown::HashSet;

use crate::advice::Vocabulary;
use crate::engine::{Fact, Name, NameList, Policy, Side, Subject, Word, same_word};
use crate::files::edit::settings::names;
use crate::files::edit::{Step, Tree};
use crate::files::{Format, emit};
use crate::text::counted;
use crate::tui::app::Shown;

/// What an empty list and a missing one mean, where both switch a check off.
pub const OFF: [&str; 2] = ["off", "off"];

#[derive(Clone)]
pub struct Setting {
    /// The same for as long as the line is about the same thing.
    pub id: String,
    pub path: Vec<Step>,
    pub depth: usize,
    pub label: String,
    pub value: String,
    pub about: Cow<'static, str>,
    pub kind: Kind,
    pub is_written: bool,
    pub is_edited: bool,
}

#[derive(Clone)]
pub enum Kind {
    Group {
        is_open: bool,
    },
    /// A gate that the policy does not have.
    NoGate,
    /// One of some words. The first may be none at all.
    Choice {
        words: Vec<Option<&'static str>>,
        at: usize,
    },
    /// A floor or a ceiling, from the loosest level to the strictest. `None` is off.
    Edge {
        levels: Vec<&'static str>,
        at: Option<usize>,
    },
    /// A name in the list at `path`. `is_last` if taking it out switches the check off.
    Entry {
        is_listed: bool,
        is_last: bool,
    },
    Number,
    Text(Suggest),
    Condition,
    Add(Addition, Suggest),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Addition {
    Name,
    Profile,
    Boundary,
    Rule,
}

/// Where the values to offer come from.
#[derive(Clone, Copy)]
pub enum Suggest {
    Nothing,
    Fact(Fact),
    Agents,
    State(Side),
}

impl Suggest {
    pub fn values(self, policy: &Policy, vocabulary: &Vocabulary) -> Vec<String> {
        let of = |fact| vocabulary.get(&Subject::Fact(fact)).iter().map(ToString::to_string);
        let mut values: Vec<_> = match self {
            Self::Nothing => Vec::new(),
            Self::Fact(fact) => of(fact).collect(),
            Self::Agents => of(Fact::Caller).chain(of(Fact::Target)).collect(),
            Self::State(side) => Vocabulary::states(policy, side).map(|state| state.as_str().into()).collect(),
        };
        values.sort();
        values.dedup();
        values
    }
}

pub fn id(path: &[Step]) -> String {
    let mut id = String::with_capacity(64);
    path.iter().for_each(|step| descend(&mut id, step));
    id
}

/// Turns an id into that of a place one step below.
pub fn descend(id: &mut String, step: &Step) {
    let _ = writeln!(id, "{step}");
}

/// A place in the draft, and the same place in the file on disk.
#[derive(Clone)]
pub struct Place<'a> {
    pub path: Vec<Step>,
    pub label: String,
    pub about: Cow<'static, str>,
    pub now: Option<&'a Tree>,
    pub saved: Option<&'a Tree>,
}

impl<'a> Place<'a> {
    pub fn key<K: Word>(&self, key: K) -> Self {
        let below = |node: Option<&'a Tree>| node?.at(&[Step::key(key)]);
        Self { about: key.about().into(), ..self.child(Step::key(key), key.text(), below(self.now), below(self.saved)) }
    }

    pub fn child(&self, step: Step, label: &str, now: Option<&'a Tree>, saved: Option<&'a Tree>) -> Self {
        Self {
            path: self.path.iter().cloned().chain([step]).collect(),
            label: label.into(),
            about: self.about.clone(),
            now,
            saved,
        }
    }

    pub fn text(&self) -> Option<&'a str> {
        self.now?.text().ok()
    }
}

pub struct Form<'a> {
    pub policy: &'a Policy,
    pub shown: &'a Shown,
    pub is_open: &'a dyn Fn(&str) -> bool,
    pub lines: Vec<Setting>,
}

impl Form<'_> {
    fn push(&mut self, place: &Place, value: String, kind: Kind) -> &mut Setting {
        let is_edited = place
            .now
            .zip(place.saved)
            .map_or(place.now.is_some() != place.saved.is_some(), |(now, saved)| !now.same(saved));
        let (path, label, about, is_written) =
            (place.path.clone(), place.label.clone(), place.about.clone(), place.now.is_some());
        self.lines.push_mut(Setting {
            id: id(&path),
            depth: path.len() - 1,
            path,
            label,
            value,
            about,
            kind,
            is_written,
            is_edited,
        })
    }

    /// A line inside a list or table that has no place of its own in the tree.
    pub fn push_inside(&mut self, place: &Place, label: &str, kind: Kind) -> &mut Setting {
        let parent = id(&place.path);
        let parent_depth = self.lines.iter().rev().find(|line| line.id == parent).map_or(0, |parent| parent.depth);
        let line =
            self.push(&Place { label: label.into(), now: None, saved: None, ..place.clone() }, String::new(), kind);
        (line.depth, line.id) = (parent_depth + 1, format!("{}\t{label}", line.id));
        line
    }

    /// Returns whether it is open.
    pub fn group(&mut self, place: &Place, summary: String) -> bool {
        let is_open = (self.is_open)(&id(&place.path));
        self.push(place, summary, Kind::Group { is_open });
        is_open
    }

    pub fn gate(&mut self, place: &Place, settings: fn(&mut Self, &Place)) {
        if place.now.is_none() {
            self.push(place, "none".into(), Kind::NoGate);
        } else if self.group(place, String::new()) {
            settings(self, place);
        }
    }

    pub fn text(&mut self, place: &Place, kind: Kind) {
        let value = place.now.map(|node| node.text().map_or_else(|_| emit::flow(node, Format::Yaml), String::from));
        self.push(place, value.unwrap_or_default(), kind);
    }

    /// With no `default`, leaving it out is a choice of its own.
    pub fn choice(&mut self, place: &Place, words: impl Iterator<Item = &'static str>, default: Option<&str>) {
        let words: Vec<_> = default.is_none().then_some(None).into_iter().chain(words.map(Some)).collect();
        let chosen =
            |word: &Option<&str>| word.zip(place.text().or(default)).is_some_and(|(word, text)| same_word(word, text));
        let at = words.iter().position(chosen).unwrap_or(0);
        self.push(place, words[at].unwrap_or("none").into(), Kind::Choice { words, at });
    }

    pub fn switch(&mut self, place: &Place, default: bool) {
        self.choice(place, ["false", "true"].into_iter(), Some(&default.to_string()));
    }

    pub fn edge(&mut self, place: &Place, levels: Vec<&'static str>, sign: &str) {
        let at = levels.iter().position(|level| names(place.now).any(|name| same_word(name, level)));
        self.push(place, at.map_or("off".into(), |at| format!("{sign} {}", levels[at])), Kind::Edge { levels, at });
    }

    /// `empty` says what an empty list means, and `absent` what a missing one does.
    pub fn list(&mut self, place: &Place, suggest: Suggest, [empty, absent]: [&str; 2]) {
        let count = names(place.now).count();
        let summary = match count {
            0 => if place.now.is_some() { empty } else { absent }.into(),
            1..=8 => names(place.now).collect::<Vec<_>>().join(", "),
            _ => counted(count, "name"),
        };
        if !self.group(place, summary) {
            return;
        }
        let [now, saved] = [place.now, place.saved].map(|list| names(list).collect::<HashSet<_>>());
        let offered = suggest.values(self.policy, self.shown.vocabulary());
        let mut all: Vec<_> = now
            .iter()
            .copied()
            .chain(offered.iter().map(String::as_str))
            .filter(|name| !saved.contains(name))
            .collect();
        all.sort_unstable();
        all.dedup();
        let depth = self.push_inside(place, "add a name…", Kind::Add(Addition::Name, suggest)).depth;
        let (add, mut shown) = (self.lines.pop(), HashSet::new());
        let is_caseless = matches!(suggest, Suggest::Fact(fact) if fact.is_caseless());
        let list = NameList::new(names(place.now).map(Name::new).collect(), is_caseless);
        for name in names(place.saved).chain(all).filter(|name| shown.insert(*name)) {
            let is_listed = now.contains(name);
            let kind = Kind::Entry { is_listed, is_last: is_listed && now.len() == 1 && empty == OFF[0] };
            // An empty box alone would say that the name is kept out.
            let cover =
                list.find(&Name::new(name)).filter(|_| !is_listed).map_or_default(|entry| format!("in {entry}"));
            let line = self.push(&Place { label: name.into(), now: None, saved: None, ..place.clone() }, cover, kind);
            (line.depth, line.id, line.is_edited) =
                (depth, format!("{}\n{name}", line.id), is_listed != saved.contains(name));
        }
        self.lines.extend(add);
    }

    pub fn table(&mut self, place: &Place, (addition, suggest): (Addition, Suggest), settings: fn(&mut Self, &Place)) {
        let entries = place.now.and_then(|table| table.entries().ok()).unwrap_or_default();
        if !self.group(place, counted(entries.len(), "profile")) {
            return;
        }
        let saved = place.saved.map_or_default(Tree::by_key);
        for entry in entries {
            let profile = place.child(
                Step::Named(entry.key.to_string()),
                &entry.key,
                Some(&entry.value),
                saved.get(&*entry.key).map(|old| &old.value),
            );
            if self.group(&profile, String::new()) {
                settings(self, &profile);
            }
        }
        self.push_inside(place, "add one…", Kind::Add(addition, suggest));
    }
}
