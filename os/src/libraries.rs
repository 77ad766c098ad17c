//! Shared libraries. Nothing here loads one: it only finds those that the process already has.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;

pub use crate::system::loader::{Library, writable_data};

/// The name of a library's file: `libjvm.so`, `libjvm.dylib` or `jvm.dll` for `jvm`.
pub fn file_name(library: &str) -> String {
    format!("{DLL_PREFIX}{library}{DLL_SUFFIX}")
}

/// Finds a loaded library. It takes a name as [`file_name`] does.
pub fn named(library: &str) -> Option<Library> {
    Library::with_file_name(&file_name(library))
}

/// Keeps the library that this code is part of from ever being unloaded. Returns false if that is not possible.
pub fn keep_loaded() -> bool {
    static IS_KEPT: OnceLock<bool> = OnceLock::new();
    // The system unloads a library when its last handle is closed, and this one never is.
    *IS_KEPT.get_or_init(|| own().map(std::mem::forget).is_some())
}

/// Finds `function` in another copy of the library that this code is part of.
///
/// A copy is any library that exports `marker`. The result is `None` if this copy was the first to be loaded.
pub fn in_first_copy(marker: &CStr, function: &CStr) -> Option<NonNull<c_void>> {
    let own = own()?.symbol(marker);
    let first = Library::all().find(|library| library.symbol(marker).is_some())?;
    first.symbol(function).filter(|_| first.symbol(marker) != own)
}

fn own() -> Option<Library> {
    Library::containing(own as *const c_void)
}
