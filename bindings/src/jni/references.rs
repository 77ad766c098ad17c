//! References to Java objects. Each kind is released by itself, because a reference that outlived its use would
//! be a GC root in the heap that is being studied.

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

use jni_sys::{_jobject, JNIEnv, jobject};

/// A reference that is not null, and is valid as long as its local frame `'f`.
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub struct Object<'f>(pub(super) NonNull<_jobject>, pub(super) PhantomData<&'f ()>);

impl Object<'_> {
    /// The reference as JNI has it.
    pub fn raw(self) -> jobject {
        self.0.as_ptr()
    }
}

/// A reference to a `java.lang.Class`.
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub struct Class<'f>(pub(crate) Object<'f>);

impl<'f> Class<'f> {
    /// Wraps a class that came from outside this crate.
    ///
    /// # Safety
    /// `object` is a `java.lang.Class`.
    pub unsafe fn new(object: Object<'f>) -> Self {
        Self(object)
    }
}

impl<'f> Deref for Class<'f> {
    type Target = Object<'f>;

    fn deref(&self) -> &Object<'f> {
        &self.0
    }
}

/// A global reference, which is deleted when it is dropped. It stays on the thread that made it.
#[derive(Debug)]
pub struct Global {
    pub(super) env: *mut JNIEnv,
    pub(super) object: NonNull<_jobject>,
}

impl Global {
    /// The object that it keeps.
    pub fn object(&self) -> Object<'_> {
        Object(self.object, PhantomData)
    }
}

impl Drop for Global {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and the type is not Send, so this is the thread of `env`.
        unsafe { call!(self.env, DeleteGlobalRef, self.object.as_ptr()) };
    }
}
