//! What the dynamic loader knows of the libraries in this process.

use std::ffi::{c_char, c_ulong, c_void};
use std::ops::Range;

pub use crate::unix::library::Library;
use crate::unix::library::locate;

unsafe extern "C" {
    fn getsegmentdata(header: *const c_void, segment: *const c_char, size: *mut c_ulong) -> *mut u8;
}

/// The ranges of writable data of the library that has this function or variable.
pub fn writable_data(address: *const c_void) -> Vec<Range<usize>> {
    let data = locate(address).map(|library| {
        let mut size = 0;
        // SAFETY: a library starts with its header, the name ends in a zero, and the call writes one size.
        let start = unsafe { getsegmentdata(library.dli_fbase, c"__DATA".as_ptr(), &mut size) };
        start.expose_provenance()..start.addr() + size as usize
    });
    data.into_iter().filter(|range| range.start != 0).collect()
}
