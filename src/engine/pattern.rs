//! List entries with stars, and finding those of many that match.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use smol_str::SmolStr;

/// Up to so many patterns are quicker tried in turn than searched for all at once.
const FEW: usize = 16;

/// A list entry with `*` at its start, its end or both.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// What stands between the stars.
    pub core: SmolStr,
    /// Anything may come before the core.
    pub open_start: bool,
    /// Anything may come after the core.
    pub open_end: bool,
}

impl Pattern {
    /// The pattern that `entry` is, or `None` for a plain name.
    pub fn parse(entry: &str) -> Option<Self> {
        let rest = entry.strip_prefix('*');
        let core = rest.unwrap_or(entry).strip_suffix('*');
        let (open_start, open_end) = (rest.is_some(), core.is_some());
        core.or(rest).map(|core| Self { core: core.into(), open_start, open_end })
    }

    /// Whether `entry` has a `*` only where one may stand.
    pub fn is_well_formed(entry: &str) -> bool {
        !Self::parse(entry).as_ref().map_or(entry, |pattern| &pattern.core).contains('*')
    }

    /// Whether the pattern covers `name`.
    pub fn matches(&self, name: &str) -> bool {
        match (self.open_start, self.open_end) {
            (true, true) => name.contains(&*self.core),
            (true, false) => name.ends_with(&*self.core),
            (false, _) => name.starts_with(&*self.core),
        }
    }

    /// A search for the cores of many patterns at once.
    pub(crate) fn cores<'p>(patterns: impl Iterator<Item = &'p Self>) -> Option<AhoCorasick> {
        let cores = patterns.map(|pattern| pattern.core.as_str());
        AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(cores).ok()
    }
}

/// Patterns with their places in a list, in the order that they are tried.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns {
    pub all: Vec<(Pattern, u32)>,
    cores: Option<Box<AhoCorasick>>,
}

impl Patterns {
    pub fn new(all: Vec<(Pattern, u32)>) -> Self {
        let search = || Pattern::cores(all.iter().map(|(pattern, _)| pattern));
        Self { cores: (all.len() > FEW).then(search).flatten().map(Box::new), all }
    }

    /// The place of the first that matches, among the places that count.
    pub fn find(&self, name: &str, counts: impl Fn(u32) -> bool) -> Option<u32> {
        let first = match &self.cores {
            None => self.all.iter().position(|(pattern, at)| pattern.matches(name) && counts(*at)),
            Some(cores) => self.search(cores, name).filter(|at| counts(self.all[*at].1)).min(),
        };
        first.map(|at| self.all[at].1)
    }

    /// Visits the places of all that match, in any order and perhaps more than once.
    pub fn each(&self, name: &str, mut visit: impl FnMut(u32)) {
        match &self.cores {
            None => self.all.iter().filter(|(pattern, _)| pattern.matches(name)).for_each(|(_, at)| visit(*at)),
            Some(cores) => self.search(cores, name).for_each(|at| visit(self.all[at].1)),
        }
    }

    fn search(&self, cores: &AhoCorasick, name: &str) -> impl Iterator<Item = usize> {
        cores.find_overlapping_iter(name).filter_map(|found| {
            let at = found.pattern().as_usize();
            let Pattern { open_start, open_end, .. } = self.all[at].0;
            ((open_start || found.start() == 0) && (open_end || found.end() == name.len())).then_some(at)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searching_for_many_patterns_finds_what_trying_each_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word =
            |most| (0..random.usize(..=most)).map(|_| random.choice(['a', 'b', 'é']).unwrap()).collect::<String>();
        for round in 0..300 {
            let entry = |at: u32| match (at + round) % 3 {
                _ if round % 10 == 0 && at == 19 => "*".into(),
                0 => format!("a{}*", word(4)),
                1 => format!("*b{}", word(4)),
                _ => format!("*é{}*", word(4)),
            };
            let all = Patterns::new((0..20).map(entry).filter_map(|entry| Pattern::parse(&entry)).zip(0..).collect());
            let each = Patterns { cores: None, ..all.clone() };
            assert!(all.cores.is_some());
            for name in (0..30).map(|_| word(6)) {
                assert_eq!(all.find(&name, |_| true), each.find(&name, |_| true), "{name} in {:?}", all.all);
            }
        }
    }
}
