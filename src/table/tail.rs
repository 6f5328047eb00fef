//! Following a log as it grows, is truncated or is replaced.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::Sheet;
use super::batch::Origin;
use crate::files::Diagnostic;
use crate::files::log::{self, Log, Mark};
use crate::files::watch::Stamp;

/// Less than this is read again with what follows it, or a log that grows line by line would have a batch for each.
const SETTLED_BYTES: u64 = 256 << 10;

#[derive(Default)]
pub struct Tail {
    /// The rows so far, with a last line that has no end yet.
    pub sheet: Arc<Sheet>,
    pub problem: Option<Diagnostic>,
    /// The rows up to `mark`.
    settled: Sheet,
    mark: Mark,
    /// The whole lines from there up to `end`, which are read again when the log grows.
    recent: Sheet,
    end: Mark,
    /// The stamp of the file when reading last began, and a sample of what it held.
    seen: Option<(Stamp, Option<Sample>)>,
    reading: Option<Log>,
}

/// Enough of a plain log to tell later whether it has only been appended to.
#[derive(PartialEq)]
struct Sample {
    hash: u64,
    bom: u64,
}

impl Sample {
    /// `None` for a log that cannot be resumed in the middle.
    fn of(path: &Path, size: u64) -> Option<Self> {
        const START: u64 = 1 << 20;
        const END: u64 = 64 << 10;
        let read = || -> io::Result<Vec<u8>> {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            (&mut file).take(START.min(size)).read_to_end(&mut bytes)?;
            let end_from = file.seek(SeekFrom::Start(size.saturating_sub(END).max(START)))?;
            file.take(size.saturating_sub(end_from)).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes = read().ok().filter(|_| !log::is_gzipped(path))?;
        let (encoding, bom) = encoding_rs::Encoding::for_bom(&bytes).unwrap_or((encoding_rs::UTF_8, 0));
        let hash = foldhash::fast::FixedState::default().hash_one(&bytes);
        (encoding == encoding_rs::UTF_8).then_some(Self { hash, bom: bom as u64 })
    }
}

impl Tail {
    /// How far reading has got, if it is not done.
    pub fn progress(&self) -> Option<f64> {
        self.reading.as_ref().map(Log::progress)
    }

    /// Reads what is new, until the deadline if there is one. With none, the log is taken as it is: keys
    /// must be known and a half-written line is invalid. Returns whether anything changed.
    pub fn refresh(&mut self, path: &Path, deadline: Option<Instant>) -> bool {
        if self.reading.is_none() && !self.reopen(path) {
            return false;
        }
        let mut last_line = Sheet::default();
        while let Some(log) = &mut self.reading {
            match log.advance(|chunk| (Sheet::of_chunk(path, chunk, deadline.is_some()), chunk.open, chunk.end)) {
                Ok(Some(parts)) => {
                    for (part, open, end) in parts {
                        if open { last_line = part } else { self.append(part, end) }
                    }
                }
                end => (self.reading, self.problem) = (None, end.err()),
            }
            if last_line.batches.is_empty() && deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
        }
        let mut sheet = Sheet { path: path.into(), ..self.settled.clone() };
        sheet.append(self.recent.clone());
        match last_line.batches.first().map(|batch| batch.origin(0)) {
            Some(Origin::Invalid(_)) if deadline.is_some() && self.is_being_written() => {
                sheet.awaited_line = Some(self.end.lines + 1);
            }
            _ => sheet.append(last_line),
        }
        self.sheet = Arc::new(sheet);
        true
    }

    fn append(&mut self, part: Sheet, end: Mark) {
        self.recent.append(part);
        self.end = end;
        if end.bytes - self.mark.bytes >= SETTLED_BYTES {
            self.settled.append(std::mem::take(&mut self.recent));
            self.mark = end;
        }
    }

    fn is_being_written(&self) -> bool {
        self.seen.as_ref().is_some_and(|(stamp, _)| stamp.is_fresh())
    }

    /// Opens the log where the last reading ended, or at its start if it is no longer the same log.
    fn reopen(&mut self, path: &Path) -> bool {
        let stamp = Stamp::of(path);
        let mut bom = None;
        if let (Some(now), Some((then, sample))) = (&stamp, &self.seen) {
            if now.vouches_for(then) {
                return false;
            }
            let untouched = now.resembles(then) && Sample::of(path, then.size) == *sample;
            // Once the writer has been quiet for a while, a half-written line is an invalid one.
            if untouched && (now.is_fresh() || self.sheet.awaited_line.is_none()) {
                self.seen = self.seen.take().map(|(_, sample)| (now.clone(), sample));
                return false;
            }
            let grew = now.identity == then.identity && now.size > then.size && Sample::of(path, then.size) == *sample;
            bom = sample.as_ref().filter(|_| untouched || grew).map(|sample| sample.bom);
        }
        if bom.is_none() {
            (self.settled, self.mark) = Default::default();
        }
        (self.recent, self.end) = (Sheet::default(), self.mark);
        self.seen = stamp.map(|stamp| (stamp.clone(), Sample::of(path, stamp.size)));
        match Log::resume(path, self.mark, bom.unwrap_or_default()) {
            Ok(log) => (self.reading, self.problem) = (Some(log), None),
            Err(problem) => self.problem = Some(problem),
        }
        true
    }
}
