//! Searching rows for words.

use memchr::memmem::Finder;

use super::Row;

/// The reason, code and name of each of some rows, in lower case. One long search is far quicker than many short ones.
#[derive(Default)]
pub struct Wording {
    text: String,
    ends: Vec<usize>,
}

impl Wording {
    /// A row that is `None` has no words.
    #[inline]
    pub fn set<'t>(&mut self, rows: impl Iterator<Item = Option<Row<'t>>>) {
        let Self { text, ends } = self;
        text.clear();
        ends.clear();
        for row in rows {
            if let Some(row) = row {
                row.write_reason(text);
                for part in [row.code(), &row.name()] {
                    text.push('\0');
                    text.push_str(part);
                }
                text.push('\0');
            }
            ends.push(text.len());
        }
        text.make_ascii_lowercase();
        if !text.is_ascii() {
            // Another case may be of another length.
            let (mixed, mut start) = (std::mem::take(text), 0);
            for end in ends {
                *text += &mixed[start..*end].to_lowercase();
                start = std::mem::replace(end, text.len());
            }
        }
    }

    /// For each row, whether it holds `words`, which are in lower case.
    pub fn holds(&self, words: &str) -> impl Iterator<Item = bool> {
        let finder = Finder::new(words);
        let find = move |from: usize| finder.find(&self.text.as_bytes()[from..]).map(|at| from + at);
        let mut next = find(0);
        self.ends.iter().map(move |end| next.take_if(|at| *at < *end).inspect(|_| next = find(*end)).is_some())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use crate::files::read::scenario::Suite;
    use crate::files::{PolicyFile, Source};
    use crate::table::{Filter, Lens, Row, Sheet, Table};

    #[test]
    fn searching_many_rows_at_once_finds_what_reading_each_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let policy = "trustAdmission: {allowedPeers: Ab}";
        let policy = Arc::new(PolicyFile::parse(Source::new("policy.yaml", policy)).unwrap());
        // The last two have another length in lower case.
        for values in [&["Ab", "ab", "b"][..], &["Ab", "Äb", "İb", "ẞ"]] {
            let mut scenario = |n| {
                let [name, caller] = [(); 2].map(|()| random.choice(values).unwrap());
                format!("- {{name: {n}{name}, request: {{caller: {caller}}}}}\n")
            };
            let suite = Suite::parse(&Source::new("s.yaml", String::from_iter((0..300).map(&mut scenario)))).unwrap();
            let table = Table::alone(Lens::new(policy.clone(), false), Sheet::of_suite(Path::new("s"), suite.into()));
            let words = ["aB", "äB", "ß", "1", "İ", "passed", "identity", "bevery", "bcaller"];
            for (wanted, unwanted) in words.iter().flat_map(|wanted| words.map(|unwanted| (wanted, unwanted))) {
                let holds = |row: &Row, words: &str| {
                    let parts = [&*row.name(), row.code(), &row.reason()].map(str::to_lowercase);
                    parts.iter().any(|part| part.contains(&words.to_lowercase()))
                };
                let filter: Filter = format!("{wanted} -{unwanted}").parse().unwrap();
                let slow = Vec::from_iter(table.rows().map(|row| holds(&row, wanted) && !holds(&row, unwanted)));
                assert_eq!(table.map_blocks(|rows| filter.matches_each(rows)).concat(), slow, "{wanted} -{unwanted}");
                assert!(table.rows().zip(slow).take(9).all(|(row, matches)| filter.matches(&row) == matches));
            }
        }
    }
}
