//! A JVM has one agent. Where several copies of the library are loaded, each passes its calls to the first.

use std::ffi::{CStr, c_void};
use std::panic::catch_unwind;

use heapsets_os::libraries;

/// No other library exports this, so it marks a copy of ours.
pub const NATIVE_METHOD: &CStr = c"Java_dev_heapsets_Native_call";

/// The address of one of our entry points in the first copy, unless this is the first.
pub fn in_first_copy(function: &CStr) -> Option<*mut c_void> {
    catch_unwind(|| libraries::in_first_copy(NATIVE_METHOD, function)).ok()?.map(|entry| entry.as_ptr())
}
