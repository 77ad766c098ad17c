//! The arguments and the result of a native method.

use std::ffi::c_void;
use std::ptr::null_mut;

use jni_sys::{JNI_OK, JNIEnv};

use crate::{Error, Global, Jni, Object, Result, Vm, Weak};

/// A call from Java that is under way on this thread.
#[derive(Debug, Clone, Copy)]
pub struct NativeCall(*mut JNIEnv);

impl NativeCall {
    /// # Safety
    /// `env` is a native method's first argument, and the result is used only until that method returns.
    pub unsafe fn from_raw(env: *mut c_void) -> Self {
        Self(env.cast())
    }

    /// The JVM that made the call.
    pub fn vm(self) -> Option<Vm> {
        let mut vm = null_mut();
        // SAFETY: the call writes one pointer, which on success is the JVM's.
        unsafe { (call!(self.0, GetJavaVM, &mut vm) == JNI_OK).then(|| Vm::from_raw(vm.cast())) }
    }

    /// The reference to return to Java.
    pub fn result(self, object: &Global) -> *mut c_void {
        // SAFETY: the reference is valid.
        unsafe { call!(self.0, NewLocalRef, object.object().raw()) }.cast()
    }
}

impl<'f> Jni<'f> {
    /// An argument that is a `byte[]`, with its content.
    ///
    /// # Safety
    /// `array` is null, or such an argument of the native method that is running.
    pub unsafe fn byte_argument(&self, array: *mut c_void) -> Option<(Object<'f>, Vec<u8>)> {
        // SAFETY: the caller vouches for the array, and the buffer has room for all of it.
        unsafe {
            let array = self.local(array.cast())?;
            let length = call!(self.raw(), GetArrayLength, array.raw());
            let mut bytes = vec![0_u8; length as usize];
            call!(self.raw(), GetByteArrayRegion, array.raw(), 0, length, bytes.as_mut_ptr().cast());
            (!self.clear_exception()).then_some((array, bytes))
        }
    }

    /// An argument that is an array of objects, with those of its elements that are not null.
    ///
    /// # Safety
    /// `array` is null, or such an argument of the native method that is running.
    pub unsafe fn array_argument(&self, array: *mut c_void) -> Option<(Object<'f>, Vec<Object<'f>>)> {
        // SAFETY: the caller vouches for the array, and each element is null or a new local reference.
        unsafe {
            let array = self.local(array.cast())?;
            let element = |index| {
                let element = call!(self.raw(), GetObjectArrayElement, array.raw(), index);
                if self.clear_exception() { None } else { self.local(element) }
            };
            Some((array, (0..call!(self.raw(), GetArrayLength, array.raw())).filter_map(element).collect()))
        }
    }

    /// Allocates a `byte[]` on the Java heap.
    pub fn new_bytes(&self, bytes: &[u8]) -> Result<Object<'f>> {
        let failed = Error::Jni("NewByteArray");
        let length = i32::try_from(bytes.len()).map_err(|_| failed)?;
        // SAFETY: the result is null or a new local reference to an array of that length.
        unsafe {
            let array = self.local(call!(self.raw(), NewByteArray, length));
            let array = array.ok_or_else(|| self.failed(failed))?;
            call!(self.raw(), SetByteArrayRegion, array.raw(), 0, length, bytes.as_ptr().cast());
            if self.clear_exception() { Err(failed) } else { Ok(array) }
        }
    }

    /// Allocates an `Object[]` on the Java heap.
    pub fn new_array(&self, elements: &[Option<Object<'_>>]) -> Result<Object<'f>> {
        let failed = Error::Jni("NewObjectArray");
        let length = i32::try_from(elements.len()).map_err(|_| failed)?;
        // SAFETY: the results are null or new local references, and an `Object[]` takes any element.
        unsafe {
            let class = self.local(call!(self.raw(), FindClass, c"java/lang/Object".as_ptr()));
            let class = class.ok_or_else(|| self.failed(failed))?;
            let array = self.local(call!(self.raw(), NewObjectArray, length, class.raw(), null_mut()));
            let array = array.ok_or_else(|| self.failed(failed))?;
            for (index, element) in (0..).zip(elements) {
                call!(
                    self.raw(),
                    SetObjectArrayElement,
                    array.raw(),
                    index,
                    element.map_or(null_mut(), Object::raw)
                );
                self.clear_exception();
            }
            Ok(array)
        }
    }

    /// The object, unless it has been collected. The weak reference stays.
    pub fn upgrade(&self, weak: &Weak) -> Option<Object<'f>> {
        // SAFETY: the weak reference is valid, and the result is null or a new local reference.
        unsafe { self.local(call!(self.raw(), NewLocalRef, weak.raw())) }
    }

    /// Frees a weak reference.
    pub fn release(&self, weak: Weak) {
        // SAFETY: the weak reference is valid, and is not used again.
        unsafe { call!(self.raw(), DeleteWeakGlobalRef, weak.raw()) }
    }

    fn failed(&self, error: Error) -> Error {
        self.clear_exception();
        error
    }
}
