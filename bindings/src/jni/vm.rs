//! The JVM itself.

use std::ffi::c_void;
use std::ptr::null_mut;

use jni_sys::{JNI_OK, JNI_VERSION_1_6, JNIEnv, JavaVM};

/// The process's JVM, on a thread that may call into it.
///
/// It is neither `Send` nor `Sync`. So a heap callback cannot capture one, and cannot make an
/// [`Env`](crate::Env) from it.
#[derive(Debug, Clone, Copy)]
pub struct Vm(*mut JavaVM);

impl Vm {
    /// # Safety
    /// `vm` is the JVM's own pointer, and the current thread is not running a heap callback.
    pub unsafe fn from_raw(vm: *mut c_void) -> Self {
        Self(vm.cast())
    }

    /// An address within the JVM's library.
    pub fn code_address(self) -> *const c_void {
        // SAFETY: the pointer leads to the JVM's invocation table.
        unsafe { (**self.0).GetEnv }.map_or(std::ptr::null(), |function| function as *const c_void)
    }

    pub(crate) fn raw(self) -> *mut JavaVM {
        self.0
    }

    /// Gives `None` on a thread that is not attached.
    pub(crate) fn current_jni(self) -> Option<*mut JNIEnv> {
        let mut raw = null_mut();
        // SAFETY: any thread may call GetEnv, which writes one pointer.
        (unsafe { call!(self.0, GetEnv, &mut raw, JNI_VERSION_1_6) } == JNI_OK).then_some(raw.cast())
    }
}
