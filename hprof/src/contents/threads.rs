//! The fields of thread objects.

use std::collections::BTreeSet;

use heapsets_engine::heap::{ClassId, ObjectId};

use crate::classes::{ClassTable, Field};
use crate::objects::Objects;
use crate::scan::Names;

const THREAD: &str = "java.lang.Thread";

/// Each thread object, running or not, with the object that has its name.
pub fn names(table: &ClassTable, objects: &Objects) -> Vec<(ObjectId, ObjectId)> {
    field_of_each(table, objects, "name")
}

/// The classes of the threads' exception handlers, and of the default one. `object` gives the object that has an id.
pub fn handler_classes(
    table: &ClassTable,
    names: &Names,
    objects: &Objects,
    object: impl Fn(u64) -> Option<ObjectId>,
) -> BTreeSet<ClassId> {
    let own =
        field_of_each(table, objects, "uncaughtExceptionHandler").into_iter().map(|(_, handler)| handler);
    let default = table.static_value(names, THREAD, "defaultUncaughtExceptionHandler").and_then(object);
    own.chain(default).map(|handler| objects.class(handler)).collect()
}

/// Each thread object, with the value of one of its fields if that is not null.
fn field_of_each(table: &ClassTable, objects: &Objects, name: &str) -> Vec<(ObjectId, ObjectId)> {
    let Some(thread) = table.find(THREAD) else { return Vec::new() };
    let field = table.field(thread, name);
    let fields = table.by_class(|class| field.filter(|_| table[class].lineage.contains(&thread)));
    let value =
        |(thread, field): (ObjectId, &&Field)| Some((thread, objects.reference(table, thread, field)?));
    objects.select(&fields).filter_map(value).collect()
}
