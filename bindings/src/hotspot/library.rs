//! The symbols of the JVM's own library.

use std::ffi::{CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::Vm;

/// The library that is running, under whatever name and visibility it was loaded.
pub struct Library(NonNull<c_void>);

impl Library {
    pub fn of(vm: Vm) -> Option<Self> {
        let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
        // SAFETY: dladdr fills the record, whose file name ends in a zero. RTLD_NOLOAD loads nothing new.
        unsafe {
            if libc::dladdr(vm.code_address(), info.as_mut_ptr()) == 0 {
                return None;
            }
            NonNull::new(libc::dlopen(info.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD))
                .map(Self)
        }
    }

    /// The address stays valid, as the JVM's library is never unloaded.
    pub fn symbol(&self, name: &str) -> Option<*const u8> {
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open, and the name ends in a zero.
        let address = unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) };
        (!address.is_null()).then_some(address.cast_const().cast())
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: it matches the dlopen above.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}
