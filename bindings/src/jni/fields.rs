//! Fields, and reading them without running Java code.

use std::ffi::CStr;

use jni_sys::jfieldID;

use super::context::Jni;
use super::references::{Class, Object};

/// A field that a class declares.
#[derive(Debug, Clone)]
pub struct Field<'f> {
    pub(crate) class: Class<'f>,
    pub(crate) id: jfieldID,
    pub(crate) name: String,
    pub(crate) is_static: bool,
    pub(crate) is_final: bool,
    /// The first letter of its signature.
    pub(crate) letter: u8,
}

impl Field<'_> {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is static.
    pub fn is_static(&self) -> bool {
        self.is_static
    }

    /// Whether it is final.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// Whether it holds references.
    pub fn is_reference(&self) -> bool {
        matches!(self.letter, b'L' | b'[')
    }
}

impl<'f> Jni<'f> {
    /// Reads an instance field that holds references, whatever its access. Gives `None` for null, and
    /// where the object has no such field.
    pub fn read(&self, object: Object<'_>, field: &Field<'_>) -> Option<Object<'f>> {
        if field.is_static || !field.is_reference() || !self.is_instance(object, field.class) {
            return None;
        }
        // SAFETY: the checks above show that the object has this field, and that it holds references.
        unsafe { self.local(call!(self.raw(), GetObjectField, object.raw(), field.id)) }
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
                b'Z' => call!(self.raw(), GetBooleanField, object, id).into(),
                b'B' => call!(self.raw(), GetByteField, object, id).into(),
                b'C' => call!(self.raw(), GetCharField, object, id).into(),
                b'S' => call!(self.raw(), GetShortField, object, id).into(),
                b'I' => call!(self.raw(), GetIntField, object, id).into(),
                b'J' => call!(self.raw(), GetLongField, object, id),
                b'F' => call!(self.raw(), GetFloatField, object, id).to_bits().into(),
                b'D' => call!(self.raw(), GetDoubleField, object, id).to_bits() as i64,
                _ => return None,
            }
        };
        Some((field.letter, bits))
    }

    /// Reads a static field that holds references. It does not initialise the class.
    pub fn read_static(&self, field: &Field<'_>) -> Option<Object<'f>> {
        // SAFETY: the field is static, belongs to that class and holds references.
        let read =
            || unsafe { self.local(call!(self.raw(), GetStaticObjectField, field.class.raw(), field.id)) };
        (field.is_static && field.is_reference()).then(read)?
    }

    /// Finds a field of type `Object` that reflection and JVMTI leave out. It initialises the class.
    pub fn concealed_field<'c>(&self, class: Class<'c>, name: &CStr) -> Option<Field<'c>> {
        // SAFETY: the reference is to a class, and both strings end in a zero.
        let id = unsafe {
            call!(self.raw(), GetFieldID, class.raw(), name.as_ptr(), c"Ljava/lang/Object;".as_ptr())
        };
        let name = name.to_string_lossy().into_owned();
        (!self.clear_exception()).then_some(Field {
            class,
            id,
            name,
            is_static: false,
            is_final: false,
            letter: b'L',
        })
    }
}
