//! References that the collector follows and FollowReferences does not report.
//!
//! They are read through JNI, outside the pause. Missing one would make a held object look unreachable.

use heapsets_bindings::{Capability, Class, Env, Field, Flow, Jni, Object};
use heapsets_engine::heap::jdk::{self, Metadata, is_hidden};
use heapsets_engine::heap::{ClassId, LinkKind};
use heapsets_hotspot::{HotSpot, exports};

use super::catalog::Catalog;
use super::failure::Failure;
use super::limits::Limits;

/// How one of these references holds.
#[derive(Debug, Clone, Copy)]
pub enum Via<'a> {
    /// A field, with the class that declares it.
    Field(ClassId, &'a str),
    Other(LinkKind),
}

/// Receives a holder, the way it holds, and the object held.
pub type Sink<'s> = dyn FnMut(&Jni<'_>, Object<'_>, Via<'_>, Object<'_>) -> Result<(), Failure> + 's;

/// Gives `sink` all such references but [`borrowed_classes`], and returns whether call sites could be read.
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
    for class in catalog.entries.iter().map(|entry| entry.class).chain(exports::primitive_classes(jni)) {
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

/// JVMTI reports nothing for array classes and unlinked classes, and for a loader only some of its classes.
fn between_classes(jni: &Jni<'_>, catalog: &Catalog<'_>, sink: &mut Sink<'_>) -> Result<(), Failure> {
    let object = |end| match end {
        Metadata::Class(class) => Some(*catalog.entries[class as usize].class),
        Metadata::LoaderOf(class) => {
            catalog.entries[class as usize].loader.map(|loader| catalog.loaders[loader])
        }
    };
    for (id, class) in (0..).zip(&catalog.classes) {
        for (holder, kind, held) in jdk::implied_references(id, class) {
            let is_reported = kind == LinkKind::Supertype && !class.fields_unknown;
            if let (Some(holder), Some(held), false) = (object(holder), object(held), is_reported) {
                sink(jni, holder, Via::Other(kind), held)?;
            }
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

/// JDK 8 does not report `Throwable.backtrace`, which holds the classes of the stack trace.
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
    let scratch = Env::new(env.vm(), &[Capability::TagObjects])?;
    for entry in catalog.entries.iter().filter(|entry| jni.is_subtype(entry.class, throwable)) {
        scratch.set_tag(*entry.class, is_subclass)?;
    }
    limits.enforce(|guard| {
        scratch.iterate_heap(|class_tag, tag| {
            if class_tag == is_subclass {
                *tag = is_instance;
            }
            guard.step(Ok(Flow::Skip), || 0)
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
