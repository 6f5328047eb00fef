//! What the rows are made from, and the job that remakes them when any of it changes.

use std::sync::{Arc, OnceLock};

use unicode_width::UnicodeWidthStr;

use super::{Event, Job};
use crate::advice::Vocabulary;
use crate::engine::Assumptions;
use crate::files::PolicyFile;
use crate::files::edit::Plan;
use crate::files::edit::draft::Draft;
use crate::table::{Filter, Lens, Row, Selection, Sheet, Snapshot, Sort, Table};

pub struct Data {
    /// `None` until the first load.
    pub snapshot: Option<Snapshot>,
    pub enforce: bool,
    pub sort: Sort,
    /// The text of the filter in force.
    pub query: String,
    /// The user has just written a file, and it has not been read again yet.
    pub awaits_files: bool,
    filter: Filter,
    baseline: Option<Arc<PolicyFile>>,
    /// Made on the first visit to Tune.
    draft: Option<Draft>,
    draft_changes: u64,
    shown: Option<Shown>,
    /// Counts changes. Rows made for an earlier count are out of date.
    version: u64,
    submitted: u64,
    /// The version at which Tune was last readied. That waits for a frame, so it is sent only once.
    tuned_ahead: u64,
    /// The version of the last change that the user made here, and not in a file.
    asked: u64,
    /// The version at which this workspace was opened.
    epoch: u64,
}

/// The rows on screen.
pub struct Shown {
    pub table: Arc<Table>,
    pub sheets: Vec<Arc<Sheet>>,
    pub selection: Selection,
    pub sort: Sort,
    pub query: String,
    /// The width that most rows' names need.
    pub name_width: usize,
    /// Most edits are shown without it.
    vocabulary: OnceLock<Vocabulary>,
    /// The part of it that is from the rows.
    seen: Arc<Vocabulary>,
    pub version: u64,
}

impl Shown {
    pub fn row(&self, at: usize) -> Option<Row<'_>> {
        self.selection.get(at).map(|id| self.table.row(id))
    }

    pub fn len(&self) -> usize {
        self.selection.len()
    }

    /// Whether it has just these rows, so that they have the same ids.
    pub fn is_of(&self, sheets: &[Arc<Sheet>]) -> bool {
        self.sheets.iter().map(Arc::as_ptr).eq(sheets.iter().map(Arc::as_ptr))
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::of(&self.table.lens.policy.policy).and(&self.seen))
    }
}

impl Data {
    pub fn new(enforce: bool, query: &str, baseline: Option<Arc<PolicyFile>>) -> Self {
        let (filter, query, sort) = (query.parse().unwrap_or_default(), query.into(), Sort::File);
        Self {
            snapshot: None,
            enforce,
            sort,
            query,
            awaits_files: false,
            filter,
            baseline,
            draft: None,
            draft_changes: 0,
            shown: None,
            version: 0,
            submitted: 0,
            tuned_ahead: 0,
            asked: 0,
            epoch: 0,
        }
    }

    /// Forgets the workspace. Another policy for the same folder keeps the baseline, to compare with.
    pub fn start_over(&mut self, keep_baseline: bool) {
        let (version, baseline) = (self.version + 1, self.baseline.take().filter(|_| keep_baseline));
        *self = Self { version, submitted: version, epoch: version, ..Self::new(self.enforce, "", baseline) };
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Differs once the draft or the rows on screen may have changed.
    pub fn revision(&self) -> [u64; 2] {
        [self.draft_changes, self.shown.as_ref().map_or(0, |shown| shown.version)]
    }

    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()
    }

    /// The policy that rows are decided by.
    pub fn policy(&self) -> Option<&Arc<PolicyFile>> {
        self.draft.as_ref().map(Draft::file).or(self.snapshot.as_ref()?.policy.as_ref())
    }

    pub fn draft(&self) -> Option<&Draft> {
        self.draft.as_ref()
    }

    pub fn is_dirty(&self) -> bool {
        self.draft.as_ref().is_some_and(Draft::is_dirty)
    }

    pub fn start_draft(&mut self, assume: &Assumptions) {
        self.draft = self.draft.take().or_else(|| Some(Draft::new(self.policy()?.clone(), assume.clone())));
    }

    /// Changes the draft, and has the rows decided again if its policy changed.
    pub fn with_draft<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> Option<T> {
        let draft = self.draft.as_mut()?;
        self.draft_changes += 1;
        let (before, result) = (draft.file().clone(), change(draft));
        if !Arc::ptr_eq(&before, draft.file()) {
            self.ask();
        }
        Some(result)
    }

    /// What Tune would open on, once for each time that new rows come on screen.
    pub fn tune_ahead(&mut self) -> Option<Arc<Table>> {
        let is_due = self.draft.is_none() && !self.is_working();
        let is_new = is_due && std::mem::replace(&mut self.tuned_ahead, self.version) != self.version;
        self.shown.as_ref().filter(|_| is_new).map(|shown| Arc::clone(&shown.table))
    }

    /// The draft's save, once its rows are on screen, if no one has started on it.
    pub fn plan_ahead(&mut self) -> Option<Arc<Plan>> {
        if self.is_working() { None } else { self.draft.as_mut()?.plan_ahead() }
    }

    /// Returns whether the policy changed under a draft.
    pub fn load(&mut self, snapshot: Snapshot) -> bool {
        let known = self.snapshot.as_ref().and_then(|earlier| earlier.policy.as_ref());
        let policy = snapshot.policy.clone().filter(|policy| known.is_none_or(|known| !Arc::ptr_eq(known, policy)));
        let rebased = policy.and_then(|policy| self.with_draft(|draft| draft.rebase(policy))).is_some();
        self.baseline = self.baseline.take().or_else(|| snapshot.policy.clone());
        self.snapshot = Some(snapshot);
        self.version += 1;
        if self.awaits_files {
            self.asked = self.version;
        }
        rebased && self.is_dirty()
    }

    pub fn set_query(&mut self, query: &str) -> Result<(), String> {
        self.filter = query.parse()?;
        if std::mem::replace(&mut self.query, query.trim().into()) != self.query {
            self.ask();
        }
        Ok(())
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn set_sort(&mut self, sort: Sort) {
        self.sort = sort;
        self.ask();
    }

    pub fn set_enforce(&mut self, enforce: bool) {
        self.enforce = enforce;
        self.ask();
    }

    pub fn reset_baseline(&mut self) {
        self.baseline = self.policy().cloned();
        self.ask();
    }

    fn ask(&mut self) {
        self.version += 1;
        self.asked = self.version;
    }

    /// Whether rows of this version are from before something that the user has asked for.
    pub fn is_superseded(&self, version: u64) -> bool {
        version < self.asked || self.awaits_files
    }

    pub fn is_working(&self) -> bool {
        self.snapshot.is_none()
            || self.awaits_files
            || (self.policy().is_some() && self.shown.as_ref().is_none_or(|shown| shown.version < self.version))
    }

    /// The job that brings the rows up to date, unless it has been taken already.
    pub fn take_job(&mut self) -> Option<Job> {
        let lens = Lens { policy: self.policy()?.clone(), baseline: self.baseline.clone()?, enforce: self.enforce };
        if std::mem::replace(&mut self.submitted, self.version) == self.version {
            return None;
        }
        let (sheets, earlier) =
            (self.snapshot.as_ref()?.sheets.clone(), self.shown.as_ref().map(|shown| shown.table.clone()));
        let same = self.shown.as_ref().filter(|shown| shown.is_of(&sheets));
        let (of_rows, is_tuning) =
            (same.map(|shown| (Arc::clone(&shown.seen), shown.name_width)), self.draft.is_some());
        let (filter, query, sort, version) = (self.filter.clone(), self.query.clone(), self.sort, self.version);
        Some(Box::new(move || {
            let table = Arc::new(Table::new(lens, &sheets, earlier.as_deref()));
            let (seen, name_width) =
                of_rows.unwrap_or_else(|| (Arc::new(Vocabulary::of_rows(&sheets)), name_width(&table)));
            if is_tuning {
                table.decided();
            }
            let selection = table.select(&filter, sort);
            Event::Decided(Box::new(Shown {
                name_width,
                vocabulary: OnceLock::new(),
                seen,
                table,
                sheets,
                selection,
                sort,
                query,
                version,
            }))
        }))
    }

    /// Shows new rows, and gives back those that they replace.
    pub fn show(&mut self, shown: Shown) -> Option<Shown> {
        if shown.version > self.epoch { self.shown.replace(shown) } else { None }
    }
}

/// The first rows of each batch stand for the rest.
fn name_width(table: &Table) -> usize {
    table.map_blocks(|rows| rows.take(100).map(|row| row.name().width()).max()).into_iter().flatten().max().unwrap_or(0)
}
