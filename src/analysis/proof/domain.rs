//! The classes that the values of one fact fall into.
//!
//! A value is missing, one of a list, or some other text. Other text is told apart only by the patterns that it
//! matches. It is built from one prefix, one suffix and any infixes, with a filler between them that completes no
//! pattern. That gives every combination that can occur, and lists none of them.

use hashbrown::{HashMap, HashSet};

use super::circuit::{Bit, Choice, Circuit};
use crate::engine::{Attribute, Name, NameList, Number, Pattern, Value, version};

/// Up to so many patterns or texts are quicker tried in pairs than searched for all at once.
const FEW: usize = 16;

pub struct Domain {
    /// The value of each class. If the domain is open, the last stands for other text.
    values: Vec<Option<Attribute>>,
    class: Choice,
    /// The class of each listed name, as it is compared.
    names: HashMap<Name, usize>,
    caseless: bool,
    other: Option<Other>,
    /// The values that match each pattern but `*`.
    matching: HashMap<Pattern, Bit>,
    /// The one value, if the domain is pinned to it.
    pinned: Option<Attribute>,
    /// A list with one class for all its names that stand in no other.
    long: Option<NameList>,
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
    /// A fact that is missing or one of `values`: first numbers in order, then flags, then text.
    pub fn closed(circuit: &Circuit, values: impl IntoIterator<Item = Attribute>) -> Self {
        let values: Vec<_> = std::iter::once(None).chain(values.into_iter().map(Some)).collect();
        let class = Choice::new(circuit, values.len());
        Self {
            values,
            class,
            names: HashMap::new(),
            caseless: false,
            other: None,
            matching: HashMap::new(),
            pinned: None,
            long: None,
        }
    }

    /// A fact that is missing or is `value`. It can be compared with any list, however long, in no time.
    pub fn pinned(circuit: &Circuit, value: &Attribute) -> Self {
        Self { pinned: Some(value.clone()), ..Self::closed(circuit, [value.clone()]) }
    }

    /// A fact that may also be any text, and is compared with `lists` and a `long` one. `plain` is a name for text that
    /// none matches.
    pub fn open(
        circuit: &Circuit,
        mut values: Vec<Attribute>,
        lists: &[&NameList],
        long: Option<&NameList>,
        caseless: bool,
        plain: &str,
    ) -> Self {
        let (mut names, mut seen) = (HashMap::new(), HashSet::new());
        let mut is_new = |(_, name): (u32, &Name)| {
            let count = names.len();
            names.entry_ref(if caseless { name.folded() } else { name }).or_insert_with(|| {
                values.push(Attribute::Text(name.clone()));
                values.len()
            });
            names.len() > count
        };
        lists.iter().flat_map(|list| list.names()).for_each(|name| _ = is_new(name));
        long.into_iter().flat_map(NameList::names).any(is_new);
        let patterns = lists.iter().chain(&long).flat_map(|list| list.patterns()).map(|(pattern, _)| pattern);
        let patterns: Vec<_> = patterns.filter(|new| !new.core.is_empty() && seen.insert(*new)).collect();
        values.push(Attribute::Text(Name::new(plain)));
        let cores = |open| {
            let kind = patterns.iter().filter(move |one| (one.open_start, one.open_end) == open);
            kind.map(|pattern| pattern.core.to_string())
        };
        let infixes = cores((true, true)).map(|core| (core, circuit.input())).collect();
        let [prefixes, suffixes] = [(false, true), (true, false)].map(|open| {
            let pieces: Vec<_> = std::iter::once(String::new()).chain(cores(open)).collect();
            let choice = Choice::new(circuit, pieces.len());
            (pieces, choice)
        });
        let other = Other { plain: plain.into(), prefixes, suffixes, infixes };
        let domain = Self { names, caseless, long: long.cloned(), ..Self::closed(circuit, values) };
        Self { matching: domain.match_all(circuit, &other, &patterns), other: Some(other), ..domain }
    }

    fn match_all(&self, circuit: &Circuit, other: &Other, patterns: &[&Pattern]) -> HashMap<Pattern, Bit> {
        let last = self.values.len() - 1;
        let listed = self.values[..last].iter().map(|value| match value {
            Some(Attribute::Text(name)) => Some(self.compared(name).as_str()),
            _ => None,
        });
        let listed = matches(patterns, listed.collect());
        let [prefixes, suffixes] = [&other.prefixes, &other.suffixes]
            .map(|(pieces, _)| matches(patterns, pieces.iter().map(|piece| Some(piece.as_str())).collect()));
        let infixes = matches(patterns, other.infixes.iter().map(|(piece, _)| Some(piece.as_str())).collect());
        let matching = |(at, &pattern): (usize, &&Pattern)| {
            let Pattern { open_start, open_end, .. } = *pattern;
            let prefix = open_end.then(|| other.prefixes.1.one_of(circuit, &prefixes[at]));
            let suffix = open_start.then(|| other.suffixes.1.one_of(circuit, &suffixes[at]));
            let inside = infixes[at].iter().filter(|_| open_start && open_end).map(|piece| other.infixes[*piece].1);
            let built = circuit.all([self.class.is(last), circuit.any(inside.chain(prefix).chain(suffix))]);
            (pattern.clone(), circuit.any([self.class.one_of(circuit, &listed[at]), built]))
        };
        patterns.iter().enumerate().map(matching).collect()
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

    /// The classes at which a test can change its answer, if it reads no text and compares only with `limits`.
    pub fn cuts(&self, limits: &[Number]) -> Vec<usize> {
        let after = |is_before: &dyn Fn(&Number) -> bool| {
            1 + self.values[1..].partition_point(|value| matches!(value, Some(Attribute::Number(n)) if is_before(n)))
        };
        let flags = after(&|_| true);
        let limits = limits.iter().map(|limit| after(&|number| number < limit)).flat_map(|at| [at, at + 1]);
        limits.chain([1, flags, flags + 1, flags + 2]).collect()
    }

    /// The same for the versions that meet a minimum.
    pub fn version_cuts(&self, minimum: &str) -> Vec<usize> {
        let after = |start: usize, is_before: &dyn Fn(&str) -> bool| {
            let is_before = |value: &_| matches!(value, Some(Attribute::Text(name)) if is_before(name.as_str()));
            start + self.values[start..].partition_point(is_before)
        };
        let first = after(1, &|other| version::order(other) < version::order(minimum));
        vec![1, first, after(first, &|other| version::meets(other, minimum))]
    }

    /// The values that pass a test that reads no text and compares only with `limits`.
    pub fn passing(&self, circuit: &Circuit, limits: &[Number], test: impl Fn(Option<Value>) -> bool) -> Bit {
        let cuts = if self.pinned.is_some() { vec![1] } else { self.cuts(limits) };
        self.class.among(circuit, cuts, |class| test(self.values[class].as_ref().map(Attribute::value)))
    }

    /// The values in one of the lists that the domain was made from.
    pub fn listed(&self, circuit: &Circuit, list: &NameList) -> Bit {
        if let Some(Attribute::Text(name)) = &self.pinned {
            return if list.admits(Some(name)) { self.given() } else { Bit::NO };
        }
        let patterns = list.patterns().map(|(pattern, _)| self.matching(circuit, pattern));
        if self.long.as_ref() == Some(list) {
            let named = self.names.iter().filter(|(name, _)| list.admits(Some(name)));
            return circuit.any(named.map(|(_, class)| self.class.is(*class)).chain(patterns));
        }
        circuit.any(list.names().map(|(_, name)| self.named(name)).chain(patterns))
    }

    /// For each of a table's keys, the values that select it.
    pub fn selecting(&self, circuit: &Circuit, keys: &NameList) -> Vec<Bit> {
        let mut selected = vec![Bit::NO; keys.entries().len()];
        if let Some(Attribute::Text(name)) = &self.pinned {
            keys.position(name).into_iter().for_each(|at| selected[at as usize] = self.given());
            return selected;
        }
        keys.names().for_each(|(at, name)| selected[at as usize] = self.named(name));
        let mut taken = circuit.any(selected.iter().copied());
        for (pattern, at) in keys.patterns() {
            let matches = self.matching(circuit, pattern);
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

    fn matching(&self, circuit: &Circuit, pattern: &Pattern) -> Bit {
        if pattern.core.is_empty() {
            return self.passing(circuit, &[], |value| matches!(value, Some(Value::Text(_))));
        }
        debug_assert!(self.matching.contains_key(pattern), "{pattern:?} is not in the domain");
        self.matching.get(pattern).copied().unwrap_or(Bit::NO)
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
            let in_long = self.long.as_ref().and_then(|long| long.find(name));
            !self.names.contains_key(name)
                && in_long.is_none_or(|entry| Pattern::parse(entry.as_str()).is_some())
                && other.prefixes.0.iter().all(|core| text.starts_with(core) == prefix.starts_with(core))
                && other.suffixes.0.iter().all(|core| text.ends_with(core) == suffix.ends_with(core))
                && other.infixes.iter().all(|(core, _)| text.contains(core) == pieces.iter().any(|p| p.contains(core)))
        };
        let readable = if pieces == ["", ""] { &other.plain } else { "x" };
        let fillers = std::iter::once(readable.into()).chain(('0'..=char::MAX).map(String::from));
        fillers.map(|filler: String| Name::new(&pieces.join(&filler))).find(fits)
    }
}

/// For each pattern, the places of the texts that it matches, in order.
fn matches(patterns: &[&Pattern], texts: Vec<Option<&str>>) -> Vec<Vec<usize>> {
    let search = || Pattern::cores(patterns.iter().copied());
    let search = (patterns.len().min(texts.len()) > FEW).then(search).flatten();
    let mut places = vec![Vec::new(); patterns.len()];
    for (place, text) in texts.into_iter().enumerate().filter_map(|(place, text)| Some((place, text?))) {
        let attempt = |at: usize| {
            if places[at].last() != Some(&place) && patterns[at].matches(text) {
                places[at].push(place);
            }
        };
        match &search {
            Some(search) => search.find_overlapping_iter(text).map(|core| core.pattern().as_usize()).for_each(attempt),
            None => (0..patterns.len()).for_each(attempt),
        }
    }
    places
}
