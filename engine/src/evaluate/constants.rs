//! `<constants/>`: the objects that a class made or chose when it was initialised, and that never change.
//!
//! The search starts at `static final` fields, and follows only final fields and the contents of collections that
//! nobody can change. So every member is at least as old as the initialisation of its class, and their number cannot grow.

use super::queue::ObjectQueue;
use super::ranked_graph::RankedGraph;
use crate::heap::jdk::CollectionPart;
use crate::heap::{Edge, Heap, LinkKind, ObjectId, ObjectSet, RootKind};
use crate::memory;
use crate::pattern::Pattern;

const IMMUTABLE_COLLECTIONS: &str = "java.util.ImmutableCollections$*";
const UNMODIFIABLE_VIEWS: &str = "java.util.Collections$Unmodifiable*";

pub fn find(graph: &RankedGraph<'_>, live: &ObjectSet) -> ObjectSet {
    let heap = graph.heap;
    let immutable = heap.classes.matching(&Pattern::new(IMMUTABLE_COLLECTIONS), false);
    let (loaders, frozen) = (context_loaders(heap), frozen_collections(graph, live));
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
    let is_fixed = |holder, edge| heap.link(edge).is_final || frozen.contains(holder);
    while let Some(holder) = queue.pop_front() {
        for edge in heap.graph.edges(holder).iter().filter(|&&edge| is_fixed(holder, edge)) {
            add(edge, &mut queue);
            if immutable.contains(heap.graph.class(holder) as usize) && is_own_table(heap, *edge) {
                let elements = heap.graph.edges(edge.to).iter();
                elements.for_each(|element| add(element, &mut queue));
            }
        }
    }
    found
}

/// The JDK's collections that the program reaches only through an unmodifiable view, with their tables and nodes.
fn frozen_collections(graph: &RankedGraph<'_>, live: &ObjectSet) -> ObjectSet {
    let (heap, collections) = (graph.heap, &graph.collections);
    let is_container = |object| collections.is_container(heap.graph.class(object));
    let views = heap.instances_of(&heap.classes.matching(&Pattern::new(UNMODIFIABLE_VIEWS), false));
    let mut frozen = ObjectSet::new(graph.object_count());
    // Each collection and each of its parts is listed with the view that it was reached from.
    let mut parts = Vec::new();
    for view in views.iter() {
        let mut stack = vec![view];
        while let Some(holder) = stack.pop() {
            for edge in heap.graph.edges(holder) {
                let is_part =
                    collections.part(edge.link, heap.graph.class(edge.to)) == Some(CollectionPart::Internal);
                if is_container(edge.to) && (is_part || holder == view) && frozen.insert(edge.to) {
                    memory::push(&mut parts, (view, edge.to));
                    memory::push(&mut stack, edge.to);
                }
            }
        }
    }
    let mut exposed = ObjectSet::of(graph.object_count(), heap.roots.iter().map(|root| root.object));
    for holder in live.iter().filter(|&it| !frozen.contains(it) && !views.contains(it)) {
        exposed.extend(heap.graph.edges(holder).iter().map(|edge| edge.to).filter(|&it| frozen.contains(it)));
    }
    for of_view in parts.chunk_by(|one, other| one.0 == other.0) {
        if of_view.iter().any(|&(_, part)| exposed.contains(part)) {
            of_view.iter().for_each(|&(_, part)| frozen.remove(part));
        }
    }
    frozen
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
