//! Open file descriptors in place of paths. Another process can change what a path leads to, but not a descriptor.

use std::os::fd::{AsFd, AsRawFd};
use std::path::PathBuf;

use rustix::fs::OFlags;

/// The flags that open a folder only to find files in it.
pub const FOLDER: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

/// A path that leads to an open file or folder, even if that is in another mount namespace.
pub fn fd_path(descriptor: impl AsFd) -> PathBuf {
    format!("/proc/self/fd/{}", descriptor.as_fd().as_raw_fd()).into()
}
