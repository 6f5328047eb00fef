//! Replacing a file so that readers see the old one or the new one, never a part.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::workspace::folder_of;

/// Writes through symbolic links, and keeps the permissions and owner of a file that exists.
pub fn atomically<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    atomically_like(fs::metadata(path).ok(), path, write)
}

/// The same, with the permissions and owner of a file that is or was there.
pub fn atomically_like<T>(
    existing: Option<Metadata>,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let buffered = |file: &File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        let value = write(&mut out)?;
        out.flush().map(|()| value)
    };
    match &existing {
        Some(special) if !special.is_file() => return buffered(&File::create(path)?),
        Some(file) => ensure_writable(file)?,
        None => {}
    }
    let dangling = || fs::read_link(path).map(|target| folder_of(path).join(target));
    let real = path.canonicalize().or_else(|_| dangling()).unwrap_or_else(|_| path.into());
    let create = |path: &Path| {
        let file = File::create_new(path)?;
        existing.iter().try_for_each(|existing| inherit(&file, existing)).map(|()| file)
    };
    let temporary = tempfile::Builder::new().prefix(".gatelab-").make_in(folder_of(&real), create)?;
    let value = buffered(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(real)?;
    Ok(value)
}

/// Removes a file, and gives what it was like.
pub fn remove(path: &Path) -> io::Result<Metadata> {
    let file = fs::metadata(path)?;
    ensure_writable(&file)?;
    fs::remove_file(path).map(|()| file)
}

/// Renaming and removing would get round the protection, since they need only the folder's permission.
fn ensure_writable(file: &Metadata) -> io::Result<()> {
    match file.permissions().readonly() {
        true => Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only")),
        false => Ok(()),
    }
}

fn inherit(file: &File, from: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and others may keep just the group.
        let _ = fchown(file, Some(from.uid()), Some(from.gid())).or_else(|_| fchown(file, None, Some(from.gid())));
    }
    file.set_permissions(from.permissions())
}
