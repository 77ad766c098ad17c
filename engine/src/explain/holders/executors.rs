//! Finds the field of the program that has each executor.
//!
//! The shortest path to an executor starts at one of its own threads, which says little, and is the same for all
//! executors whose threads have the default names. So in the tree, an executor is placed under that field.

use crate::evaluate::path_tree::Reference;
use crate::heap::{Heap, LinkKind, ObjectId};
use crate::{Pattern, memory};

/// `Executors` gives out most executors in a wrapper of this class.
const WRAPPER: &str = "java.util.concurrent.Executors$DelegatedExecutorService";
const EXECUTORS: [&str; 2] = ["java.util.concurrent.ThreadPoolExecutor", "java.util.concurrent.ForkJoinPool"];

/// The references to executors, the static fields first.
pub fn owners(heap: &Heap) -> Vec<Reference> {
    let [pools, others] = EXECUTORS.map(|name| heap.classes.matching(&Pattern::new(name), true));
    let executors = heap.instances_of(&(&pools | &others));
    let is_owning = heap.links.iter().map(|link| {
        let owner = link.declared_by.map(|owner| &heap.classes[owner]);
        // The fields that a compiler makes for lambdas and inner classes belong to tasks and threads.
        link.name.as_deref().is_some_and(|name| !name.contains('$'))
            && owner.is_some_and(|class| class.loader.is_some() || class.name == WRAPPER)
    });
    let is_owning = memory::collect(is_owning);
    let mut owners = Vec::new();
    if executors.is_empty() {
        return owners;
    }
    for (holder, _, edges) in heap.graph.objects(0..heap.graph.object_count() as ObjectId) {
        for &edge in edges.iter().filter(|edge| executors.contains(edge.to) && is_owning[edge.link as usize])
        {
            memory::push(&mut owners, Reference { holder, edge });
        }
    }
    let order = |it: &Reference| {
        let link = heap.link(it.edge);
        (link.kind != LinkKind::StaticField, &heap.class_of(it.holder).name, &link.name, it.holder)
    };
    owners.sort_unstable_by(|one, other| order(one).cmp(&order(other)));
    owners
}
