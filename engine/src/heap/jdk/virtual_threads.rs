//! Which virtual threads have a stack.

use crate::heap::graph::Edge;
use crate::heap::ids::ObjectId;
use crate::heap::model::Heap;

const VIRTUAL_THREAD: &str = "java.lang.VirtualThread";

/// Whether a virtual thread has started to run and has not ended.
///
/// While such a thread is mounted it has a carrier thread. At other times its continuation has a chunk of stack.
pub fn has_running_virtual_thread(heap: &Heap) -> bool {
    let field = |object: ObjectId, name: &str| {
        let has_name = |edge: &&Edge| heap.link(**edge).name.as_deref() == Some(name);
        heap.graph.edges(object).iter().find(has_name).map(|edge| edge.to)
    };
    let has_stack =
        |thread| field(thread, "carrierThread").or_else(|| field(field(thread, "cont")?, "tail")).is_some();
    heap.instances_of(&heap.classes.select(|_, class| class.name == VIRTUAL_THREAD)).iter().any(has_stack)
}
