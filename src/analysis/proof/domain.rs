//! The classes that the values of one fact fall into.
//!
//! A value is missing, one of a list, or some other text. Other text is told apart only by the patterns that it
//! matches. It is built from one prefix, one suffix and any infixes, with a filler between them that completes no
//! pattern. That gives every combination that can occur, and lists none of them.

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};

use super::circuit::{Bit, Choice, Circuit};
use crate::engine::{Attribute, Name, NameList, Pattern, Value};

pub struct Domain {
    /// The value of each class. If the domain is open, the last stands for other text.
    values: Vec<Option<Attribute>>,
    class: Choice,
    /// The class of each listed name, as it is compared.
    names: HashMap<Name, usize>,
    caseless: bool,
    other: Option<Other>,
    matching: RefCell<HashMap<Pattern, Bit>>,
}

/// What other text is built from.
struct Other {
    /// The text if it has no piece.
    plain: String,
    prefixes: (Vec<String>, Choice),
    suffixes: (Vec<String>, Choice),
    infixes: Vec<(String, Bit)>,
}

impl Domain {
    /// A fact that is missing or one of `values`.
    pub fn closed(circuit: &Circuit, values: impl IntoIterator<Item = Attribute>) -> Self {
        let values: Vec<_> = std::iter::once(None).chain(values.into_iter().map(Some)).collect();
        let class = Choice::new(circuit, values.len());
        Self { values, class, names: HashMap::new(), caseless: false, other: None, matching: RefCell::default() }
    }

    /// A fact that may also be any text, and is compared with `lists`. `plain` is a name for text that none matches.
    pub fn open(
        circuit: &Circuit,
        mut values: Vec<Attribute>,
        lists: &[&NameList],
        caseless: bool,
        plain: &str,
    ) -> Self {
        let (mut names, mut seen) = (HashMap::new(), HashSet::new());
        let (mut prefixes, mut suffixes, mut infixes) = (vec![String::new()], vec![String::new()], Vec::new());
        for list in lists {
            for (_, name) in exact(list) {
                names.entry_ref(if caseless { name.folded() } else { name }).or_insert_with(|| {
                    values.push(Attribute::Text(name.clone()));
                    values.len()
                });
            }
            for (pattern, _) in list.patterns().iter().filter(|(new, _)| !new.core.is_empty() && seen.insert(new)) {
                match (pattern.open_start, pattern.open_end) {
                    (true, true) => infixes.push((pattern.core.to_string(), circuit.input())),
                    (true, false) => suffixes.push(pattern.core.to_string()),
                    (false, _) => prefixes.push(pattern.core.to_string()),
                }
            }
        }
        values.push(Attribute::Text(Name::new(plain)));
        let [prefixes, suffixes] = [prefixes, suffixes].map(|pieces| {
            let choice = Choice::new(circuit, pieces.len());
            (pieces, choice)
        });
        let other = Some(Other { plain: plain.into(), prefixes, suffixes, infixes });
        Self { names, caseless, other, ..Self::closed(circuit, values) }
    }

    /// The value of each class, the missing one first.
    pub fn values(&self) -> &[Option<Attribute>] {
        &self.values
    }

    pub fn class(&self) -> &Choice {
        &self.class
    }

    pub fn given(&self) -> Bit {
        !self.class.is(0)
    }

    /// The values that pass a test which does not read text.
    pub fn passing(&self, circuit: &Circuit, test: impl Fn(Option<Value>) -> bool) -> Bit {
        self.class.among(circuit, |class| test(self.values[class].as_ref().map(Attribute::value)))
    }

    /// The values in one of the lists that the domain was made from.
    pub fn listed(&self, circuit: &Circuit, list: &NameList) -> Bit {
        let patterns = list.patterns().iter().map(|(pattern, _)| self.matches(circuit, pattern));
        circuit.any(exact(list).map(|(_, name)| self.named(name)).chain(patterns))
    }

    /// For each of a table's keys, the values that select it.
    pub fn selecting(&self, circuit: &Circuit, keys: &NameList) -> Vec<Bit> {
        let mut selected = vec![Bit::NO; keys.entries().len()];
        exact(keys).for_each(|(at, name)| selected[at] = self.named(name));
        let mut taken = circuit.any(selected.iter().copied());
        for (pattern, at) in keys.patterns() {
            let matches = self.matches(circuit, pattern);
            selected[*at as usize] = circuit.all([matches, !taken]);
            taken = circuit.any([taken, matches]);
        }
        selected
    }

    fn compared<'n>(&self, name: &'n Name) -> &'n Name {
        if self.caseless { name.folded() } else { name }
    }

    fn named(&self, name: &Name) -> Bit {
        let class = self.names.get(self.compared(name));
        debug_assert!(class.is_some(), "{name} has no class");
        class.map_or(Bit::NO, |class| self.class.is(*class))
    }

    fn matches(&self, circuit: &Circuit, pattern: &Pattern) -> Bit {
        let Some(other) = &self.other else { return Bit::NO };
        *self.matching.borrow_mut().entry(pattern.clone()).or_insert_with(|| {
            let listed = self.class.among(circuit, |class| {
                matches!(&self.values[class], Some(Attribute::Text(name))
                    if class + 1 < self.values.len() && pattern.matches(self.compared(name).as_str()))
            });
            let end = |(pieces, choice): &(Vec<String>, Choice), counts: bool| {
                choice.among(circuit, |at| counts && pattern.matches(&pieces[at]))
            };
            let (prefix, suffix) = (end(&other.prefixes, pattern.open_end), end(&other.suffixes, pattern.open_start));
            let inside = other
                .infixes
                .iter()
                .filter(|(piece, _)| pattern.open_start && pattern.open_end && pattern.matches(piece));
            let built = circuit.any(inside.map(|(_, chosen)| *chosen).chain([prefix, suffix]));
            circuit.any([listed, circuit.all([self.class.is(self.values.len() - 1), built])])
        })
    }

    /// The value in the last answer.
    pub fn chosen(&self, circuit: &Circuit) -> Option<Attribute> {
        let class = self.class.chosen(circuit);
        match &self.other {
            Some(other) if class + 1 == self.values.len() => self.build(circuit, other).map(Attribute::Text),
            _ => self.values[class].clone(),
        }
    }

    /// Text that matches the chosen pieces' patterns and no others.
    fn build(&self, circuit: &Circuit, other: &Other) -> Option<Name> {
        let [prefix, suffix] =
            [&other.prefixes, &other.suffixes].map(|(pieces, choice)| pieces[choice.chosen(circuit)].as_str());
        let infixes = other.infixes.iter().filter(|(_, bit)| circuit.value(*bit)).map(|(piece, _)| piece.as_str());
        let pieces: Vec<_> = [prefix].into_iter().chain(infixes).chain([suffix]).collect();
        let fits = |name: &Name| {
            let name = self.compared(name);
            let text = name.as_str();
            !self.names.contains_key(name)
                && other.prefixes.0.iter().all(|core| text.starts_with(core) == prefix.starts_with(core))
                && other.suffixes.0.iter().all(|core| text.ends_with(core) == suffix.ends_with(core))
                && other.infixes.iter().all(|(core, _)| text.contains(core) == pieces.iter().any(|p| p.contains(core)))
        };
        let readable = if pieces == ["", ""] { &other.plain } else { "x" };
        let fillers = std::iter::once(readable.into()).chain(('0'..=char::MAX).map(String::from));
        fillers.map(|filler: String| Name::new(&pieces.join(&filler))).find(fits)
    }
}

/// The entries that are not patterns, with their places.
fn exact(list: &NameList) -> impl Iterator<Item = (usize, &Name)> {
    let has_patterns = !list.patterns().is_empty();
    list.entries().iter().enumerate().filter(move |(_, name)| !has_patterns || Pattern::parse(name.as_str()).is_none())
}
