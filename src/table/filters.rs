//! Many filters, indexed so that a row is put only to those that could match it.

use hashbrown::HashMap;
use smol_str::StrExt;

use super::{Filter, Row};
use crate::engine::{Key, Name, Subject, Value};

/// Filters that each stand for a `T`.
pub struct Filters<T> {
    all: Vec<(Filter, T)>,
    /// For each set of subjects whose texts some filters spell out, their places by a hash of those texts.
    indexes: HashMap<Vec<Subject>, HashMap<Key, Vec<usize>>>,
}

impl<T> Filters<T> {
    /// What the first filter that matches stands for.
    #[inline]
    pub fn find(&self, row: &Row) -> Option<&T> {
        if self.all.is_empty() { None } else { self.search(row) }
    }

    fn search(&self, row: &Row) -> Option<&T> {
        let facts = row.policy().fill(row.facts());
        let first = self.indexes.iter().filter_map(|(subjects, places)| {
            let hash = subjects.iter().try_fold(Key::default(), |hash, subject| match subject.value(&facts)? {
                Value::Text(name) => Some(hash.and(Name::hash_of(&name.as_str().to_lowercase_smolstr()))),
                _ => None,
            });
            places.get(&hash?)?.iter().find(|at| self.all[**at].0.matches(row))
        });
        first.min().map(|at| &self.all[*at].1)
    }
}

impl<T> From<Vec<(Filter, T)>> for Filters<T> {
    fn from(all: Vec<(Filter, T)>) -> Self {
        let mut indexes = HashMap::<_, HashMap<_, Vec<_>>>::new();
        for (at, (filter, _)) in all.iter().enumerate() {
            let subjects = filter.required_texts().map(|(subject, _)| subject.clone()).collect();
            let hash = filter.required_texts().fold(Key::default(), |hash, (_, text)| hash.and(Name::hash_of(text)));
            indexes.entry(subjects).or_default().entry(hash).or_default().push(at);
        }
        Self { all, indexes }
    }
}

impl<T> Default for Filters<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::files::read::scenario::Suite;
    use crate::files::{PolicyFile, Source};
    use crate::table::{Lens, Sheet, Table};

    #[test]
    fn the_index_finds_what_trying_each_filter_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pick = |choices: &[&'static str]| random.choice(choices).copied().unwrap();
        let values = ["a", "A", "Ä", "ä", "b", "1", "true", "null"];
        let mut scenario = |n| {
            let [caller, risk, x] = [(); 3].map(|()| pick(&values));
            format!("- {{name: s{n}, request: {{id: a, caller: {caller}, risk: {risk}, attributes: {{x: {x}}}}}}}\n")
        };
        let suite = Suite::parse(&Source::new("s.yaml", String::from_iter((0..200).map(&mut scenario)))).unwrap();
        let policy = PolicyFile::parse(Source::new("policy.yaml", "{assume: {risk: b}, trustAdmission: {}}")).unwrap();
        let table = Table::alone(Lens::new(Arc::new(policy), false), Sheet::of_suite(Path::new("s"), Arc::new(suite)));
        for _ in 0..100 {
            let keys = ["caller=", "risk=", "attributes.x=", "id=", "-caller=", "risk:"];
            let mut query = |at| (format!("{}{} {}{}", pick(&keys), pick(&values), pick(&keys), pick(&values)), at);
            let filters =
                Filters::from(Vec::from_iter((0..9).map(&mut query).map(|(it, at)| (it.parse().unwrap(), at))));
            for row in table.rows() {
                assert_eq!(filters.find(&row).copied(), filters.all.iter().position(|(it, _)| it.matches(&row)));
            }
        }
    }
}
