//! References that the collector follows and FollowReferences does not report.
//!
//! They are read through JNI, outside the pause. Missing one would make a held object look unreachable.

use heapsets_bindings::hotspot::{self, HotSpot};
use heapsets_bindings::{Capability, Class, Env, Field, Flow, Jni, Object};
use heapsets_engine::heap::{ClassId, LinkKind};

use crate::catalog::{Catalog, is_hidden};
use crate::limits::{Failure, Limits};

/// How a hidden reference holds.
#[derive(Debug, Clone, Copy)]
pub enum Via<'a> {
    /// A field, with the class that declares it.
    Field(ClassId, &'a str),
    Other(LinkKind),
}

/// Receives a holder, the way it holds, and the object held.
pub type Sink<'s> = dyn FnMut(&Jni<'_>, Object<'_>, Via<'_>, Object<'_>) -> Result<(), Failure> + 's;

/// Gives `sink` every hidden reference but [`borrowed_classes`], and returns whether call sites could be read.
pub fn references(
    env: &Env,
    jni: &mut Jni<'_>,
    catalog: &Catalog<'_>,
    limits: &Limits,
    sink: &mut Sink<'_>,
) -> Result<bool, Failure> {
    class_fields(env, jni, catalog, sink)?;
    between_classes(jni, catalog, sink)?;
    jni.frame(|jni| backtraces(env, jni, catalog, limits, sink))?;
    jni.frame(|jni| class_data(env, jni, catalog, sink))
}

/// What no call can tell, in words for the report.
pub fn unseen(env: &Env, sees_call_sites: bool) -> Vec<String> {
    let version = env.java_version();
    let all = [
        (true, "what only the JVM's own threads and handles hold"),
        (true, "a lock that a method holds but no longer uses"),
        (version <= 8, "operand stacks and constants of compiled code"),
        (version <= 11 || version >= 21, "what only an object that the JIT optimised away holds"),
        (version >= 21, "frames of continuations other than virtual threads"),
        (!sees_call_sites, "linked call sites"),
    ];
    all.into_iter().filter(|&(applies, _)| applies).map(|(_, what)| what.to_owned()).collect()
}

/// The instance fields of `java.lang.Class`, among them `classValueMap` and `classLoader`.
fn class_fields(
    env: &Env,
    jni: &mut Jni<'_>,
    catalog: &Catalog<'_>,
    sink: &mut Sink<'_>,
) -> Result<(), Failure> {
    let Some(class_class) = catalog.boot_class("java.lang.Class") else { return Ok(()) };
    let mut fields = env.fields(catalog.entries[class_class as usize].class)?.unwrap_or_default();
    fields.retain(|field| field.is_reference() && !field.is_static());
    for class in
        catalog.entries.iter().map(|entry| entry.class).chain(hotspot::primitive_classes(env.vm(), jni))
    {
        jni.frame(|jni| fields.iter().try_for_each(|field| read(jni, *class, class_class, field, sink)))?;
    }
    Ok(())
}

fn read(
    jni: &Jni<'_>,
    holder: Object<'_>,
    owner: ClassId,
    field: &Field<'_>,
    sink: &mut Sink<'_>,
) -> Result<(), Failure> {
    jni.read(holder, field).map_or(Ok(()), |value| sink(jni, holder, Via::Field(owner, field.name()), value))
}

/// Array classes and unlinked classes report nothing, and loaders only some of their classes.
fn between_classes(jni: &Jni<'_>, catalog: &Catalog<'_>, sink: &mut Sink<'_>) -> Result<(), Failure> {
    let mirror = |class: ClassId| *catalog.entries[class as usize].class;
    for (entry, class) in catalog.entries.iter().zip(&catalog.classes) {
        if let Some(element) = class.innermost {
            sink(jni, *entry.class, Via::Other(LinkKind::ArrayClass), mirror(element))?;
            sink(jni, mirror(element), Via::Other(LinkKind::ArrayClass), *entry.class)?;
        } else if let Some(loader) = entry.loader.map(|loader| catalog.loaders[loader]) {
            sink(jni, *entry.class, Via::Other(LinkKind::Loader), loader)?;
            if !is_hidden(&class.name) {
                sink(jni, loader, Via::Other(LinkKind::LoadedClass), *entry.class)?;
            }
        }
        for &supertype in class.supertypes.iter().filter(|_| class.fields_unknown) {
            sink(jni, *entry.class, Via::Other(LinkKind::Supertype), mirror(supertype))?;
        }
    }
    Ok(())
}

/// A loader keeps every other loader from which it has taken a class. It need not have defined any itself,
/// so the caller finds the `loaders` among the heap's objects.
pub fn borrowed_classes(
    env: &Env,
    jni: &mut Jni<'_>,
    loaders: &[Object<'_>],
    sink: &mut Sink<'_>,
) -> Result<(), Failure> {
    for &loader in loaders {
        jni.frame(|jni| {
            for class in env.initiated_classes(jni, loader)? {
                if env.class_loader(jni, class)?.is_some_and(|defining| !jni.is_same(defining, loader)) {
                    sink(jni, loader, Via::Other(LinkKind::LoadedClass), *class)?;
                }
            }
            Ok::<_, Failure>(())
        })?;
    }
    Ok(())
}

/// JDK 8 conceals `Throwable.backtrace`, which holds the classes of the stack trace.
fn backtraces(
    env: &Env,
    jni: &Jni<'_>,
    catalog: &Catalog<'_>,
    limits: &Limits,
    sink: &mut Sink<'_>,
) -> Result<(), Failure> {
    let Some(owner) = catalog.boot_class("java.lang.Throwable").filter(|_| env.java_version() <= 8) else {
        return Ok(());
    };
    let throwable = catalog.entries[owner as usize].class;
    let Some(field) = jni.concealed_field(throwable, c"backtrace") else { return Ok(()) };
    let (is_subclass, is_instance) = (1, 2);
    let scratch = env.vm().new_env(&[Capability::TagObjects])?;
    for entry in catalog.entries.iter().filter(|entry| jni.is_subtype(entry.class, throwable)) {
        scratch.set_tag(*entry.class, is_subclass)?;
    }
    limits.watch(|watch| {
        scratch.iterate_heap(|class_tag, tag| {
            if class_tag == is_subclass {
                *tag = is_instance;
            }
            watch.step(Ok(Flow::Skip), || 0)
        })
    })?;
    let instances = scratch.objects_with_tags(jni, &[is_instance])?;
    instances.into_iter().try_for_each(|(instance, _)| read(jni, instance, owner, &field, sink))
}

/// Call sites, and the hidden classes that live as long as their loader does.
fn class_data(env: &Env, jni: &Jni<'_>, catalog: &Catalog<'_>, sink: &mut Sink<'_>) -> Result<bool, Failure> {
    let classes: Vec<Class<'_>> = catalog.entries.iter().map(|entry| entry.class).collect();
    let (Some(hotspot), Some(the_unsafe)) = (HotSpot::of(env), catalog.unsafe_class()) else {
        return Ok(false);
    };
    let Some(data) = hotspot.class_data(env, jni, the_unsafe, &classes)? else {
        return Ok(false);
    };
    for ((entry, class), data) in catalog.entries.iter().zip(&catalog.classes).zip(data) {
        if let Some(call_sites) = data.call_sites {
            sink(jni, *entry.class, Via::Other(LinkKind::CallSites), call_sites)?;
        }
        if let Some(loader) = entry.loader.filter(|_| data.held_by_loader && is_hidden(&class.name)) {
            sink(jni, catalog.loaders[loader], Via::Other(LinkKind::LoadedClass), *entry.class)?;
        }
    }
    Ok(true)
}
