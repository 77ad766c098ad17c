//! The little of JNI that the agent needs. References carry the lifetime of their local frame, since one
//! that outlived its use would be a GC root in the very heap under study.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

use jni_sys::{_jobject, JNI_OK, JNIEnv, jobject, jvalue};

use crate::{Error, Field, Result};

/// Only `-Xcheck:jni` minds the capacity of a frame, and HotSpot refuses more than this.
const FRAME_CAPACITY: i32 = 1 << 16;

/// The current thread's JNI, within the local frame `'f`.
#[derive(Debug)]
pub struct Jni<'f> {
    raw: *mut JNIEnv,
    frame: PhantomData<&'f ()>,
}

/// A reference that is not null, and is valid for `'f`.
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub struct Object<'f>(NonNull<_jobject>, PhantomData<&'f ()>);

/// A reference to a `java.lang.Class`.
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub struct Class<'f>(pub(crate) Object<'f>);

/// A global reference, deleted when dropped. It stays on the thread that made it.
#[derive(Debug)]
pub struct Global {
    env: *mut JNIEnv,
    object: NonNull<_jobject>,
}

impl<'f> Jni<'f> {
    /// # Safety
    /// `raw` is the current thread's, and no other wrapper of it is used while this one lives.
    pub(crate) unsafe fn from_raw(raw: *mut JNIEnv) -> Self {
        Self { raw, frame: PhantomData }
    }

    pub(crate) fn raw(&self) -> *mut JNIEnv {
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
        body(&mut Jni { raw: self.raw, frame: PhantomData })
    }

    /// Keeps an object alive, as a root, beyond the frame.
    pub fn global(&self, object: Object<'_>) -> Result<Global> {
        // SAFETY: the reference is valid.
        let object = NonNull::new(unsafe { call!(self.raw, NewGlobalRef, object.raw()) });
        Ok(Global { env: self.raw, object: object.ok_or(Error::Jni("NewGlobalRef"))? })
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

    /// Reads an instance field that holds references, whatever its access. Gives `None` for null, and
    /// where the object has no such field.
    pub fn read(&self, object: Object<'_>, field: &Field<'_>) -> Option<Object<'f>> {
        if field.is_static || !field.is_reference() || !self.is_instance(object, field.class) {
            return None;
        }
        // SAFETY: the checks above show that the object has this field, and that it holds references.
        unsafe { self.local(call!(self.raw, GetObjectField, object.raw(), field.id)) }
    }

    /// Reads a primitive instance field: the letter of its signature, and its bits with any sign extended.
    pub fn read_primitive(&self, object: Object<'_>, field: &Field<'_>) -> Option<(u8, i64)> {
        if field.is_static || !self.is_instance(object, field.class) {
            return None;
        }
        let (object, id) = (object.raw(), field.id);
        // SAFETY: the checks above show that the object has this field, and each call is the one for its type.
        let bits = unsafe {
            match field.letter {
                b'Z' => call!(self.raw, GetBooleanField, object, id).into(),
                b'B' => call!(self.raw, GetByteField, object, id).into(),
                b'C' => call!(self.raw, GetCharField, object, id).into(),
                b'S' => call!(self.raw, GetShortField, object, id).into(),
                b'I' => call!(self.raw, GetIntField, object, id).into(),
                b'J' => call!(self.raw, GetLongField, object, id),
                b'F' => call!(self.raw, GetFloatField, object, id).to_bits().into(),
                b'D' => call!(self.raw, GetDoubleField, object, id).to_bits() as i64,
                _ => return None,
            }
        };
        Some((field.letter, bits))
    }

    /// Reads a static field that holds references. It does not initialise the class.
    pub fn read_static(&self, field: &Field<'_>) -> Option<Object<'f>> {
        // SAFETY: the field is static, belongs to that class and holds references.
        let read =
            || unsafe { self.local(call!(self.raw, GetStaticObjectField, field.class.raw(), field.id)) };
        (field.is_static && field.is_reference()).then(read)?
    }

    /// Finds a field of type `Object` that reflection and JVMTI leave out. It initialises the class.
    pub fn concealed_field<'c>(&self, class: Class<'c>, name: &CStr) -> Option<Field<'c>> {
        // SAFETY: the reference is to a class, and both strings end in a zero.
        let id = unsafe {
            call!(self.raw, GetFieldID, class.raw(), name.as_ptr(), c"Ljava/lang/Object;".as_ptr())
        };
        let name = name.to_string_lossy().into_owned();
        (!self.clear_exception()).then_some(Field { class, id, name, is_static: false, letter: b'L' })
    }

    /// Calls `getLong(Object, long)` on the JDK's `Unsafe`, once for each of `objects`.
    ///
    /// # Safety
    /// Each object has eight bytes at `offset`.
    pub(crate) unsafe fn read_longs(
        &self,
        the_unsafe: Object<'_>,
        objects: &[Class<'_>],
        offset: i64,
    ) -> Result<Vec<i64>> {
        let failed = || if self.clear_exception() { Err(Error::Jni("Unsafe.getLong")) } else { Ok(()) };
        let (class, signature) = (self.class_of(the_unsafe), c"(Ljava/lang/Object;J)J");
        // SAFETY: the reference is to a class, and both strings end in a zero.
        let method =
            unsafe { call!(self.raw, GetMethodID, class.raw(), c"getLong".as_ptr(), signature.as_ptr()) };
        failed()?;
        let read = |object: &Class<'_>| {
            let arguments = [jvalue { l: object.raw() }, jvalue { j: offset }];
            // SAFETY: the method is the receiver's, the arguments fit it, and the caller vouches for the offset.
            let value =
                unsafe { call!(self.raw, CallLongMethodA, the_unsafe.raw(), method, arguments.as_ptr()) };
            failed().map(|()| value)
        };
        objects.iter().map(read).collect()
    }

    /// Returns whether there was one.
    pub(crate) fn clear_exception(&self) -> bool {
        // SAFETY: neither call takes a pointer.
        unsafe {
            let pending = call!(self.raw, ExceptionCheck) != 0;
            if pending {
                call!(self.raw, ExceptionClear);
            }
            pending
        }
    }

    /// # Safety
    /// `raw` is null, or a reference that is valid for this frame.
    pub(crate) unsafe fn local(&self, raw: jobject) -> Option<Object<'f>> {
        NonNull::new(raw).map(|raw| Object(raw, PhantomData))
    }
}

impl Object<'_> {
    pub(crate) fn raw(self) -> jobject {
        self.0.as_ptr()
    }
}

impl<'f> Deref for Class<'f> {
    type Target = Object<'f>;

    fn deref(&self) -> &Object<'f> {
        &self.0
    }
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
