//! A temporary folder that only its owner can enter.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags, StatVfsMountFlags};
use tempfile::TempDir;

use super::descriptors::{FOLDER, fd_path};

const PREFIX: &str = "heapsets-";
const RANDOM_CHARACTERS: usize = 8;

/// The folder is removed on drop. The JVM can write to it and is not trusted, so files are opened relative to
/// the folder's descriptor, and never through a symbolic link.
pub struct PrivateFolder {
    // This field comes first, so that the folder is removed while `_parent` is still open.
    temp_dir: TempDir,
    _parent: OwnedFd,
    folder: OwnedFd,
    path: String,
}

impl PrivateFolder {
    /// Creates a folder for JVMs that see the same file system as this process.
    pub fn create_in(parent: &Path) -> io::Result<Self> {
        Self::create(rustix::fs::open(parent, FOLDER, Mode::empty())?, &parent.canonicalize()?, None)
    }

    /// Creates a folder in `parent`, which the JVM sees at `parent_path`. The folder gets `preferred_name` if
    /// that is free, and a random name otherwise.
    pub(super) fn create(
        parent: OwnedFd,
        parent_path: &Path,
        preferred_name: Option<&str>,
    ) -> io::Result<Self> {
        let make = |prefix: &str, random_characters: usize| {
            let mut builder = tempfile::Builder::new();
            builder.prefix(prefix).rand_bytes(random_characters).permissions(Permissions::from_mode(0o700));
            builder.tempdir_in(fd_path(&parent))
        };
        let preferred =
            preferred_name.filter(|name| name.starts_with(PREFIX)).and_then(|name| make(name, 0).ok());
        let temp_dir = match preferred {
            Some(temp_dir) => temp_dir,
            // Only the kind of error is kept, because its text has a path under /proc that would confuse the user.
            None => make(PREFIX, RANDOM_CHARACTERS).map_err(|error| error.kind())?,
        };
        let folder = rustix::fs::open(temp_dir.path(), FOLDER | OFlags::NOFOLLOW, Mode::empty())?;
        let path = parent_path.join(temp_dir.path().file_name().unwrap_or_default()).into_os_string();
        let path = path.into_string().map_err(|_| io::Error::other("its name is not valid UTF-8"))?;
        Ok(Self { temp_dir, _parent: parent, folder, path })
    }

    /// The folder's path as the JVM sees it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Leaves the folder in place, and returns its path.
    pub fn keep(mut self) -> String {
        self.temp_dir.disable_cleanup(true);
        self.path
    }

    /// Returns false if the file system is mounted `noexec`.
    pub fn allows_libraries(&self) -> bool {
        !rustix::fs::fstatvfs(&self.folder)
            .is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
    }

    /// Writes a file that does not exist yet.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.open(name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL)?.write_all(content)
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(name, OFlags::RDONLY)?.read_to_end(&mut content)?;
        Ok(content)
    }

    /// The names of all files, the oldest first.
    pub fn file_names(&self) -> Vec<String> {
        let mut entries: Vec<_> =
            std::fs::read_dir(fd_path(&self.folder)).into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
        entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn open(&self, name: &str, access: OFlags) -> io::Result<File> {
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.folder, name, flags, Mode::RUSR | Mode::WUSR)?.into())
    }
}
