//! The file system as another process sees it, for example from inside a container.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::descriptors::FOLDER;

/// The root folder of a process.
pub struct Root(OwnedFd);

impl Root {
    /// Takes the process's folder in /proc.
    pub fn of(process_folder: impl AsFd) -> io::Result<Self> {
        Ok(Self(rustix::fs::openat(process_folder, "root", FOLDER, Mode::empty())?))
    }

    /// Opens a path as the process sees it. From Linux 5.6 on, even a symbolic link to an absolute path stays
    /// inside this root.
    pub fn open(&self, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
        let path = Path::new(".").join(path.strip_prefix("/").unwrap_or(path));
        let flags = flags | OFlags::CLOEXEC;
        match rustix::fs::openat2(&self.0, &path, flags, Mode::empty(), ResolveFlags::IN_ROOT) {
            Err(Errno::NOSYS | Errno::PERM | Errno::AGAIN) => {
                Ok(rustix::fs::openat(&self.0, &path, flags, Mode::empty())?)
            }
            opened => Ok(opened?),
        }
    }
}
