//! Which virtual threads have a stack.

use fixedbitset::FixedBitSet;

use crate::heap::classes::Classes;
use crate::heap::graph::Edge;
use crate::heap::ids::ObjectId;
use crate::heap::model::Heap;

/// The class of the virtual threads that run on continuations.
pub const VIRTUAL_THREAD: &str = "java.lang.VirtualThread";
/// Where the JVM has no continuations, each virtual thread is one of these, with a platform thread of its own.
const BOUND_VIRTUAL_THREAD: &str = "java.lang.ThreadBuilders$BoundVirtualThread";

/// The classes of virtual threads.
pub fn virtual_thread_classes(classes: &Classes) -> FixedBitSet {
    classes.select(|_, class| class.name == VIRTUAL_THREAD || class.name == BOUND_VIRTUAL_THREAD)
}

/// The bytes that follow the fields of a stack chunk: so many words of stack, and then one bit for each reference that
/// would fit into them.
#[inline(always)]
pub fn stack_chunk_bytes(words: usize, reference_size: usize) -> usize {
    let stack = 8 * words;
    stack + 8 * (stack / reference_size).div_ceil(64)
}

/// Whether any virtual thread has started to run and has not ended.
pub fn has_running_virtual_thread(heap: &Heap) -> bool {
    heap.instances_of(&virtual_thread_classes(&heap.classes)).iter().any(|thread| has_stack(heap, thread))
}

/// Whether this virtual thread has started to run and has not ended.
///
/// While such a thread is mounted it has a carrier thread. At other times its continuation has a chunk of stack.
pub fn has_stack(heap: &Heap, thread: ObjectId) -> bool {
    field(heap, thread, "carrierThread").or_else(|| newest_chunk(heap, thread)).is_some()
}

/// The chunk of stack with the innermost frames of a virtual thread, unless the thread is mounted.
pub fn parked_chunk(heap: &Heap, thread: ObjectId) -> Option<ObjectId> {
    newest_chunk(heap, thread).filter(|_| field(heap, thread, "carrierThread").is_none())
}

fn newest_chunk(heap: &Heap, thread: ObjectId) -> Option<ObjectId> {
    field(heap, field(heap, thread, "cont")?, "tail")
}

fn field(heap: &Heap, object: ObjectId, name: &str) -> Option<ObjectId> {
    let has_name = |edge: &&Edge| heap.link(**edge).name.as_deref() == Some(name);
    heap.graph.edges(object).iter().find(has_name).map(|edge| edge.to)
}
