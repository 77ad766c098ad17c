//! The JVM itself.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use jni_sys::{JNI_OK, JNI_VERSION_1_6, JavaVM, JavaVMAttachArgs};

use crate::{Capability, Env, Error, Jni, Result};

/// The process's JVM.
#[derive(Debug, Clone, Copy)]
pub struct Vm(*mut JavaVM);

// SAFETY: JNI lets any thread use a JavaVM pointer, for as long as the process lives.
unsafe impl Send for Vm {}
// SAFETY: as above.
unsafe impl Sync for Vm {}

impl Vm {
    /// # Safety
    /// `vm` is the pointer that the JVM gave to an agent entry point.
    pub unsafe fn from_raw(vm: *mut c_void) -> Self {
        Self(vm.cast())
    }

    /// Makes an environment with tags, capabilities and events of its own.
    pub fn new_env(self, capabilities: &[Capability]) -> Result<Env> {
        let mut raw = null_mut();
        // SAFETY: GetEnv writes one pointer.
        if unsafe { call!(self.0, GetEnv, &mut raw, jvmti_sys::JVMTI_VERSION_1_2 as i32) } != JNI_OK {
            return Err(Error::Jni("GetEnv for JVMTI"));
        }
        // SAFETY: GetEnv has just made this environment, for us alone.
        let env = unsafe { Env::from_raw(self, raw.cast()) };
        env.add_capabilities(capabilities)?;
        Ok(env)
    }

    /// Runs `body` in a new local frame of the current Java thread.
    ///
    /// # Safety
    /// The caller has come straight from the JVM, so that no other [`Jni`] is within `body`'s reach.
    pub unsafe fn with_jni<T>(self, body: impl FnOnce(&mut Jni<'_>) -> T) -> Result<T> {
        let mut raw = null_mut();
        // SAFETY: GetEnv writes one pointer.
        if unsafe { call!(self.0, GetEnv, &mut raw, JNI_VERSION_1_6) } != JNI_OK {
            return Err(Error::Jni("GetEnv for JNI"));
        }
        // SAFETY: the pointer is this thread's, and the caller has no other wrapper of it.
        unsafe { Jni::from_raw(raw.cast()) }.frame(|jni| Ok(body(jni)))
    }

    /// Runs `body` on a new daemon thread that the JVM knows. Attaching allocates on the Java heap.
    pub fn spawn_daemon(
        self,
        name: &'static CStr,
        body: impl FnOnce(Result<&mut Jni<'_>>) + Send + 'static,
    ) -> std::io::Result<()> {
        let thread = std::thread::Builder::new().name(name.to_string_lossy().into_owned());
        thread.spawn(move || self.run_attached(name, body)).map(drop)
    }

    fn run_attached(self, name: &CStr, body: impl FnOnce(Result<&mut Jni<'_>>)) {
        struct Attachment(Vm);
        impl Drop for Attachment {
            fn drop(&mut self) {
                // SAFETY: this thread is attached, and has no Java frames.
                unsafe { call!(self.0.0, DetachCurrentThread) };
            }
        }
        let mut arguments =
            JavaVMAttachArgs { version: JNI_VERSION_1_6, name: name.as_ptr().cast_mut(), group: null_mut() };
        let mut raw = null_mut();
        // SAFETY: the arguments outlive the call, which only reads them and writes one pointer.
        if unsafe { call!(self.0, AttachCurrentThreadAsDaemon, &mut raw, (&raw mut arguments).cast()) }
            != JNI_OK
        {
            return body(Err(Error::Jni("AttachCurrentThreadAsDaemon")));
        }
        let _attachment = Attachment(self);
        // SAFETY: the thread is new, so this is its only wrapper.
        body(Ok(&mut unsafe { Jni::from_raw(raw.cast()) }));
    }

    /// An address within the JVM's library.
    pub(crate) fn code_address(self) -> *const c_void {
        // SAFETY: the pointer leads to the JVM's invocation table.
        unsafe { (**self.0).GetEnv }.map_or(std::ptr::null(), |function| function as *const c_void)
    }
}
