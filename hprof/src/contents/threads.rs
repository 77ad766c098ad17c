//! The fields of thread objects.

use heapsets_engine::heap::ObjectId;

use crate::classes::{ClassTable, Field};
use crate::objects::Objects;

const THREAD: &str = "java.lang.Thread";

/// Each thread object, running or not, with the object that has its name.
pub fn names(table: &ClassTable, objects: &Objects) -> Vec<(ObjectId, ObjectId)> {
    let Some(thread) = table.find(THREAD) else { return Vec::new() };
    let field = table.field(thread, "name");
    let fields = table.by_class(|class| field.filter(|_| table[class].lineage.contains(&thread)));
    let value =
        |(thread, field): (ObjectId, &&Field)| Some((thread, objects.reference(table, thread, field)?));
    objects.select(&fields).filter_map(value).collect()
}
