//! Other copies of this library in the process.

use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// The address of `function` in the earliest loaded library that exports `marker`, unless that is this one.
pub fn in_first_copy(marker: &CStr, function: &CStr) -> Option<NonNull<c_void>> {
    let own = base_of(base_of as *const c_void)?;
    for name in loaded_libraries() {
        // SAFETY: the names end in a zero, and RTLD_NOLOAD loads nothing new. The addresses outlive the handle,
        // since a copy is linked so that it is never unloaded.
        let (marker, function) = unsafe {
            let library = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if library.is_null() {
                continue;
            }
            let symbols = (libc::dlsym(library, marker.as_ptr()), libc::dlsym(library, function.as_ptr()));
            libc::dlclose(library);
            symbols
        };
        if !marker.is_null() {
            return NonNull::new(function).filter(|_| base_of(marker) != Some(own));
        }
    }
    None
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

fn base_of(address: *const c_void) -> Option<usize> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr only compares the address, and fills the record.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase.addr()) }
}
