//! The direct interfaces of a class that is not linked, which JVMTI will not list. These are the ways to
//! find them when HotSpot cannot be asked either: the Java heap is full, or the JVM is ending.

use std::cell::OnceCell;
use std::ffi::CString;

use heapsets_bindings::{Class, Env, Jni, Result};

use super::class_file::binary_name;

/// The JVM's classes at one moment.
pub struct Loaded<'f> {
    pub classes: Vec<Class<'f>>,
    /// The indices of the interfaces among them. They are seldom needed.
    interfaces: OnceCell<Vec<usize>>,
}

impl<'f> Loaded<'f> {
    pub fn now(env: &Env, jni: &Jni<'f>) -> Result<Self> {
        Ok(Self { classes: env.loaded_classes(jni)?, interfaces: OnceCell::new() })
    }

    /// Whether the interfaces of some class have had to be looked for here.
    pub fn was_searched(&self) -> bool {
        self.interfaces.get().is_some()
    }

    fn interfaces(&self, env: &Env) -> impl Iterator<Item = Class<'f>> {
        let is_interface = |&index: &usize| env.is_interface(self.classes[index]) == Ok(true);
        let indices = self.interfaces.get_or_init(|| (0..self.classes.len()).filter(is_interface).collect());
        indices.iter().map(|&index| self.classes[index])
    }
}

/// Finds the interfaces that the class file names.
pub fn named<'f>(
    env: &Env,
    jni: &Jni<'_>,
    class: Class<'_>,
    loaded: &Loaded<'f>,
    names: &[CString],
) -> Vec<Class<'f>> {
    let all = all_of(env, jni, class, loaded);
    let find =
        |name: String| all.iter().copied().find(|&one| env.class_name(one).is_ok_and(|its| its == name));
    names.iter().map(|name| binary_name(name)).filter_map(find).collect()
}

/// Without a class file: those of the `loaded` interfaces that the class has and does not inherit. One that
/// it both inherits and declares is missed, and the order is not the declared one.
pub fn inferred<'f>(env: &Env, jni: &Jni<'_>, class: Class<'_>, loaded: &Loaded<'f>) -> Vec<Class<'f>> {
    let all = all_of(env, jni, class, loaded);
    let supertypes: Vec<_> = all.iter().copied().chain(jni.superclass(class)).collect();
    let inherited = |one: Class<'_>| {
        supertypes.iter().any(|&other| !jni.is_same(*one, *other) && jni.is_subtype(other, one))
    };
    all.into_iter().filter(|&one| !inherited(one)).collect()
}

fn all_of<'f>(env: &Env, jni: &Jni<'_>, class: Class<'_>, loaded: &Loaded<'f>) -> Vec<Class<'f>> {
    let mut all = Vec::new();
    for one in loaded.interfaces(env).filter(|&one| jni.is_subtype(class, one)) {
        // JDK 8 lists a class once for each loader that has asked for it.
        if !all.iter().chain([&class]).any(|&other: &Class<'_>| jni.is_same(*one, *other)) {
            all.push(one);
        }
    }
    all
}
