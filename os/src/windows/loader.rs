//! What the loader knows of the libraries in this process.

use std::ffi::{CStr, c_void};
use std::io;
use std::ops::Range;
use std::ptr::{NonNull, null_mut};

use windows_sys::Win32::Foundation::{FreeLibrary, HANDLE, HMODULE};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleHandleExW, GetProcAddress,
};
use windows_sys::Win32::System::Memory::{MEMORY_BASIC_INFORMATION, PAGE_READWRITE, PAGE_WRITECOPY};
use windows_sys::Win32::System::ProcessStatus::{K32EnumProcessModulesEx, LIST_MODULES_ALL};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::guarded_reads::region_at;
use super::results::{succeeded, wide};

/// A library that is loaded. Its handle is the address at which it starts.
#[derive(Debug)]
pub struct Library(HMODULE);

impl Library {
    /// The library that has this function or variable.
    pub fn containing(address: *const c_void) -> Option<Self> {
        let mut handle = null_mut();
        // SAFETY: with this flag the call only compares the address. It writes one handle.
        let found = unsafe {
            GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address.cast(), &mut handle)
        };
        (found != 0).then(|| Self(handle))
    }

    /// The address of an exported function or variable. It is valid until the library is unloaded.
    pub fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the handle is open, and the name ends in a zero.
        NonNull::new(unsafe { GetProcAddress(self.0, name.as_ptr().cast()) }? as *mut c_void)
    }

    /// In the order of their loading.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        // SAFETY: the call has no conditions.
        let modules = modules_of(unsafe { GetCurrentProcess() }).unwrap_or_default();
        modules.into_iter().filter_map(|start| Self::containing(start))
    }

    pub(crate) fn with_file_name(name: &str) -> Option<Self> {
        let mut handle = null_mut();
        // SAFETY: the name ends in a zero, and the call writes one handle.
        (unsafe { GetModuleHandleExW(0, wide(name).as_ptr(), &mut handle) } != 0).then(|| Self(handle))
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { FreeLibrary(self.0) };
    }
}

/// The ranges of writable data of the library that has this function or variable.
pub fn writable_data(address: *const c_void) -> Vec<Range<usize>> {
    let Some(library) = Library::containing(address) else { return Vec::new() };
    let next = |region: &MEMORY_BASIC_INFORMATION| {
        Some(region_at(region.BaseAddress.wrapping_byte_add(region.RegionSize)))
    };
    std::iter::successors(Some(region_at(library.0)), next)
        .take_while(|region| region.AllocationBase == library.0)
        .filter(|region| [PAGE_READWRITE, PAGE_WRITECOPY].contains(&region.Protect))
        .map(|region| region.BaseAddress.expose_provenance()..region.BaseAddress.addr() + region.RegionSize)
        .collect()
}

/// The addresses at which the program and the libraries of a process start, in the order of their loading.
pub(super) fn modules_of(process: HANDLE) -> io::Result<Vec<HMODULE>> {
    let mut modules = vec![null_mut(); 256];
    loop {
        let (room, mut needed) = (size_of_val(&modules[..]) as u32, 0);
        // SAFETY: the call writes at most so many bytes, and one number. It checks the handle.
        succeeded(unsafe {
            K32EnumProcessModulesEx(process, modules.as_mut_ptr(), room, &mut needed, LIST_MODULES_ALL)
        })?;
        modules.resize(needed as usize / size_of::<HMODULE>(), null_mut());
        if needed <= room {
            return Ok(modules);
        }
    }
}
