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

impl Unwritable {
    /// Makes the message show this path in place of the absolute one.
    pub fn with_path(self, path: &Path) -> Self {
        Self { path: path.to_owned(), ..self }
    }
}

/// Checks that the file could be written, and changes nothing. A wrong name is thus found before the capture.
pub fn check(path: &Path) -> Result<(), Unwritable> {
    with_absolute(path, |path| temporary_file(path).map(drop))
}

/// Writes the file, and replaces an earlier one.
pub fn write(path: &Path, content: &str) -> Result<(), Unwritable> {
    with_absolute(path, |path| {
        let mut file = temporary_file(path)?;
        file.as_file_mut().write_all(content.as_bytes())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    })
}

/// The message has the absolute path, because the user may not know a JVM's working directory.
fn with_absolute(path: &Path, action: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Unwritable> {
    let path = std::path::absolute(path).map_err(|cause| Unwritable { path: path.to_owned(), cause })?;
    action(&path).map_err(|cause| Unwritable { path, cause })
}

/// Creates an empty temporary file in the folder of `path`.
fn temporary_file(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| folder.is_dir());
    match path.metadata() {
        Ok(existing) if !existing.is_file() => return Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
    // A temporary file is private by default. This one gets the permissions of any other new file.
    let file = tempfile::Builder::new().prefix(".heapsets-").make_in(folder, |name| File::create_new(name));
    // Only the kind of error is kept, so that the message never has the temporary name in it.
    file.map_err(|error| error.kind().into())
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn file_names(folder: &TempDir) -> Vec<String> {
        let entries = folder.path().read_dir().unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn a_report_replaces_the_old_one_and_has_the_permissions_of_any_new_file() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("r.txt");
        std::fs::write(&path, "old").unwrap();
        let usual_permissions = path.metadata().unwrap().permissions();

        check(&path).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
        write(&path, "new").unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(path.metadata().unwrap().permissions(), usual_permissions);
        assert_eq!(file_names(&folder), ["r.txt"]);
    }

    #[test]
    fn an_error_names_the_report_and_the_cause() {
        let folder = TempDir::new().unwrap();
        std::fs::create_dir(folder.path().join("folder.txt")).unwrap();
        for (name, cause) in
            [("folder.txt", "it is not a regular file"), ("no/r.txt", "its folder does not exist")]
        {
            let path = folder.path().join(name);
            let expected = format!("cannot write the report {}: {cause}", path.display());
            assert_eq!(check(&path).unwrap_err().to_string(), expected);
            let error = write(&path, "").unwrap_err();
            assert_eq!(error.to_string(), expected);
            assert_eq!(
                error.with_path(name.as_ref()).to_string(),
                format!("cannot write the report {name}: {cause}")
            );
        }
        assert_eq!(file_names(&folder), ["folder.txt"]);
    }
}
