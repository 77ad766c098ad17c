//! The two Java methods that the agent calls.

use jni_sys::jvalue;

use super::context::Jni;
use super::references::{Class, Object};
use crate::error::{Error, Result};

impl<'f> Jni<'f> {
    /// Runs an object's `toString()`, which may do anything. The error is the class of what it threw.
    pub fn call_to_string(&self, object: Object<'_>) -> std::result::Result<Option<Object<'f>>, Class<'f>> {
        // SAFETY: the result is null or a new local reference. Nothing else is called while it is pending.
        let check = || match unsafe { self.local(call!(self.raw(), ExceptionOccurred)) } {
            Some(thrown) if self.clear_exception() => Err(self.class_of(thrown)),
            _ => Ok(()),
        };
        let (class, signature) = (self.class_of(object), c"()Ljava/lang/String;");
        // SAFETY: the strings end in a zero. The method is the receiver's and takes no arguments, and its
        // result is null or a new local reference.
        let string = unsafe {
            let method =
                call!(self.raw(), GetMethodID, class.raw(), c"toString".as_ptr(), signature.as_ptr());
            check()?;
            self.local(call!(self.raw(), CallObjectMethodA, object.raw(), method, std::ptr::null()))
        };
        check().map(|()| string)
    }

    /// Calls `getLong(Object, long)` on the JDK's `Unsafe`, once for each of `objects`.
    ///
    /// # Safety
    /// Each object has eight bytes at `offset`.
    pub unsafe fn read_longs(
        &self,
        the_unsafe: Object<'_>,
        objects: &[Class<'_>],
        offset: i64,
    ) -> Result<Vec<i64>> {
        let failed = || if self.clear_exception() { Err(Error::Jni("Unsafe.getLong")) } else { Ok(()) };
        let (class, signature) = (self.class_of(the_unsafe), c"(Ljava/lang/Object;J)J");
        // SAFETY: the reference is to a class, and both strings end in a zero.
        let method =
            unsafe { call!(self.raw(), GetMethodID, class.raw(), c"getLong".as_ptr(), signature.as_ptr()) };
        failed()?;
        let read = |object: &Class<'_>| {
            let arguments = [jvalue { l: object.raw() }, jvalue { j: offset }];
            // SAFETY: the method is the receiver's, the arguments fit it, and the caller vouches for the offset.
            let value =
                unsafe { call!(self.raw(), CallLongMethodA, the_unsafe.raw(), method, arguments.as_ptr()) };
            failed().map(|()| value)
        };
        objects.iter().map(read).collect()
    }
}
