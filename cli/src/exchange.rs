//! A private folder through which the command and a JVM pass the library, the sets and the results.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, StatVfsMountFlags};
use tempfile::TempDir;

use crate::library;
use crate::sets::SetFile;

const PREFIX: &str = "heapsets-";

/// Removed when it is dropped. Files are opened relative to it and never through a link, since the JVM,
/// which can write here, need not be trusted.
pub struct Exchange {
    // Declared first, so that it is removed while `_parent` is still open.
    removal: TempDir,
    _parent: OwnedFd,
    folder: OwnedFd,
    /// As the JVM sees it.
    path: String,
}

impl Exchange {
    /// Makes one in `parent`, which the JVM knows as `parent_path`. It takes the `former` name if that is free.
    pub fn create(parent: OwnedFd, parent_path: &Path, former: Option<&str>) -> io::Result<Self> {
        let make = |prefix: &str, random: usize| {
            let mut builder = tempfile::Builder::new();
            builder.prefix(prefix).rand_bytes(random).permissions(Permissions::from_mode(0o700));
            builder.tempdir_in(through(&parent))
        };
        let former = former.filter(|name| name.starts_with(PREFIX)).and_then(|name| make(name, 0).ok());
        // The error would name the folder by its descriptor.
        let removal = former.map_or_else(|| make(PREFIX, 8), Ok).map_err(|error| error.kind())?;
        let folder = rustix::fs::open(removal.path(), FOLDER | OFlags::NOFOLLOW, Mode::empty())?;
        let path = parent_path.join(removal.path().file_name().unwrap_or_default()).into_os_string();
        let path = path.into_string().map_err(|_| io::Error::other("its name is not valid UTF-8"))?;
        Ok(Self { removal, _parent: parent, folder, path })
    }

    /// Leaves the folder in place, and returns its path.
    pub fn keep(mut self) -> String {
        self.removal.disable_cleanup(true);
        self.path
    }

    /// The folder as the start of a file name that takes placeholders.
    pub fn pattern(&self, name: &str) -> String {
        format!("{}/{name}", self.path.replace('%', "%%"))
    }

    /// Returns the file's path for the JVM.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<String, String> {
        let path = format!("{}/{name}", self.path);
        let file = self.open(name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL);
        file.and_then(|mut file| file.write_all(content))
            .map_err(|error| format!("cannot write {path}: {error}; name another folder with --tmpdir"))?;
        Ok(path)
    }

    /// Returns the library's path for the JVM.
    pub fn write_library(&self, bytes: &[u8]) -> Result<String, String> {
        let mount = rustix::fs::fstatvfs(&self.folder);
        if mount.is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC)) {
            let parent = Path::new(&self.path).parent().unwrap_or(Path::new("/")).display();
            return Err(format!(
                "{parent} is mounted noexec, so the JVM cannot load the agent from it; name another folder with --tmpdir"
            ));
        }
        self.write(library::NAME, bytes)
    }

    /// Returns the paths of the copies. Each keeps its stem, which names a bare expression.
    pub fn write_sets(&self, files: &[SetFile]) -> Result<Vec<String>, String> {
        let write = |(number, file): (usize, &SetFile)| {
            self.write(&format!("{}.{number}", file.stem), file.text.as_bytes())
        };
        files.iter().enumerate().map(write).collect()
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(name, OFlags::RDONLY)?.read_to_end(&mut content)?;
        Ok(content)
    }

    /// The names of its files, the oldest first.
    pub fn names(&self) -> Vec<String> {
        let mut entries: Vec<_> =
            std::fs::read_dir(through(&self.folder)).into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
        entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn open(&self, name: &str, access: OFlags) -> io::Result<File> {
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.folder, name, flags, Mode::RUSR | Mode::WUSR)?.into())
    }
}

/// The flags that open a folder only to find files in it.
pub const FOLDER: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

/// A path to what is open already, in whichever mount namespace that is.
pub fn through(open: impl AsFd) -> PathBuf {
    format!("/proc/self/fd/{}", open.as_fd().as_raw_fd()).into()
}
