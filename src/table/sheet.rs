//! The rows of one file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::batch::{MAX_ROWS, Packer};
use super::{Batch, map_in_parallel};
use crate::files::log::Chunk;
use crate::files::read::record::Allow;
use crate::files::read::scenario::Suite;

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub path: PathBuf,
    /// `None` for a log.
    pub suite: Option<Arc<Suite>>,
    pub batches: Vec<Arc<Batch>>,
    /// The unknown keys that a log's lines were read in spite of.
    pub ignored_keys: BTreeSet<String>,
    /// The line of a log that is only half written.
    pub awaited_line: Option<u64>,
}

impl Sheet {
    pub fn is_log(&self) -> bool {
        self.suite.is_none()
    }

    pub fn of_suite(path: &Path, suite: Arc<Suite>) -> Self {
        let scenarios = suite.scenarios.iter().zip(0u32..);
        let rows: Vec<_> = scenarios
            .flat_map(|(scenario, index)| (0..scenario.matrix.rows() as u32).map(move |row| (index, row)))
            .collect();
        let batches = map_in_parallel(&rows.chunks(MAX_ROWS).collect::<Vec<_>>(), |rows| {
            let mut packer = Packer::default();
            for (index, row) in rows.iter().map(|&(index, row)| (index as usize, row as usize)) {
                let scenario = &suite.scenarios[index];
                packer.scenario(&scenario.request(row), scenario.mode(row), index, row);
            }
            packer.finish()
        });
        Self { path: path.into(), suite: Some(suite), batches: batches.concat(), ..Self::default() }
    }

    /// A part of a log. Unless `lenient`, an unknown key makes its line invalid.
    pub fn of_chunk(path: &Path, chunk: &Chunk, lenient: bool) -> Self {
        let (mut packer, mut ignored_keys) = (Packer::default(), BTreeSet::new());
        let mut note = |key: &str| {
            if !ignored_keys.contains(key) {
                ignored_keys.insert(key.to_owned());
            }
        };
        for (number, line) in chunk.lines() {
            if !line.overlong && packer.take_shortcut(number, line.bytes) {
                continue;
            }
            let allow = if lenient { Allow::UnknownKeys(&mut note) } else { Allow::Nothing };
            if let Some(line) = line.read(path, number, allow) {
                packer.line(number, line);
            }
        }
        Self { path: path.into(), batches: packer.finish(), ignored_keys, ..Self::default() }
    }

    pub fn append(&mut self, more: Self) {
        self.batches.extend(more.batches);
        self.ignored_keys.extend(more.ignored_keys);
    }
}
