//! Scenario files as slides.

mod sentence;

pub use sentence::Phrase;
use sentence::sentence;

use crate::engine::{Explanation, Fact, Outcome, Request, Stage, Status, Subject, Word};
use crate::table::{Row, RowId, Selection, Sheet, Table};

pub enum Slide {
    /// Opens the file of this row.
    Title(RowId),
    /// One scenario: a row, or the rows of a matrix.
    Scenario(Vec<RowId>),
}

/// The scenarios among `rows`, in file order. A quiz has no title slides, since a title may give answers away.
pub fn deck(table: &Table, rows: &Selection, quiz: bool) -> Vec<Slide> {
    let mut rows: Vec<_> = rows.iter().filter(|id| !table.row(*id).sheet().is_log()).collect();
    rows.sort();
    let scenario = |id: &RowId| table.row(*id).scenario().map(|(scenario, _)| std::ptr::from_ref(scenario));
    let (mut slides, mut rest, mut file) = (Vec::new(), &rows[..], None);
    while let Some(first) = rest.first() {
        let row = table.row(*first);
        if file.replace(&row.sheet().path) != Some(&row.sheet().path) && !quiz {
            slides.push(Slide::Title(*first));
        }
        let most = row.scenario().map_or(1, |(scenario, _)| scenario.matrix.rows()).min(rest.len());
        let own;
        (own, rest) = rest.split_at(rest[..most].partition_point(|id| scenario(id) == scenario(first)));
        slides.push(Slide::Scenario(own.to_vec()));
    }
    slides
}

impl Slide {
    /// The row that the slide is about. Of a matrix, it is the one that a quiz asks about.
    pub fn row<'t>(&self, table: &'t Table) -> Row<'t> {
        table.row(match self {
            Self::Title(row) => *row,
            Self::Scenario(rows) => rows[rows.len() / 2],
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
    pub fn matrix(&self) -> Option<&[RowId]> {
        if let Self::Scenario(rows) = self { Some(&rows[..]).filter(|rows| rows.len() > 1) } else { None }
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
