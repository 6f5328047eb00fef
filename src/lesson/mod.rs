//! Scenario files as slides.

mod sentence;

use std::ops::Range;
use std::ptr::from_ref;
use std::sync::Arc;

pub use sentence::Phrase;
use sentence::sentence;

use crate::engine::{Explanation, Fact, Outcome, Request, Stage, Status, Subject, Word};
use crate::table::{Row, RowId, Selection, Sheet, Table};

pub enum Slide {
    /// Opens the file of this row.
    Title(RowId),
    /// One scenario: a row, or the rows of a matrix.
    Scenario(Run),
}

/// Rows that follow each other in a selection. Never empty.
pub struct Run {
    selection: Arc<Selection>,
    places: Range<usize>,
    /// Of a matrix, it is the one that a quiz asks about.
    middle: RowId,
}

impl Run {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Its rows, but for the first `skipped`.
    pub fn rows(&self, skipped: usize) -> impl Iterator<Item = RowId> {
        self.places.clone().skip(skipped).filter_map(|at| self.selection.get(at))
    }

    /// Whether it starts at this row or before.
    pub fn starts_by(&self, row: RowId) -> bool {
        self.selection.get(self.places.start) <= Some(row)
    }
}

/// The scenarios among `rows`, in file order. A quiz has no title slides, since a title may give answers away.
pub fn deck(table: &Table, rows: &Selection, quiz: bool) -> Vec<Slide> {
    let selection = Arc::new(rows.in_file_order());
    let row = |at: usize| selection.get(at).map(|id| table.row(id));
    let source = |row: &Row| (from_ref(row.sheet()), row.scenario().map(|(scenario, _)| from_ref(scenario)));
    let (mut slides, mut start, mut file) = (Vec::new(), 0, None);
    while let Some(first) = row(start) {
        // A log or a matrix may have a million rows, so its end is found in steps that double.
        let (mut end, mut step) = (start + 1, 1);
        while step > 0 {
            let goes_on = row(end + step - 1).is_some_and(|other| source(&other) == source(&first));
            (end, step) = if goes_on { (end + step, step * 2) } else { (end, step / 2) };
        }
        let places = std::mem::replace(&mut start, end)..end;
        if let (sheet, Some(_)) = source(&first) {
            slides.extend((file.replace(sheet) != Some(sheet) && !quiz).then_some(Slide::Title(first.id)));
            let middle = row(places.start.midpoint(end)).unwrap_or(first).id;
            slides.push(Slide::Scenario(Run { selection: Arc::clone(&selection), places, middle }));
        }
    }
    slides
}

impl Slide {
    /// The row that the slide is about.
    pub fn row<'t>(&self, table: &'t Table) -> Row<'t> {
        table.row(match self {
            Self::Title(row) => *row,
            Self::Scenario(rows) => rows.middle,
        })
    }

    pub fn name(&self, table: &Table) -> String {
        let row = self.row(table);
        match (self, row.scenario()) {
            (Self::Scenario(_), Some((scenario, _))) => scenario.name.clone(),
            _ => title(row.sheet()),
        }
    }

    /// The rows of a matrix that has more than one.
    pub fn matrix(&self) -> Option<&Run> {
        if let Self::Scenario(rows) = self { Some(rows).filter(|rows| rows.len() > 1) } else { None }
    }
}

/// A file's title, else its name.
pub fn title(sheet: &Sheet) -> String {
    let title = sheet.suite.as_ref().and_then(|suite| suite.title.clone());
    title.unwrap_or_else(|| sheet.path.file_stem().unwrap_or_default().to_string_lossy().into())
}

/// A row's values in its matrix.
pub fn labels<'t>(row: &Row<'t>) -> Vec<&'t str> {
    row.scenario()
        .into_iter()
        .flat_map(|(scenario, at)| scenario.matrix.choices(at))
        .map(|choice| choice.label.as_str())
        .collect()
}

/// The stages that are on.
pub fn gates(explanation: &Explanation) -> Vec<Stage> {
    Stage::ALL.iter().copied().filter(|stage| explanation.verdict.outcome(*stage) != Outcome::Off).collect()
}

/// How many gates a request goes through before its decision is sure. Only a block cannot be outranked.
pub fn journey(explanation: &Explanation) -> usize {
    let last = explanation.verdict.stage().filter(|_| explanation.verdict.status == Status::Blocked);
    gates(explanation).iter().filter(|stage| last.is_none_or(|last| **stage <= last)).count()
}

/// The sentence for a row's request, or for a changed copy of it. With `as_matrix`, what the rows vary is left blank.
pub fn told(row: &Row, request: &Request, as_matrix: bool) -> Vec<Phrase> {
    let origin = |subject: &Subject| row.scenario().map_or("", |(scenario, at)| scenario.origin(at, subject));
    let was_removed = |fact: &Fact| origin(&Subject::Fact(*fact)) != "defaults" || row.request().shown(*fact).is_some();
    let missed: Vec<_> = Fact::ALL
        .iter()
        .copied()
        .filter(|fact| fact.is_testable() || *fact == Fact::SchemaVersion)
        .filter(was_removed)
        .collect();
    sentence(request, &|subject| as_matrix && origin(subject) == "matrix", &missed)
}
