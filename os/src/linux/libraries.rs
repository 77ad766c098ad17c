//! Shared libraries. Nothing here loads one: it only finds those that the process already has.

use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

/// The name of a library's file: `libjvm.so` for `jvm`.
pub fn file_name(library: &str) -> String {
    format!("lib{library}.so")
}

/// Whether the content of a file starts as a shared library does.
pub fn is_library(content: &[u8]) -> bool {
    content.starts_with(b"\x7fELF")
}

/// A library that is loaded, whether or not its symbols are visible to the whole process.
#[derive(Debug)]
pub struct Library(NonNull<c_void>);

impl Library {
    /// Takes a name as [`file_name`] does.
    pub fn named(library: &str) -> Option<Self> {
        Self::open(&CString::new(file_name(library)).ok()?)
    }

    /// The library that has this function or variable.
    pub fn containing(address: *const c_void) -> Option<Self> {
        // SAFETY: the loader's record of a library has a file name that ends in a zero.
        Self::open(unsafe { CStr::from_ptr(locate(address)?.dli_fname) })
    }

    /// The address of an exported function or variable. It is valid until the library is unloaded.
    pub fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the handle is open, and the name ends in a zero.
        NonNull::new(unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) })
    }

    fn open(file: &CStr) -> Option<Self> {
        // SAFETY: the name ends in a zero, and RTLD_NOLOAD loads nothing new.
        NonNull::new(unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }).map(Self)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: it matches the dlopen above.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}

/// Finds `function` in another copy of the library that this code is part of.
///
/// A copy is any library that exports `marker`. The result is `None` if this copy was the first to be loaded.
pub fn in_first_copy(marker: &CStr, function: &CStr) -> Option<NonNull<c_void>> {
    let base = |address| locate(address).map(|info| info.dli_fbase);
    let own = base(locate as *const c_void)?;
    let (first, marker) = loaded_libraries().iter().find_map(|name| {
        let library = Library::open(name)?;
        library.symbol(marker).map(|marker| (library, marker))
    })?;
    first.symbol(function).filter(|_| base(marker.as_ptr()) != Some(own))
}

/// The ranges of writable data of the library that has this function or variable.
pub fn writable_data(address: *const c_void) -> Vec<Range<usize>> {
    unsafe extern "C" fn note(info: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record with that many headers, and the pair below.
        let (base, headers, (address, found)) = unsafe {
            let headers = std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
            ((*info).dlpi_addr as usize, headers, &mut *search.cast::<(usize, Vec<Range<usize>>)>())
        };
        let segments = headers.iter().filter(|header| header.p_type == libc::PT_LOAD).map(|header| {
            let start = base + header.p_vaddr as usize;
            (start..start + header.p_memsz as usize, header.p_flags & libc::PF_W != 0)
        });
        if segments.clone().any(|(range, _)| range.contains(address)) {
            found.extend(segments.filter_map(|(range, is_writable)| is_writable.then_some(range)));
        }
        0
    }
    let mut search = (address.addr(), Vec::new());
    // SAFETY: the pair outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut search).cast()) };
    search.1
}

/// In the order of their loading, without the program itself.
fn loaded_libraries() -> Vec<CString> {
    unsafe extern "C" fn note(info: *mut libc::dl_phdr_info, _: usize, names: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, whose name is null or ends in a zero, and the list below.
        unsafe {
            if (*info).dlpi_name.as_ref().is_some_and(|&first| first != 0) {
                (*names.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).to_owned());
            }
        }
        0
    }
    let mut names = Vec::<CString>::new();
    // SAFETY: the list outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut names).cast()) };
    names
}

fn locate(address: *const c_void) -> Option<libc::Dl_info> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr only compares the address, and fills the record.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}
