//! What JVMTI tells of classes.

use std::ptr::null_mut;

use heapsets_engine::heap::jdk::binary_name;
use jni_sys::jfieldID;
use jvmti_sys::jvmtiError;

use super::boot_field::BootField;
use super::env::Env;
use crate::error::{Error, Result};
use crate::jni::{Class, Field, Jni, Object};

const STATIC: i32 = 0x8;
const FINAL: i32 = 0x10;

impl Env {
    /// All classes but the primitive ones, dead ones included. During G1's marking this keeps that cycle
    /// from unloading any of them.
    pub fn loaded_classes<'f>(&self, _jni: &Jni<'f>) -> Result<Vec<Class<'f>>> {
        let (mut count, mut classes) = (0, null_mut());
        // SAFETY: on success the result is an array of `count` new local references to classes.
        unsafe {
            jvmti!(self, GetLoadedClasses, &mut count, &mut classes)?;
            Ok(self.take_array(classes.cast(), count))
        }
    }

    /// The classes that `loader` defined, or found through another loader.
    pub fn initiated_classes<'f>(&self, _jni: &Jni<'f>, loader: Object<'_>) -> Result<Vec<Class<'f>>> {
        let (mut count, mut classes) = (0, null_mut());
        // SAFETY: the reference is valid; on success the result is an array of `count` new local references.
        unsafe {
            jvmti!(self, GetClassLoaderClasses, loader.raw(), &mut count, &mut classes)?;
            Ok(self.take_array(classes.cast(), count))
        }
    }

    /// Gives `visit` the classes that `loader` has defined, and keeps no other class from being unloaded.
    ///
    /// It reads the loader's own list. On JDK 11, [`Self::initiated_classes`] would keep the classes of all loaders
    /// alive. A JDK that has no such list is asked in that way all the same.
    pub fn for_each_defined_class(
        &self,
        jni: &mut Jni<'_>,
        loader: Object<'_>,
        mut visit: impl FnMut(&Jni<'_>, Class<'_>),
    ) -> Result<()> {
        static CLASSES: BootField = BootField::new("java.lang.ClassLoader", "classes");
        static ELEMENTS: [BootField; 2] = [
            BootField::new("java.util.ArrayList", "elementData"),
            BootField::new("java.util.Vector", "elementData"),
        ];
        jni.frame(|jni| {
            let list = CLASSES.read(self, jni, loader);
            let classes =
                match list.and_then(|list| ELEMENTS.iter().find_map(|field| field.read(self, jni, list))) {
                    // SAFETY: both lists have an array of objects there, and a loader puts only classes into it.
                    Some(array) => unsafe { jni.elements(array) }.into_iter().map(Class).collect(),
                    None => self.initiated_classes(jni, loader)?,
                };
            classes.into_iter().try_for_each(|class| {
                jni.frame(|jni| {
                    if self.class_loader(jni, class)?.is_some_and(|defining| jni.is_same(defining, loader)) {
                        visit(jni, class);
                    }
                    Ok(())
                })
            })
        })
    }

    /// The name that `Class.getTypeName` gives.
    pub fn class_name(&self, class: Class<'_>) -> Result<String> {
        let mut signature = null_mut();
        // SAFETY: the reference is to a class, and on success the result is a string that JVMTI allocated.
        unsafe {
            jvmti!(self, GetClassSignature, class.raw(), &mut signature, null_mut())?;
            Ok(binary_name(&self.take_string(signature)))
        }
    }

    /// The name of a class's source file, if the class file has it.
    pub fn source_file(&self, class: Class<'_>) -> Option<String> {
        let mut name = null_mut();
        // SAFETY: the reference is to a class, and on success the result is a string that JVMTI allocated.
        unsafe {
            jvmti!(self, GetSourceFileName, class.raw(), &mut name).ok()?;
            Some(self.take_string(name))
        }
    }

    /// The defining loader, unless it is the boot loader.
    pub fn class_loader<'f>(&self, jni: &Jni<'f>, class: Class<'_>) -> Result<Option<Object<'f>>> {
        let mut loader = null_mut();
        // SAFETY: the reference is to a class, and the result is null or a new local reference.
        unsafe { jvmti!(self, GetClassLoader, class.raw(), &mut loader).map(|()| jni.local(loader)) }
    }

    /// Whether a class is an interface.
    pub fn is_interface(&self, class: Class<'_>) -> Result<bool> {
        let mut answer = 0;
        // SAFETY: the reference is to a class, and the call writes one byte.
        unsafe { jvmti!(self, IsInterface, class.raw(), &mut answer) }.map(|()| answer != 0)
    }

    /// The direct interfaces, or `None` until the class is linked.
    pub fn interfaces<'f>(&self, _jni: &Jni<'f>, class: Class<'_>) -> Result<Option<Vec<Class<'f>>>> {
        let (mut count, mut interfaces) = (0, null_mut());
        // SAFETY: the reference is to a class; on success the result is an array of `count` new local references.
        unsafe {
            let linked =
                if_linked(jvmti!(self, GetImplementedInterfaces, class.raw(), &mut count, &mut interfaces))?;
            Ok(linked.then(|| self.take_array(interfaces.cast(), count)))
        }
    }

    /// The declared fields in the order by which heap walks count them, or `None` until the class is linked.
    pub fn fields<'f>(&self, class: Class<'f>) -> Result<Option<Vec<Field<'f>>>> {
        let (mut count, mut ids) = (0, null_mut());
        // SAFETY: the reference is to a class.
        if !if_linked(unsafe { jvmti!(self, GetClassFields, class.raw(), &mut count, &mut ids) })? {
            return Ok(None);
        }
        let describe = |id: jfieldID| {
            let (mut name, mut signature, mut modifiers) = (null_mut(), null_mut(), 0);
            // SAFETY: the field is that class's, and on success both strings are JVMTI's allocations.
            let (name, signature) = unsafe {
                jvmti!(self, GetFieldModifiers, class.raw(), id, &mut modifiers)?;
                jvmti!(self, GetFieldName, class.raw(), id, &mut name, &mut signature, null_mut())?;
                (self.take_string(name), self.take_string(signature))
            };
            Ok(Field {
                class,
                id,
                name,
                is_static: modifiers & STATIC != 0,
                is_final: modifiers & FINAL != 0,
                letter: signature.bytes().next().unwrap_or_default(),
            })
        };
        // SAFETY: the call succeeded, so this is an array of `count` that JVMTI allocated.
        unsafe { self.take_array(ids, count) }.into_iter().map(describe).collect::<Result<_>>().map(Some)
    }
}

fn if_linked(result: Result<()>) -> Result<bool> {
    match result {
        Err(Error::Jvmti(_, code)) if code == jvmtiError::JVMTI_ERROR_CLASS_NOT_PREPARED as u32 => Ok(false),
        other => other.map(|()| true),
    }
}
