//! Reading a log of any size, in chunks of whole lines that are parsed on all cores.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use rayon::prelude::*;

use super::Diagnostic;
use super::read::record::{Allow, Record};
use super::source::line_ends;

pub const MAX_LINE_BYTES: usize = 16 << 20;
/// A chunk is sized to hold about this many lines, since what is made of them is held until its turn comes.
const CHUNK_LINES: u64 = 3900;
const CHUNK_BYTES: RangeInclusive<u64> = 8 << 10..=1 << 20;
/// The first chunk is read before anything else can start.
const FIRST_CHUNK_BYTES: usize = 64 << 10;

/// A line's request, or what is wrong with it.
pub type Line = Result<Record, Box<Diagnostic>>;

/// A place between two lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// The bytes of text before it.
    pub bytes: u64,
    /// The lines before it.
    pub lines: u64,
}

pub struct Log {
    path: PathBuf,
    file: Arc<File>,
    text: Box<dyn Read + Send>,
    started: bool,
    /// The start of a line whose end has not been read yet.
    rest: Vec<u8>,
    /// How much to read for the next chunk.
    wanted: usize,
    mark: Mark,
    failure: Option<io::Error>,
    ended: bool,
}

/// Some whole lines, or a last line that has no end.
pub struct Chunk {
    pub start: Mark,
    pub end: Mark,
    /// It is a last line with no end, which may still be being written.
    pub open: bool,
    bytes: Vec<u8>,
    /// Its first line was too long to keep.
    overlong: bool,
}

/// Turns bytes into UTF-8 as their byte-order mark says, and drops the mark.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

impl Log {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        Self::resume(path, Mark::default(), 0)
    }

    /// Goes on from a mark in a plain UTF-8 log whose byte-order mark is `bom` bytes long.
    pub fn resume(path: &Path, mark: Mark, bom: u64) -> Result<Self, Diagnostic> {
        let unreadable = |error| Diagnostic::about(path, format!("cannot be read: {error}"));
        let mut file = Arc::new(File::open(path).map_err(unreadable)?);
        let text: Box<dyn Read + Send> = if mark.bytes > 0 {
            file.seek(SeekFrom::Start(bom + mark.bytes)).map_err(unreadable)?;
            Box::new(Arc::clone(&file))
        } else if is_gzipped(path) {
            Box::new(decoded(MultiGzDecoder::new(Arc::clone(&file))))
        } else {
            Box::new(decoded(Arc::clone(&file)))
        };
        Ok(Self {
            path: path.into(),
            file,
            text,
            started: false,
            rest: Vec::new(),
            wanted: FIRST_CHUNK_BYTES,
            mark,
            failure: None,
            ended: false,
        })
    }

    /// Runs `work` on the next few chunks, in parallel. `None` at the end of the log.
    pub fn advance<T: Send>(&mut self, work: impl Fn(&Chunk) -> T + Sync) -> Result<Option<Vec<T>>, Diagnostic> {
        // The first chunk goes alone: its rows show at once, and a small log never starts the thread pool.
        let results = if !std::mem::replace(&mut self.started, true) || self.ended {
            self.chunk().iter().map(work).collect()
        } else {
            // Each thread reads the chunk that it works on, which is then still in its cache.
            let log = Mutex::new(&mut *self);
            let next = |_| log.lock().unwrap_or_else(PoisonError::into_inner).chunk();
            let chunks = (0..12 * rayon::current_num_threads()).into_par_iter().with_max_len(1).filter_map(next);
            let mut results: Vec<_> = chunks.map(|chunk| (chunk.start.bytes, work(&chunk))).collect();
            results.sort_by_key(|(start, _)| *start);
            results.into_iter().map(|(_, result)| result).collect::<Vec<_>>()
        };
        match self.failure.take_if(|_| results.is_empty()) {
            Some(error) => {
                Err(Diagnostic::about(&self.path, format!("cannot be read after line {}: {error}", self.mark.lines)))
            }
            None => Ok((!results.is_empty()).then_some(results)),
        }
    }

    /// How much of the file has been read, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let (read, size) =
            ((&*self.file).stream_position().unwrap_or(0), self.file.metadata().map_or(0, |file| file.len()));
        (read as f64 / size.max(1) as f64).min(1.0)
    }

    fn chunk(&mut self) -> Option<Chunk> {
        let (mut bytes, mut dropped, mut open) = (std::mem::take(&mut self.rest), 0, true);
        while !self.ended {
            let searched = bytes.len().saturating_sub(1);
            let wanted = self.wanted;
            bytes.reserve(wanted);
            let read = (&mut self.text).take(wanted as u64).read_to_end(&mut bytes);
            self.ended = !read.as_ref().is_ok_and(|read| *read == wanted);
            self.failure = read.err();
            // A `\r` at the very end may be half of a `\r\n`.
            let ends_line = |end: &usize| bytes[*end] == b'\n' || end + 1 < bytes.len();
            let last_end = line_ends(&bytes[searched..]).map(|end| searched + end).rfind(ends_line);
            if let Some(end) = last_end {
                (self.rest, open) = (bytes.split_off(end + 1), false);
                break;
            }
            if bytes.len() > MAX_LINE_BYTES + 1 {
                dropped += bytes.drain(..bytes.len() - 1).len();
            }
        }
        if self.failure.is_some() {
            self.rest.clear();
        }
        let start = self.mark;
        self.mark.bytes += (dropped + bytes.len()) as u64;
        self.mark.lines += count_lines(&bytes);
        let for_as_many_lines = bytes.len() as u64 * CHUNK_LINES / (self.mark.lines - start.lines).max(1);
        self.wanted = for_as_many_lines.clamp(*CHUNK_BYTES.start(), *CHUNK_BYTES.end()) as usize;
        (!bytes.is_empty()).then_some(Chunk { start, end: self.mark, open, bytes, overlong: dropped > 0 })
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    match memchr::memchr(b'\r', bytes) {
        None => memchr::memchr_iter(b'\n', bytes).count() as u64,
        Some(_) => line_ends(bytes).count() as u64,
    }
}

impl Chunk {
    /// The lines that are not blank, with their numbers.
    pub fn lines(&self) -> impl Iterator<Item = (u64, RawLine<'_>)> {
        let mut start = 0;
        let lines = line_ends(&self.bytes).chain([self.bytes.len()]).map(move |end| {
            let line = RawLine {
                bytes: &self.bytes[start.min(end)..end],
                overlong: self.overlong && start == 0,
                in_log: true,
            };
            start = end + 1;
            line
        });
        (self.start.lines + 1..).zip(lines).filter(|(_, line)| line.overlong || !line.bytes.trim_ascii().is_empty())
    }
}

/// The bytes of one request.
pub struct RawLine<'a> {
    pub bytes: &'a [u8],
    pub overlong: bool,
    pub in_log: bool,
}

impl RawLine<'_> {
    /// `None` if the line is only a comment.
    #[inline]
    pub fn read(&self, path: &Path, line: u64, allow: Allow) -> Option<Line> {
        let bad = |message: &str| {
            Some(Err(Box::new(Diagnostic { position: Some((line, 1)), ..Diagnostic::about(path, message) })))
        };
        if self.overlong || self.bytes.trim_ascii_end().len() > MAX_LINE_BYTES {
            return bad("the line is over the limit of 16 MiB");
        }
        match str::from_utf8(self.bytes) {
            // Logs that were joined with `cat` have a byte-order mark at each seam.
            Ok(text) => Record::parse(text.trim_start_matches('\u{feff}'), path, line, allow, self.in_log).transpose(),
            Err(_) => bad("the line is not UTF-8 text"),
        }
    }
}
