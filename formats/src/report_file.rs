//! Writes report files. Each is written under another name and then renamed, so that nobody reads half of one.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A report file that cannot be written. The text is not yet [printable](crate::text::printable).
#[derive(Debug, thiserror::Error)]
#[error("cannot write the report {}: {cause}", path.display())]
pub struct Unwritable {
    path: PathBuf,
    cause: io::Error,
}

/// Tries whether the file could be written, long before there is a report to lose. It changes nothing.
pub fn check(path: &Path) -> Result<(), Unwritable> {
    with_absolute(path, |path| draft(path).map(drop))
}

/// Replaces the file.
pub fn write(path: &Path, content: &str) -> Result<(), Unwritable> {
    with_absolute(path, |path| {
        let mut file = draft(path)?;
        file.as_file_mut().write_all(content.as_bytes())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    })
}

/// The message has the absolute path, because the user may not know a JVM's working directory.
fn with_absolute(path: &Path, action: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Unwritable> {
    let path = std::path::absolute(path).map_err(|cause| Unwritable { path: path.to_owned(), cause })?;
    action(&path).map_err(|cause| Unwritable { path, cause })
}

fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| folder.is_dir());
    match path.metadata() {
        Ok(existing) if !existing.is_file() => return Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
    // A temporary file is private by default. This one gets the permissions of any other new file.
    tempfile::Builder::new().prefix(".heapsets-").make_in(folder, |draft| File::create_new(draft))
}
