//! Reads of the process's own memory that cannot crash it.

use std::io;
use std::ptr::{null_mut, without_provenance};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::results::succeeded;

/// Reads through the kernel, so that a wrong address is an error and not a crash.
#[derive(Debug)]
pub struct GuardedReader(());

impl GuardedReader {
    /// Fails if security software forbids such reads.
    pub fn open() -> io::Result<Self> {
        Self(()).read("?".as_ptr().expose_provenance(), &mut [0]).map(|()| Self(()))
    }

    /// Fills `bytes` from the memory at `address`.
    pub fn read(&self, address: usize, bytes: &mut [u8]) -> io::Result<()> {
        // SAFETY: the call has no conditions.
        read_from(unsafe { GetCurrentProcess() }, address, bytes)
    }
}

pub(super) fn read_from(process: HANDLE, address: usize, bytes: &mut [u8]) -> io::Result<()> {
    let (from, to) = (without_provenance(address), bytes.as_mut_ptr().cast());
    // SAFETY: the kernel writes only to `bytes`, and checks the handle and the other address.
    succeeded(unsafe { ReadProcessMemory(process, from, to, bytes.len(), null_mut()) })
}
