//! The native memory and the handles behind the JDK's objects.
//!
//! A source reads the few primitive fields that the [`NativeRule`]s name. All else follows from the graph:
//! `memory` and `handles` count each byte and each handle once, and `owners` finds the object that answers for it.

mod arenas;
mod fields;
mod handles;
mod memory;
mod owners;
mod rules;

pub use rules::{NativeReading, NativeRule};

use crate::heap::model::Heap;
use crate::heap::native::NativeResource;

/// The resources that are in use, in the order of their owners, and each owner once.
pub(crate) fn native_resources(heap: &Heap, readings: &[NativeReading]) -> Vec<NativeResource> {
    let owners = owners::Owners::new(heap, readings.iter().map(|reading| reading.object));
    let found = memory::in_use(heap, readings, &owners).into_iter();
    let mut resources = crate::memory::collect(found.chain(handles::open(heap, readings, &owners)));
    resources.sort_unstable_by_key(|resource| resource.owner);
    resources.dedup_by(|next, first| {
        let is_same = next.owner == first.owner;
        if is_same {
            first.bytes = first.bytes.saturating_add(next.bytes);
            first.handles += next.handles;
        }
        is_same
    });
    resources
}
