//! One definition of a class: a name, a loader and a class file.

use std::collections::BTreeSet;

use heapsets_formats::trace::Class;
use serde::Serialize;

/// The fields are keys of the JSON results.
#[derive(Serialize)]
pub struct Definition<'t> {
    pub id: String,
    pub name: &'t str,
    pub loader: String,
    pub loader_type: &'t str,
    pub source: &'t str,
    pub bytes: u32,
    pub checksum: String,
}

impl<'t> Definition<'t> {
    pub fn of(class: &'t Class) -> Self {
        Self {
            id: format!("{:#x}", class.id),
            name: &class.name,
            loader: format!("{:#x}", class.loader_id()),
            loader_type: loader_type(class),
            source: &class.source,
            bytes: class.bytes,
            checksum: format!("{:#010x}", class.checksum),
        }
    }
}

/// The class name of the loader that defined a class.
pub fn loader_type(class: &Class) -> &str {
    class.loader.as_ref().map_or("boot", |loader| &loader.type_name)
}

/// The size and the checksum of each different class file. A class whose bytes the trace did not see is left out.
pub fn distinct_files(classes: &[&Class]) -> BTreeSet<(u32, u32)> {
    classes.iter().filter(|class| class.bytes > 0).map(|class| (class.bytes, class.checksum)).collect()
}
