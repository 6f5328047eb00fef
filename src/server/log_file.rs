//! The log's file: private, made of whole lines, and found again after rotation.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::files::watch::Stamp;

pub struct LogFile {
    pub path: PathBuf,
    /// The open file, and what the path led to when it was last looked at.
    open: Option<(File, Option<Stamp>)>,
}

impl LogFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, open: None }
    }

    /// Appends `lines`, and leaves in it those that were not written whole.
    pub fn append(&mut self, lines: &mut Vec<u8>) -> io::Result<()> {
        let mut written = 0;
        let outcome = self.write(lines, &mut written);
        // A line that lacks only its end gets one when the file is next opened.
        let whole = memchr::memrchr(b'\n', lines.get(..=written).unwrap_or(lines)).map_or(0, |end| end + 1);
        lines.drain(..whole);
        outcome
    }

    /// A failure leaves the file closed, so that the next write starts on a fresh line.
    fn write(&mut self, lines: &[u8], written: &mut usize) -> io::Result<()> {
        // Taken before the file is opened: a rotation in between then costs one more opening, and is not missed.
        let stamp = Stamp::of(&self.path);
        let mut file = match (self.open.take(), &stamp) {
            (Some((file, Some(last))), Some(now)) if now.identity == last.identity && now.size >= last.size => file,
            _ => open(&self.path)?,
        };
        while *written < lines.len() {
            match file.write(&lines[*written..]) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => *written += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.open = Some((file, stamp));
        Ok(())
    }

    /// Waits until what was written is on the disk. A pipe or a terminal has none.
    pub fn sync(&self) -> io::Result<()> {
        match &self.open {
            Some((file, _)) if file.metadata()?.is_file() => file.sync_data(),
            _ => Ok(()),
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // A pipe that we held open for reading too would hide that its reader has gone.
    let mut file = options.append(true).create(true).read(path.is_file()).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Ok(file);
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if metadata.permissions().mode() & 0o077 != 0 {
            file.set_permissions(PermissionsExt::from_mode(0o600))?;
        }
    }
    if let Some(end) = metadata.len().checked_sub(1) {
        let mut last = [0];
        file.seek(SeekFrom::Start(end))?;
        if file.read(&mut last)? == 1 && last != *b"\n" {
            file.write_all(b"\n")?;
        }
    }
    Ok(file)
}
