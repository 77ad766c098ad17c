//! The current thread's JNI, and its frames of local references.

use std::marker::PhantomData;
use std::ptr::NonNull;

use jni_sys::{JNI_OK, JNIEnv, jobject};

use super::references::{Class, Global, Object};
use super::vm::Vm;
use crate::error::{Error, Result};

/// Only `-Xcheck:jni` minds the capacity of a frame, and HotSpot refuses more than this.
const FRAME_CAPACITY: i32 = 1 << 16;

/// The current thread's JNI, within the local frame `'f`.
#[derive(Debug)]
pub struct Jni<'f> {
    vm: Vm,
    raw: *mut JNIEnv,
    frame: PhantomData<&'f ()>,
}

impl<'f> Jni<'f> {
    /// # Safety
    /// `raw` is the current thread's, and no other wrapper of it is used while this one lives.
    pub(crate) unsafe fn from_raw(vm: Vm, raw: *mut JNIEnv) -> Self {
        Self { vm, raw, frame: PhantomData }
    }

    /// The JVM that this thread is attached to.
    pub fn vm(&self) -> Vm {
        self.vm
    }

    /// The pointer to pass to a function that JNI does not have.
    pub fn raw(&self) -> *mut JNIEnv {
        self.raw
    }

    /// Runs `body` in a new frame, all of whose references are released afterwards.
    pub fn frame<T, E: From<Error>>(
        &mut self,
        body: impl FnOnce(&mut Jni<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        struct Frame(*mut JNIEnv);
        impl Drop for Frame {
            fn drop(&mut self) {
                // SAFETY: it matches the push below, and no reference of the frame can outlive `body`.
                unsafe { call!(self.0, PopLocalFrame, std::ptr::null_mut()) };
            }
        }
        // SAFETY: the call takes no pointers.
        let push = |capacity| unsafe { call!(self.raw, PushLocalFrame, capacity) } == JNI_OK;
        // The second try is for a lowered MaxJNILocalCapacity.
        if !push(FRAME_CAPACITY) && !push(1) {
            self.clear_exception();
            return Err(Error::Jni("PushLocalFrame").into());
        }
        let _frame = Frame(self.raw);
        body(&mut Jni { vm: self.vm, raw: self.raw, frame: PhantomData })
    }

    /// Keeps an object alive, as a root, beyond the frame.
    pub fn global(&self, object: Object<'_>) -> Result<Global> {
        // SAFETY: the reference is valid.
        let object = NonNull::new(unsafe { call!(self.raw, NewGlobalRef, object.raw()) });
        Ok(Global { env: self.raw, object: object.ok_or(Error::Jni("NewGlobalRef"))? })
    }

    /// The elements of an array that are not null.
    ///
    /// # Safety
    /// `array` is an array of objects.
    pub unsafe fn elements(&self, array: Object<'_>) -> Vec<Object<'f>> {
        // SAFETY: the caller vouches for the array. Each index is within it, and each result is null or a new
        // local reference.
        unsafe {
            let element = |index| {
                let element = call!(self.raw, GetObjectArrayElement, array.raw(), index);
                if self.clear_exception() { None } else { self.local(element) }
            };
            (0..call!(self.raw, GetArrayLength, array.raw())).filter_map(element).collect()
        }
    }

    /// Whether two references are to one object.
    pub fn is_same(&self, one: Object<'_>, other: Object<'_>) -> bool {
        // SAFETY: both references are valid.
        unsafe { call!(self.raw, IsSameObject, one.raw(), other.raw()) != 0 }
    }

    /// An object's class.
    pub fn class_of(&self, object: Object<'_>) -> Class<'f> {
        // SAFETY: the reference is valid, and the result is a new local reference to a class.
        Class(
            unsafe { self.local(call!(self.raw, GetObjectClass, object.raw())) }
                .expect("an object has a class"),
        )
    }

    /// A class's superclass. Interfaces have none.
    pub fn superclass(&self, class: Class<'_>) -> Option<Class<'f>> {
        // SAFETY: the reference is to a class, and the result is null or a new local reference to one.
        unsafe { self.local(call!(self.raw, GetSuperclass, class.raw())) }.map(Class)
    }

    /// Whether `class` is `supertype`, extends it or implements it.
    pub fn is_subtype(&self, class: Class<'_>, supertype: Class<'_>) -> bool {
        // SAFETY: both references are to classes.
        unsafe { call!(self.raw, IsAssignableFrom, class.raw(), supertype.raw()) != 0 }
    }

    /// Whether `object` is an instance of `class`.
    pub fn is_instance(&self, object: Object<'_>, class: Class<'_>) -> bool {
        // SAFETY: both references are valid, and the second is to a class.
        unsafe { call!(self.raw, IsInstanceOf, object.raw(), class.raw()) != 0 }
    }

    /// Clears any pending exception, and returns whether there was one.
    pub fn clear_exception(&self) -> bool {
        // SAFETY: neither call takes a pointer.
        unsafe {
            let pending = call!(self.raw, ExceptionCheck) != 0;
            if pending {
                call!(self.raw, ExceptionClear);
            }
            pending
        }
    }

    /// Wraps a reference that came from outside this crate.
    ///
    /// # Safety
    /// `raw` is null, or a reference that is valid for this frame.
    pub unsafe fn local(&self, raw: jobject) -> Option<Object<'f>> {
        NonNull::new(raw).map(|raw| Object(raw, PhantomData))
    }
}
