//! A scenario file with all but a few scenarios folded away, so that an edit parses only those.
//!
//! Each run of others gives way to one placeholder. The edit is made and checked on that short text, and the runs are
//! then put back byte for byte.

use std::ops::Range;

use anyhow::{Result, ensure};
use hashbrown::HashSet;

use crate::files::Source;
use crate::files::read::outline::{Item, Outline, TextHash};
use crate::files::syntax::Span;

pub struct Folded<'a> {
    pub source: Source,
    whole: &'a Outline,
    runs: Vec<Run>,
}

struct Run {
    /// Of its placeholder.
    name: TextHash,
    items: Range<usize>,
    text: Range<usize>,
}

impl<'a> Folded<'a> {
    /// Keeps the scenarios with these names, the ends of each list, and those that an alias may need. Each keeps its
    /// neighbours, since YAML may read the lines around an edit as theirs.
    pub fn around(whole: &'a Outline, names: &HashSet<TextHash>) -> Self {
        let (all, items) = (whole.source.text(), &whole.items);
        let is_named = |item: &Item| names.contains(&item.name);
        // Only the whole file can show whether an edit would change an alias.
        let keeps_all = items.iter().any(|item| item.is_shared && is_named(item));
        let is_kept = Vec::from_iter(items.iter().map(|it| keeps_all || it.opens_list || it.is_shared || is_named(it)));
        let folds =
            Vec::from_iter((1..items.len().saturating_sub(1)).filter(|at| is_kept[at - 1..=at + 1] == [false; 3]));

        let (mut text, mut from, mut runs, unguessable) = (String::new(), 0, Vec::new(), TextHash::of("").0);
        for run in folds.chunk_by(|a, b| a + 1 == *b) {
            let (first, last) = (run[0], run[run.len() - 1]);
            // A block of text takes the line ends after it into its span.
            let range = items[first].span.start as usize..all[..items[last].span.end as usize].trim_ascii_end().len();
            let name = format!("{unguessable} {first}");
            text += &all[std::mem::replace(&mut from, range.end)..range.start];
            text += &format!(r#"{{"name": "{name}", "request": {{"id": "folded"}}}}"#);
            runs.push(Run { name: TextHash::of(&name), items: first..last + 1, text: range });
        }
        Self { source: Source::new(&whole.source.path, text + &all[from..]), whole, runs }
    }

    /// The whole file, given the short text as it was `edited`.
    pub fn unfold(&self, edited: &Outline) -> Result<Outline> {
        let (all, short) = (self.whole.source.text(), edited.source.text());
        // Their aliases may have been folded away.
        let shared: HashSet<_> = self.whole.items.iter().filter(|item| item.is_shared).map(|item| item.name).collect();
        let moved = |item: &Item, from: usize, to: usize| Item {
            span: Span::new(item.span.start as usize - from + to, item.span.end as usize - from + to),
            is_shared: shared.contains(&item.name),
            ..*item
        };
        let (mut text, mut from) = (String::with_capacity(all.len() + short.len()), 0);
        let (mut items, mut runs) = (Vec::with_capacity(self.whole.items.len()), self.runs.iter().peekable());
        for item in &edited.items {
            let Some(run) = runs.next_if(|run| run.name == item.name) else {
                items.push(moved(item, from, text.len()));
                continue;
            };
            text += &short[std::mem::replace(&mut from, item.span.end as usize)..item.span.start as usize];
            items
                .extend(self.whole.items[run.items.clone()].iter().map(|item| moved(item, run.text.start, text.len())));
            text += &all[run.text.clone()];
        }
        ensure!(runs.peek().is_none(), "this edit would disturb other scenarios");
        Ok(Outline { source: Source::new(&edited.source.path, text + &short[from..]), items })
    }
}
