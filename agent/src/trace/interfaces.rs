//! The direct interfaces of a class that is not linked, which JVMTI will not list.

use std::ffi::CString;

use heapsets_bindings::{Class, Env, Jni, Object, Result};

use super::class_file::binary_name;

/// Finds the interfaces that a class file names. The JVM has resolved each through the class's loader.
pub fn named<'f>(
    env: &Env,
    jni: &Jni<'f>,
    class: Class<'_>,
    loader: Option<Object<'_>>,
    names: &[CString],
) -> Result<Vec<Class<'f>>> {
    let implemented =
        |name: &CString| jni.resolved_class(loader, name).filter(|&found| jni.is_subtype(class, found));
    if let Some(interfaces) = names.iter().map(implemented).collect() {
        return Ok(interfaces);
    }
    // The Java heap is full, or this is not HotSpot.
    let all = all_of(jni, class, &among(env, env.loaded_classes(jni)?));
    let find =
        |name: String| all.iter().copied().find(|&one| env.class_name(one).is_ok_and(|its| its == name));
    Ok(names.iter().map(|name| binary_name(name)).filter_map(find).collect())
}

/// Without a class file: those of the `loaded` interfaces that the class has and does not inherit. One that
/// it both inherits and declares is missed, and the order is not the declared one.
pub fn inferred<'f>(jni: &Jni<'_>, class: Class<'_>, loaded: &[Class<'f>]) -> Vec<Class<'f>> {
    let all = all_of(jni, class, loaded);
    let supertypes: Vec<_> = all.iter().copied().chain(jni.superclass(class)).collect();
    let inherited = |one: Class<'_>| {
        supertypes.iter().any(|&other| !jni.is_same(*one, *other) && jni.is_subtype(other, one))
    };
    all.into_iter().filter(|&one| !inherited(one)).collect()
}

/// The interfaces among `classes`.
pub fn among<'f>(env: &Env, mut classes: Vec<Class<'f>>) -> Vec<Class<'f>> {
    classes.retain(|&class| env.is_interface(class) == Ok(true));
    classes
}

fn all_of<'f>(jni: &Jni<'_>, class: Class<'_>, loaded: &[Class<'f>]) -> Vec<Class<'f>> {
    let mut all = Vec::new();
    for &one in loaded.iter().filter(|&&one| jni.is_subtype(class, one)) {
        // JDK 8 lists a class once for each loader that has asked for it.
        if !all.iter().chain([&class]).any(|&other: &Class<'_>| jni.is_same(*one, *other)) {
            all.push(one);
        }
    }
    all
}
