//! How a thread gets its JNI.

use std::ffi::CStr;
use std::ptr::{null_mut, with_exposed_provenance_mut};

use jni_sys::{JNI_OK, JNI_VERSION_1_6, JavaVMAttachArgs};

use super::context::Jni;
use super::vm::Vm;
use crate::error::{Error, Result};

impl Vm {
    /// Runs `body` in a new local frame of the current Java thread.
    ///
    /// # Safety
    /// The caller has come straight from the JVM, so that no other [`Jni`] is within `body`'s reach.
    pub unsafe fn with_jni<T>(self, body: impl FnOnce(&mut Jni<'_>) -> T) -> Result<T> {
        let raw = self.current_jni().ok_or(Error::Jni("GetEnv for JNI"))?;
        // SAFETY: the pointer is this thread's, and the caller has no other wrapper of it.
        unsafe { Jni::from_raw(self, raw) }.frame(|jni| Ok(body(jni)))
    }

    /// Runs `body` on a new daemon thread that the JVM knows. Attaching allocates on the Java heap.
    pub fn spawn_daemon(
        self,
        name: &'static CStr,
        body: impl FnOnce(Result<&mut Jni<'_>>) + Send + 'static,
    ) -> std::io::Result<()> {
        let thread = std::thread::Builder::new().name(name.to_string_lossy().into_owned());
        let address = self.raw().expose_provenance();
        // SAFETY: JNI lets any thread use the JVM's pointer, and this thread runs nothing but `body`.
        let run =
            move || unsafe { Self::from_raw(with_exposed_provenance_mut(address)) }.run_attached(name, body);
        thread.spawn(run).map(drop)
    }

    fn run_attached(self, name: &CStr, body: impl FnOnce(Result<&mut Jni<'_>>)) {
        struct Attachment(Vm);
        impl Drop for Attachment {
            fn drop(&mut self) {
                // SAFETY: this thread is attached, and has no Java frames.
                unsafe { call!(self.0.raw(), DetachCurrentThread) };
            }
        }
        let mut arguments =
            JavaVMAttachArgs { version: JNI_VERSION_1_6, name: name.as_ptr().cast_mut(), group: null_mut() };
        let mut raw = null_mut();
        // SAFETY: the arguments outlive the call, which only reads them and writes one pointer.
        if unsafe { call!(self.raw(), AttachCurrentThreadAsDaemon, &mut raw, (&raw mut arguments).cast()) }
            != JNI_OK
        {
            return body(Err(Error::Jni("AttachCurrentThreadAsDaemon")));
        }
        let _attachment = Attachment(self);
        // SAFETY: the thread is new, so this is its only wrapper.
        body(Ok(&mut unsafe { Jni::from_raw(self, raw.cast()) }));
    }
}
