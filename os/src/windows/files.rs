//! Files that stay open for as long as a program runs.

use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY,
    LockFileEx, ReOpenFile,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::results::{owned, succeeded};

/// If the process is killed during a write, the file ends at a multiple of this size or with the whole write.
pub const WRITE_UNIT: usize = 4096;

/// Opens a file for appending. It never waits.
pub fn open_for_appending(path: &Path, _may_wait: bool) -> io::Result<File> {
    // The right to append is not enough for a lock.
    File::options().read(true).append(true).create(true).open(path)
}

/// Shortens a file that [`open_for_appending`] has opened.
pub fn cut_back(file: &File, length: u64) -> io::Result<()> {
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the handle is open, and the call opens another.
    File::from(unsafe { owned(ReOpenFile(file.as_raw_handle(), GENERIC_WRITE, sharing, 0)) }?).set_len(length)
}

/// Locks the file until it is closed. Returns false only if another process has the lock.
pub fn try_lock(file: &File) -> bool {
    let locked = lock(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY);
    !locked.is_err_and(|error| error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32))
}

/// Waits until no other process has the lock of [`try_lock`]. It returns at once if the file cannot be locked.
pub fn wait_until_unlocked(file: &File) {
    let _ = lock(file, 0);
}

/// Windows has no file names for the standard streams.
pub fn standard_stream(_path: &Path) -> Option<File> {
    None
}

/// Nobody else can read what is locked. So the lock is on one byte far beyond the end of the file.
fn lock(file: &File, flags: u32) -> io::Result<()> {
    let mut position = OVERLAPPED::default();
    position.Anonymous.Anonymous.OffsetHigh = 1 << 30;
    // SAFETY: the handle is open and synchronous, so the record is not used after the call.
    succeeded(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut position) })
}
