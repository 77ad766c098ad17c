//! What JVMTI tells of methods.

use std::ptr::null_mut;

use jni_sys::jmethodID;

use super::env::Env;
use crate::error::Result;
use crate::jni::{Class, Jni};

const SYNCHRONIZED: i32 = 0x20;

/// The id of a method. Keep its class loaded for as long as the id is in use: JVMTI should refuse the id of an
/// unloaded method, but HotSpot has crashed on such ids (JDK-8313816).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Method(usize);

impl Method {
    /// The value of the `jmethodID`.
    pub fn address(self) -> usize {
        self.0
    }

    pub(super) fn from_raw(id: jmethodID) -> Option<Self> {
        (!id.is_null()).then(|| Self(id.expose_provenance()))
    }

    fn raw(self) -> jmethodID {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Env {
    /// The names of the methods that a linked class declares, each with whether it is synchronized.
    pub fn methods(&self, class: Class<'_>) -> Result<Vec<(String, bool)>> {
        let (mut count, mut ids) = (0, null_mut());
        // SAFETY: the reference is to a class; on success the result is an array of `count` that JVMTI allocated.
        let ids = unsafe {
            jvmti!(self, GetClassMethods, class.raw(), &mut count, &mut ids)?;
            self.take_array(ids, count)
        };
        let describe = |id| {
            let mut modifiers = 0;
            // SAFETY: JVMTI checks the id, and the call writes one number.
            unsafe { jvmti!(self, GetMethodModifiers, id, &mut modifiers) }.ok()?;
            Some((self.method_name(Method::from_raw(id)?)?, modifiers & SYNCHRONIZED != 0))
        };
        Ok(ids.into_iter().filter_map(describe).collect())
    }

    /// The name of a method, without its class.
    pub fn method_name(&self, method: Method) -> Option<String> {
        let mut name = null_mut();
        // SAFETY: JVMTI checks the id, and on success the name is its allocation.
        unsafe {
            jvmti!(self, GetMethodName, method.raw(), &mut name, null_mut(), null_mut()).ok()?;
            Some(self.take_string(name))
        }
    }

    /// The line of source code for a position in a method's bytecode, if the class file has lines.
    pub fn line_number(&self, method: Method, position: i64) -> Option<u32> {
        let (mut count, mut table) = (0, null_mut());
        // SAFETY: JVMTI checks the id, and on success the result is an array of `count` that it allocated.
        let table = unsafe {
            jvmti!(self, GetLineNumberTable, method.raw(), &mut count, &mut table).ok()?;
            self.take_array(table, count)
        };
        let started = table.into_iter().filter(|line| line.start_location <= position);
        started.max_by_key(|line| line.start_location).map(|line| line.line_number as u32)
    }

    /// The instruction at a position in a method's bytecode.
    pub fn opcode(&self, method: Method, position: usize) -> Option<u8> {
        let (mut count, mut code) = (0, null_mut());
        // SAFETY: JVMTI checks the id, and on success the result is an array of `count` that it allocated.
        let code = unsafe {
            jvmti!(self, GetBytecodes, method.raw(), &mut count, &mut code).ok()?;
            self.take_array(code, count)
        };
        code.get(position).copied()
    }

    /// The class that declares a method, and the method's name.
    pub fn describe_method<'f>(&self, jni: &Jni<'f>, method: Method) -> Option<(Class<'f>, String)> {
        let mut class = null_mut();
        // SAFETY: JVMTI checks the id, and the result is a new local reference.
        unsafe {
            jvmti!(self, GetMethodDeclaringClass, method.raw(), &mut class).ok()?;
            Some((Class(jni.local(class)?), self.method_name(method)?))
        }
    }
}
