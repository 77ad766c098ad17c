//! Reads a few facts from memory for the `jvmti` walker, in a forked copy where the JVM cannot be asked for them.
//!
//! It works with any collector that can be forked, and all its reads are guarded.

use heapsets_bindings::{Env, Method};

use super::classes::{Classes, InstanceKind};
use super::field_values;
use super::loaders::{self, Loaders};
use super::stop::{Stop, Unsupported};
use crate::jvm::HotSpot;
use crate::layout::{Layout, LoaderReferences};
use crate::memory::{Guarded, Memory};

/// Use it only where no object moves.
#[derive(Debug)]
pub struct Inspector(Layout);

/// What [`Inspector::describe`] has found. Objects are given by their addresses.
#[derive(Debug, Default)]
pub struct Descriptions {
    /// Each thread with its name.
    pub thread_names: Vec<(usize, String)>,
    /// Class loaders, each with a class or another loader that the JVM keeps for it.
    pub kept_by_loaders: Vec<(usize, usize)>,
}

impl Inspector {
    /// The most addresses to describe at once, since the pages that have been read are kept until then.
    pub const BATCH: usize = 2048;

    /// Gives `None` if the JVM's tables lack an entry.
    pub fn of(env: &Env) -> Option<Self> {
        Layout::from_tables(HotSpot::of(env)?).map(Self)
    }

    /// Describes the threads and class loaders among these objects.
    pub fn describe(&self, objects: &[usize]) -> Result<Descriptions, Stop> {
        let (layout, memory) = (&self.0, Guarded::open().ok_or(Unsupported::NoGuardedReads)?);
        let (mut classes, mut found) = (Classes::new(layout, &[], None), Descriptions::default());
        let mut records = None;
        for &object in objects {
            match classes.of_unchecked_address(&memory, object)?.kind {
                InstanceKind::Thread | InstanceKind::VirtualThread => {
                    let name = field_values::thread_name(&memory, &mut classes, object)?;
                    found.thread_names.extend(name.map(|name| (object, name)));
                }
                InstanceKind::Loader => {
                    let record =
                        records.get_or_insert_with(|| Loaders::read(&memory, layout)).record_of(object);
                    let kept = record.map(|record| kept_by(&memory, &mut classes, record)).transpose()?;
                    let others = kept.into_iter().flatten().filter(|&kept| kept != object);
                    found.kept_by_loaders.extend(others.map(|kept| (object, kept)));
                }
                _ => {}
            }
        }
        if memory.has_failed() { Err(Unsupported::BadLoaderData.into()) } else { Ok(found) }
    }

    /// A function that gives the address of a method's class object, and the method's name with its class.
    pub fn methods(&self) -> Result<impl FnMut(Method) -> Option<(usize, String)>, Stop> {
        let (layout, memory) = (&self.0, Guarded::open().ok_or(Unsupported::NoGuardedReads)?);
        let (mut classes, records) = (Classes::new(layout, &[], None), Loaders::read(&memory, layout));
        Ok(move |method: Method| {
            let (mirror, name) = layout.method(&memory, method.address())?;
            let klass = memory.word(mirror + layout.mirrors.klass);
            let (id, has_own_record) =
                (classes.id(&memory, klass).ok()?, records.private_record(&memory, layout, klass));
            Some((
                mirror,
                format!("{}.{name}", classes.list[id as usize].binary_name(has_own_record.is_some())),
            ))
        })
    }
}

fn kept_by(memory: &Guarded, classes: &mut Classes<'_>, record: usize) -> Result<Vec<usize>, Stop> {
    let (layout, mut kept) = (classes.layout, loaders::held(memory, classes.layout, record)?);
    if let LoaderReferences::Dependencies(_) = layout.loader_data.references {
        // JDK 8 has a linked list. Each node is an array of the object and the next node.
        let mut node = kept.pop().unwrap_or(0);
        while node != 0 {
            let first = node + classes.of_unchecked_address(memory, node)?.size;
            kept.push(layout.objects.reference(memory, first));
            node = layout.objects.reference(memory, first + layout.objects.width());
        }
    }
    let mut loaders_and_classes = Vec::new();
    for object in kept.into_iter().filter(|&object| object != 0) {
        if let InstanceKind::Loader | InstanceKind::Mirror =
            classes.of_unchecked_address(memory, object)?.kind
        {
            loaders_and_classes.push(object);
        }
    }
    Ok(loaders_and_classes)
}
