//! Reads the JDK's own objects without running Java code, which could load classes or block.

use std::iter::successors;
use std::ptr::with_exposed_provenance_mut;
use std::sync::OnceLock;

use super::env::Env;
use crate::jni::{Jni, Object, Weak};

/// An instance field that holds references, in a class of the boot loader. It is looked up once.
#[derive(Debug)]
pub struct BootField {
    class: &'static str,
    name: &'static str,
    /// The declaring class, and the field's id unless this JDK has no such field.
    found: OnceLock<(Weak, Option<usize>)>,
}

impl BootField {
    /// Takes the binary name of the declaring class.
    pub const fn new(class: &'static str, name: &'static str) -> Self {
        Self { class, name, found: OnceLock::new() }
    }

    /// Gives `None` for null, and where the object has no such field.
    pub fn read<'f>(&self, env: &Env, jni: &Jni<'f>, object: Object<'_>) -> Option<Object<'f>> {
        let (class, id) = match self.found.get() {
            Some(found) => found,
            None => {
                // Threads may look at the same time, so that none waits for one that a debugger has stopped.
                let found = self.find(env, jni, object)?;
                self.found.get_or_init(|| found)
            }
        };
        let id = with_exposed_provenance_mut((*id)?);
        // SAFETY: the class is never unloaded, so its weak reference and the id stay valid. An instance of
        // it has this field, which holds references.
        unsafe {
            (call!(jni.raw(), IsInstanceOf, object.raw(), class.raw()) != 0)
                .then(|| jni.local(call!(jni.raw(), GetObjectField, object.raw(), id)))?
        }
    }

    /// Like [`BootField::read`], for a field of type `String`.
    pub fn read_text(&self, env: &Env, jni: &Jni<'_>, object: Object<'_>) -> Option<String> {
        env.text(jni, self.read(env, jni, object)?)
    }

    fn find(&self, env: &Env, jni: &Jni<'_>, object: Object<'_>) -> Option<(Weak, Option<usize>)> {
        let class = successors(Some(jni.class_of(object)), |&class| jni.superclass(class))
            .filter(|&class| env.class_loader(jni, class).is_ok_and(|loader| loader.is_none()))
            .find(|&class| env.class_name(class).is_ok_and(|name| name == self.class))?;
        let fields = env.fields(class).ok()??;
        let field =
            fields.iter().find(|field| field.name == self.name && field.is_reference() && !field.is_static);
        Some((jni.weak(*class)?, field.map(|field| field.id.expose_provenance())))
    }
}
