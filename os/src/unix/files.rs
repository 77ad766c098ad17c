//! Files that stay open for as long as a program runs.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::{FlockOperation, OFlags, fcntl_setfl, flock};
use rustix::io::Errno;

/// If the process is killed during a write, the file ends at a multiple of this size or with the whole write.
pub const WRITE_UNIT: usize = 4096;

/// Opens a file, a pipe or a device for appending. Without `may_wait`, a pipe that has no reader is an error.
pub fn open_for_appending(path: &Path, may_wait: bool) -> io::Result<File> {
    let flags = if may_wait { OFlags::empty() } else { OFlags::NONBLOCK };
    let file = File::options().append(true).create(true).custom_flags(flags.bits() as i32).open(path);
    let file = file.map_err(|error| match Errno::from_io_error(&error) {
        Some(Errno::NXIO) => io::Error::other(format!("{error}; if it is a pipe, start its reader first")),
        _ => error,
    })?;
    fcntl_setfl(&file, OFlags::APPEND)?;
    Ok(file)
}

/// Shortens a file that [`open_for_appending`] has opened.
pub fn cut_back(file: &File, length: u64) -> io::Result<()> {
    file.set_len(length)
}

/// Locks the file until it is closed. Returns false only if another process has the lock.
pub fn try_lock(file: &File) -> bool {
    flock(file, FlockOperation::NonBlockingLockExclusive) != Err(Errno::WOULDBLOCK)
}

/// Waits until no other process has the lock of [`try_lock`]. It returns at once if the file cannot be locked.
pub fn wait_until_unlocked(file: &File) {
    while flock(file, FlockOperation::LockShared) == Err(Errno::INTR) {}
}

/// The program's standard error or output, if that goes to `path`, as it does for `/dev/stderr`.
///
/// If such a file were opened again, its two writers would overwrite each other. A socket, such as systemd's,
/// cannot be opened at all.
pub fn standard_stream(path: &Path) -> Option<File> {
    let wanted = path.metadata().ok().filter(|wanted| wanted.is_file() || wanted.file_type().is_socket())?;
    let is_it =
        |it: &File| it.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (wanted.dev(), wanted.ino()));
    let streams = [io::stderr().as_fd().try_clone_to_owned(), io::stdout().as_fd().try_clone_to_owned()];
    streams.into_iter().flatten().map(File::from).find(is_it)
}
