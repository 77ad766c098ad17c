//! A class describes its fields twice: in its list of declared fields, and in the collector's map of references.
//! The direct walker reads both, and checks one against the other.

pub use super::classes::Declared;
use super::classes::MAX_FIELDS;
use super::offsets::Layout;
use crate::memory::Memory;

/// The fields that a class declares, without those that the JVM injects.
pub fn declared(memory: &impl Memory, layout: &Layout, klass: usize) -> Vec<Declared> {
    layout.classes.fields(memory, klass)
}

/// The offsets at which the collector expects references in an instance, in ascending order. They include
/// inherited and injected fields, but not those of `Reference` that it treats specially.
pub fn mapped(memory: &impl Memory, layout: &Layout, klass: usize) -> Vec<usize> {
    let tables: usize = layout.klass.table_lengths.iter().map(|length| memory.u32(klass + length)).sum();
    let map = klass + layout.klass.instance_size + 8 * tables;
    let blocks =
        (0..memory.u32(klass + layout.klass.map_length).min(MAX_FIELDS)).map(|index| map + 8 * index);
    let offsets = |block| {
        (0..memory.u32(block + 4).min(MAX_FIELDS))
            .map(move |index| memory.u32(block) + index * layout.objects.width())
    };
    let mut offsets: Vec<_> = blocks.flat_map(offsets).take(16 * MAX_FIELDS).collect();
    offsets.sort_unstable();
    offsets
}
