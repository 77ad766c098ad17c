//! `<constants/>`: the objects that a class made or chose when it was initialised, and that never change.
//!
//! The search starts at `static final` fields, and follows only final fields and the contents of the JDK's immutable
//! collections. So every member is at least as old as the initialisation of its class, and their number cannot grow.

use super::queue::ObjectQueue;
use super::ranked_graph::RankedGraph;
use crate::heap::{Edge, Heap, LinkKind, ObjectId, ObjectSet, RootKind};
use crate::pattern::Pattern;

const IMMUTABLE_COLLECTIONS: &str = "java.util.ImmutableCollections$*";

pub fn find(graph: &RankedGraph<'_>) -> ObjectSet {
    let heap = graph.heap;
    let immutable = heap.classes.matching(&Pattern::new(IMMUTABLE_COLLECTIONS), false);
    let loaders = context_loaders(heap);
    let (mut found, mut queue) = (ObjectSet::new(graph.object_count()), ObjectQueue::new(heap));
    let mut add = |edge: &Edge, queue: &mut ObjectQueue| {
        // A class object has static fields, which are the constants of another class.
        if found.insert(edge.to) && graph.mirrored(edge.to).is_none() {
            queue.push_back(edge.to);
        }
    };
    // A class of any other loader may be loaded again and again, so its constants can pile up.
    for (_, class) in heap.classes.iter() {
        let stays = class.permanent || class.loader.is_some_and(|loader| loaders.contains(&loader));
        let edges = class.mirror.filter(|_| stays).into_iter().flat_map(|mirror| heap.graph.edges(mirror));
        let is_constant =
            |edge: &&Edge| heap.link(**edge).kind == LinkKind::StaticField && heap.link(**edge).is_final;
        edges.filter(is_constant).for_each(|edge| add(edge, &mut queue));
    }
    while let Some(holder) = queue.pop_front() {
        for edge in heap.graph.edges(holder).iter().filter(|&&edge| heap.link(edge).is_final) {
            add(edge, &mut queue);
            if immutable.contains(heap.graph.class(holder) as usize) && is_own_table(heap, *edge) {
                let elements = heap.graph.edges(edge.to).iter();
                elements.for_each(|element| add(element, &mut queue));
            }
        }
    }
    found
}

/// Whether an edge of an immutable collection leads to its array, and not to an element that is an array.
fn is_own_table(heap: &Heap, edge: Edge) -> bool {
    matches!(heap.link(edge).name.as_deref(), Some("elements" | "table"))
}

/// The context class loaders of the running threads, and their parents.
fn context_loaders(heap: &Heap) -> Vec<ObjectId> {
    let field = |holder: ObjectId, name: &str| {
        let edges = heap.graph.edges(holder);
        edges.iter().find(|&&edge| heap.link(edge).name.as_deref() == Some(name)).map(|edge| edge.to)
    };
    let mut loaders = Vec::new();
    for thread in heap.roots.iter().filter(|root| root.kind == RootKind::Thread) {
        let mut next = field(thread.object, "contextClassLoader");
        while let Some(loader) = next.filter(|loader| !loaders.contains(loader)) {
            loaders.push(loader);
            next = field(loader, "parent");
        }
    }
    loaders
}
