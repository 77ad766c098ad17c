//! Reads of the process's own memory that cannot crash it.

use std::ffi::c_void;
use std::io;
use std::ptr::{null_mut, without_provenance, without_provenance_mut};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Memory::{MEMORY_BASIC_INFORMATION, PAGE_GUARD, VirtualQuery};
use windows_sys::Win32::System::ProcessStatus::{K32QueryWorkingSetEx, PSAPI_WORKING_SET_EX_INFORMATION};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::results::succeeded;

const PAGE: usize = 4096;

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
        let mut pages = (address - address % PAGE..address.saturating_add(bytes.len())).step_by(PAGE);
        if pages.any(is_guard_page) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        // SAFETY: the call has no conditions.
        read_from(unsafe { GetCurrentProcess() }, address, bytes)
    }
}

/// Such a page lies at the end of each thread's stack. Even a read that fails would make it an ordinary page, and the
/// thread would crash when its stack has to grow.
fn is_guard_page(page: usize) -> bool {
    let mut state = PSAPI_WORKING_SET_EX_INFORMATION {
        VirtualAddress: without_provenance_mut(page),
        ..Default::default()
    };
    // SAFETY: the call only looks the address up, and fills the record. Its lowest bit says that the page is in use.
    let is_in_use = unsafe {
        K32QueryWorkingSetEx(GetCurrentProcess(), (&raw mut state).cast(), size_of_val(&state) as u32) != 0
            && state.VirtualAttributes.Flags & 1 == 1
    };
    // That question comes first because the other is slow in a region as large as the Java heap.
    !is_in_use && region_at(without_provenance(page)).Protect & PAGE_GUARD != 0
}

pub(super) fn read_from(process: HANDLE, address: usize, bytes: &mut [u8]) -> io::Result<()> {
    let (from, to) = (without_provenance(address), bytes.as_mut_ptr().cast());
    // SAFETY: the kernel writes only to `bytes`, and checks the handle and the other address.
    succeeded(unsafe { ReadProcessMemory(process, from, to, bytes.len(), null_mut()) })
}

/// The pages from this address on that have the same state. It is all zeros if the address is not valid.
pub(super) fn region_at(address: *const c_void) -> MEMORY_BASIC_INFORMATION {
    let mut region = MEMORY_BASIC_INFORMATION::default();
    // SAFETY: the call only looks the address up, and fills the record.
    unsafe { VirtualQuery(address, &mut region, size_of_val(&region)) };
    region
}

#[cfg(test)]
mod tests {
    use windows_sys::Win32::System::Memory::{MEM_COMMIT, MEM_RESERVE, PAGE_READWRITE, VirtualAlloc};

    use super::*;

    #[test]
    fn a_guard_page_is_not_read_and_stays_one() {
        // SAFETY: new memory touches nothing.
        let page =
            unsafe { VirtualAlloc(null_mut(), PAGE, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE | PAGE_GUARD) };
        assert!(is_guard_page(page.addr()) && GuardedReader(()).read(page.addr() + 8, &mut [0]).is_err());
        assert_eq!(region_at(page).Protect, PAGE_READWRITE | PAGE_GUARD);
    }
}
