//! The methods that frames run.

use heapsets_engine::heap::jdk;
use rustc_hash::FxHashMap;

use super::reading::{ensure, push};
use crate::layout::Layout;
use crate::memory::{Guarded, Memory, pointer, possible};

/// An index into the methods of one pause.
pub type MethodId = u32;

#[derive(Debug)]
pub struct Method {
    /// The address of its class object.
    pub mirror: usize,
    /// As HotSpot has it, with slashes.
    class_name: String,
    pub name: String,
}

#[derive(Default)]
pub struct Methods {
    pub list: Vec<Method>,
    /// By the address of HotSpot's record.
    ids: FxHashMap<usize, MethodId>,
}

impl Method {
    /// Such as `java.lang.Thread.run`.
    pub fn full_name(&self) -> String {
        let signature = format!("L{};", self.class_name.replace("+0x", ".0x"));
        format!("{}.{}", jdk::binary_name(&signature), self.name)
    }
}

impl Methods {
    /// A method is read when it is first met.
    pub fn id(&mut self, memory: &Guarded, layout: &Layout, method: usize) -> Option<MethodId> {
        if let Some(&id) = self.ids.get(&method) {
            return Some(id);
        }
        memory.trim();
        let const_method = pointer(memory, possible(method)? + layout.method.const_method)?;
        let pool = pointer(memory, const_method + layout.method.constants)?;
        let klass = pointer(memory, pool + layout.method.pool_holder)?;
        let name_index = memory.u16(const_method + layout.method.name_index);
        let name = possible(layout.classes.pool_symbol(memory, pool, name_index))?;
        let found = Method {
            mirror: layout.mirror(memory, klass),
            class_name: layout.symbol(memory, pointer(memory, klass + layout.klass.name)?),
            name: layout.symbol(memory, name),
        };
        ensure(found.mirror != 0 && !found.name.is_empty() && !memory.has_failed())?;
        let id = self.list.len() as MethodId;
        push(&mut self.list, found)?;
        self.ids.try_reserve(1).ok()?;
        self.ids.insert(method, id);
        Some(id)
    }
}
