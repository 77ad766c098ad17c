//! What the dynamic loader knows of the libraries in this process.

use std::ffi::{c_int, c_void};
use std::ops::Range;

pub use crate::unix::library::Library;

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
