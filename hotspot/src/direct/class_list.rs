//! Where HotSpot lists the classes of a loader.

use crate::tables::Tables;

/// The offsets that lead through the classes of one loader. JDK 8 does not export them.
#[derive(Debug, Clone, Copy)]
pub struct ClassList {
    pub first: usize,
    pub next: usize,
    /// It is zero until the JVM has accepted the class's definition.
    pub state: usize,
}

impl ClassList {
    pub fn of(tables: &Tables) -> Option<Self> {
        Some(Self {
            first: tables.offset("ClassLoaderData", "_klasses", &["Klass*"])?,
            next: tables.offset("Klass", "_next_link", &["Klass*"])?,
            state: tables.offset("InstanceKlass", "_init_state", &["u1", "InstanceKlass::ClassState"])?,
        })
    }
}
