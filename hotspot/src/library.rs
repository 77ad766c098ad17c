//! The symbols of the JVM's own library.

use std::ffi::CString;

use heapsets_bindings::Vm;

/// The library that is running, under whatever name and visibility it was loaded.
pub struct Library(heapsets_os::libraries::Library);

impl Library {
    pub fn of(vm: Vm) -> Option<Self> {
        heapsets_os::libraries::Library::containing(vm.code_address()).map(Self)
    }

    /// The address stays valid, as the JVM's library is never unloaded.
    pub fn symbol(&self, name: &str) -> Option<*const u8> {
        self.0.symbol(&CString::new(name).ok()?).map(|address| address.as_ptr().cast_const().cast())
    }
}
