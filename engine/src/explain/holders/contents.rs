//! Counts the entries of collections, and finds where the objects are that they share with another holder.
//!
//! A length counts references and not objects. So a list grows when it gets the same listener again, or objects
//! that have a shorter path through a map.

use super::folding::Role;
use super::placement::Placement;
use super::tree::{Arrival, HolderTree, Node, NodeId};
use crate::evaluate::Evaluator;
use crate::heap::jdk::{CollectionPart, thread_classes};
use crate::heap::{Class, ObjectId, RootKind};
use crate::memory;

/// These keep keys and values side by side in one array.
const PAIRED_MAPS: [&str; 2] = ["java.util.IdentityHashMap", "java.util.ImmutableCollections$MapN"];
/// A weak reference counts for a collection if that is at most this many nodes above it.
const MAX_WEAK_DEPTH: usize = 3;

#[derive(Clone, Copy, Default)]
struct Counter {
    elements: u32,
    keys: u32,
    values: u32,
    /// For a shared node: the lead of its `shared_with` over all others. If one has a majority, it is the last to
    /// be in the lead.
    lead: u32,
}

pub fn count(evaluator: &Evaluator<'_>, placement: &mut Placement<'_>) {
    let (heap, collections) = (evaluator.heap(), &evaluator.graph.collections);
    let jni_globals = placement.jni_globals();
    let mut counting = Counting {
        counters: memory::filled(placement.nodes.list.len(), Counter::default()),
        placement,
        latest: None,
    };
    let containers = heap.classes.select(|class, _| collections.is_container(class));
    let threads = thread_classes(&heap.classes);
    let waiters =
        heap.classes.select(|id, class| !collections.is_container(id) && stands_for_waiting_thread(class));
    let wanted = &(&containers | &waiters) | &counting.placement.reference_classes;
    for object in heap.instances_of(&wanted).runs().flatten() {
        let Some(node) = counting.placement.node_of(object) else { continue };
        let (class, edges) = (heap.graph.class(object) as usize, heap.graph.edges(object));
        if containers.contains(class) {
            let own = counting.placement.nodes.list[node as usize].target;
            let is_set = own.is_some_and(|target| collections.is_set(target.class));
            for edge in edges {
                if let Some(part) = collections.part(edge.link, heap.graph.class(edge.to)) {
                    counting.add(node, part, is_set, edge.to);
                }
            }
        }
        if waiters.contains(class) {
            let waiting = edges.iter().filter(|edge| threads.contains(heap.graph.class(edge.to) as usize));
            waiting.for_each(|edge| counting.add_weak(node, edge.to));
        } else if counting.placement.reference_classes.contains(class)
            && let Some(referent) = counting.placement.referent(object)
        {
            counting.add_weak(node, referent.to);
        }
    }
    for root in heap.roots.iter().filter(|root| root.kind == RootKind::JniGlobal) {
        counting.add(jni_globals, CollectionPart::Element, false, root.object);
    }
    for (&array, &repeats) in evaluator.snapshot().repeated_elements() {
        if let Some(node) = counting.placement.node_of(array) {
            let elements = &mut counting.counters[node as usize].elements;
            *elements = elements.saturating_add(repeats);
            // It is not known which element is repeated, so only an array of one class says what they are.
            if let [first, others @ ..] = heap.graph.edges(array)
                && others.iter().all(|other| heap.graph.class(other.to) == heap.graph.class(first.to))
                && let Some(repeated) = counting.placement.node_of(first.to)
            {
                counting.share(node, Some(CollectionPart::Element), repeated, repeats);
            }
        }
    }

    let Counting { counters, placement, .. } = counting;
    let nodes = &mut placement.nodes.list;
    for (index, counter) in counters.into_iter().enumerate() {
        let Node { parent, target, chained, .. } = nodes[index];
        let is_paired = target.is_some_and(|it| PAIRED_MAPS.contains(&heap.classes[it.class].name.as_str()));
        let elements = counter.elements / if is_paired { 2 } else { 1 };
        nodes[index].entries += u64::from(elements) + u64::from(counter.keys.max(counter.values));
        nodes[parent as usize].entries += chained;
    }
}

/// Whether the JDK makes an object of this class for each thread that waits for a lock, a result or a timeout.
fn stands_for_waiting_thread(class: &Class) -> bool {
    let name = &class.name;
    name.starts_with("java.lang.VirtualThread$$")
        || name.starts_with("java.util.concurrent.")
            && (name.ends_with("Node") || name.ends_with("$Signaller"))
}

/// What decides a shared node: the collection, the part of it, and the node of the object.
type Question = (NodeId, Option<CollectionPart>, NodeId);

struct Counting<'a, 'p> {
    placement: &'a mut Placement<'p>,
    counters: Vec<Counter>,
    /// The latest question, and the shared node that it gave.
    latest: Option<(Question, NodeId)>,
}

impl Counting<'_, '_> {
    #[inline(always)]
    fn add(&mut self, collection: NodeId, part: CollectionPart, is_set: bool, object: ObjectId) {
        let node = self.placement.node_of(object);
        let counter = &mut self.counters[collection as usize];
        // The keys of a map are often shared by chance, and the values of a set are all one object.
        let (count, is_payload) = match part {
            CollectionPart::Internal => return,
            _ if node == Some(collection) || node.is_none() && self.placement.has_focus => return,
            CollectionPart::Element => (&mut counter.elements, true),
            CollectionPart::Key => (&mut counter.keys, is_set),
            CollectionPart::Value => (&mut counter.values, !is_set),
        };
        *count = count.saturating_add(1);
        if is_payload
            && let Some(node) = node
            && self.placement.nodes.list[node as usize].parent != collection
        {
            self.share(collection, Some(part), node, 1);
        }
    }

    /// Notes that an object of the node `holder` is there for the sake of `object`.
    fn add_weak(&mut self, holder: NodeId, object: ObjectId) {
        let nodes = &self.placement.nodes.list;
        let Some(node) = self.placement.node_of(object).filter(|&node| nodes[node as usize].parent != holder)
        else {
            return;
        };
        let mut above =
            std::iter::successors(Some(holder), |&it| Some(nodes[it as usize].parent)).take(MAX_WEAK_DEPTH);
        let collection = above.find_map(|it| match &nodes[it as usize] {
            Node { target: Some(target), .. } if target.is_container => Some(it),
            node => (node.chained > 0).then_some(node.parent),
        });
        if let Some(collection) = collection {
            self.share(collection, None, node, 1);
        }
    }

    /// Counts references from a collection to an object of another `node`.
    fn share(&mut self, collection: NodeId, part: Option<CollectionPart>, node: NodeId, references: u32) {
        let nodes = &mut self.placement.nodes;
        let Node { parent, arrival, chained, target, .. } = nodes.list[node as usize];
        let shared = match self.latest {
            Some((question, shared)) if question == (collection, part, node) => shared,
            _ => {
                let field = [node, parent].into_iter().find_map(|it| match nodes.list[it as usize].arrival {
                    Arrival::Link(link) => Some(link),
                    _ => None,
                });
                let position = nodes.child(collection, Arrival::Shared { part, field }, target);
                if position.role == Role::Part {
                    return;
                }
                if position.node as usize == self.counters.len() {
                    memory::push(&mut self.counters, Counter::default());
                }
                self.latest.insert(((collection, part, node), position.node)).1
            }
        };
        let is_entry = matches!(arrival, Arrival::Contents(_)) || chained > 0;
        let vote = if is_entry && parent != HolderTree::TOP { parent } else { node };
        let (lead, shared) = (&mut self.counters[shared as usize].lead, &mut nodes.list[shared as usize]);
        shared.instances += u64::from(references);
        if *lead == 0 {
            shared.shared_with = vote;
        }
        *lead = if shared.shared_with == vote { lead.saturating_add(1) } else { *lead - 1 };
    }
}
