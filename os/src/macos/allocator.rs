//! The system's allocator takes large blocks straight from the kernel, but keeps some of them for later use.

pub use std::alloc::System as Allocator;
use std::ffi::c_void;

unsafe extern "C" {
    fn malloc_zone_pressure_relief(zone: *mut c_void, goal: usize) -> usize;
}

/// Gives freed memory back to the system, where the allocator does not do so by itself.
pub fn release_free_memory() {
    // SAFETY: null means all zones, and zero as much as possible.
    unsafe { malloc_zone_pressure_relief(std::ptr::null_mut(), 0) };
}
