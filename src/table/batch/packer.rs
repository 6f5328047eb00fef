//! Filling batches.

use std::sync::Arc;

use jiff::Timestamp;

use super::shortcut::Shortcut;
use super::{Batch, Index, Label, MAX_ROWS, NO_TIME, NONE, Packed, Place};
use crate::engine::{Extras, Mode, Request};
use crate::files::log::Line;
use crate::files::read::record::Recorded;

/// Past these, a batch takes room for all its rows at once: each size on the way would cost the allocator a page.
const FEW_ROWS: usize = 64;

/// Packs rows, starting a new batch whenever one is full.
#[derive(Default)]
pub struct Packer {
    full: Vec<Arc<Batch>>,
    batch: Batch,
    names: Index,
    extras: Index,
    recorded: Index,
    pub(super) shortcut: Shortcut,
}

impl Packer {
    pub fn scenario(&mut self, request: &Request, mode: Option<Mode>, index: usize, row: usize) {
        self.push(request, mode, Place::Scenario { index: index as u32, row: row as u32 });
    }

    pub fn line(&mut self, number: u64, line: Line) {
        match line {
            Ok(record) => {
                let recorded = self.place_of(record.recorded.as_ref());
                self.push(&record.request, None, Place::line(number, recorded));
            }
            Err(diagnostic) => {
                self.batch.invalid.push(*diagnostic);
                self.push(&Request::default(), None, Place::Invalid(self.batch.invalid.len() as u16 - 1));
            }
        }
    }

    pub(super) fn place_of(&mut self, recorded: Option<&Recorded>) -> u16 {
        self.recorded.intern(&mut self.batch.recorded, recorded)
    }

    fn push(&mut self, request: &Request, mode: Option<Mode>, place: Place) {
        let row = Packed { mode, ..self.pack(request) };
        self.push_packed(
            row,
            place,
            request.time,
            [&request.id, &request.trace_id].map(|id| id.as_deref().unwrap_or_default()),
        );
    }

    /// A request's facts as a row of the present batch.
    pub(super) fn pack(&mut self, request: &Request) -> Packed {
        let batch = &mut self.batch;
        let names = request.names.each_ref().map(|name| self.names.intern(&mut batch.names, name.as_ref()));
        batch.uses.resize(batch.names.len(), 0);
        for (slot, name) in names.into_iter().enumerate().filter(|(_, name)| *name != NONE) {
            batch.uses[usize::from(name)] |= 1 << slot;
        }
        Packed {
            names,
            extras: self
                .extras
                .intern(&mut batch.extras, Some(&request.extras).filter(|extras| *extras != Extras::NONE)),
            trust: request.trust,
            classification: request.classification,
            has_tokens: request.tokens.is_some(),
            tokens: request.tokens.unwrap_or_default(),
            seconds: request.seconds.unwrap_or(f64::NAN),
            mode: None,
        }
    }

    #[inline]
    pub(super) fn push_packed(&mut self, row: Packed, place: Place, time: Option<Timestamp>, ids: [&str; 2]) {
        let batch = &mut self.batch;
        let id_ends = ids.map(|id| {
            batch.ids.push_str(id);
            batch.ids.len() as u32
        });
        let (second, nanosecond) = time.map_or((0, NO_TIME), |time| (time.as_second(), time.subsec_nanosecond()));
        batch.rows.push(row);
        batch.labels.push(Label { second, nanosecond, id_ends, place });
        if batch.rows.len() == FEW_ROWS {
            batch.rows.reserve_exact(MAX_ROWS - FEW_ROWS);
            batch.labels.reserve_exact(MAX_ROWS - FEW_ROWS);
        }
        // One line can add to each pool for each of its keys, twice if the shortcut gives up on it.
        if batch.rows.len() == MAX_ROWS
            || batch.names.len().max(batch.extras.len()) > usize::from(NONE) - 100
            || batch.ids.len() > 1 << 30
        {
            *self = Self { full: std::mem::take(self).finish(), ..Self::default() };
        }
    }

    pub fn finish(mut self) -> Vec<Arc<Batch>> {
        if !self.batch.rows.is_empty() {
            // Copied, since an allocator may ignore a request to shrink.
            let Batch { rows, labels, names, ids, .. } = &mut self.batch;
            (*names, *ids) = (names.to_vec(), ids.as_str().to_owned());
            if rows.len() < rows.capacity() / 8 * 7 {
                (*rows, *labels) = (rows.to_vec(), labels.to_vec());
            }
            self.full.push(Arc::new(self.batch));
        }
        self.full
    }
}
