//! One strong holder for each object, and a list of all other strong references.

use crate::evaluate::queue::ObjectQueue;
use crate::evaluate::ranked_graph::{NO_OBJECT, RankedGraph};
use crate::heap::{ObjectId, ObjectSet};
use crate::memory;

/// How far the sweep climbs the tree to find the root above one object.
const MAX_CLIMB: usize = 64;

/// A reference that is not part of a tree.
#[derive(Clone, Copy)]
pub struct NonTreeEdge {
    pub source: u32,
    pub target: u32,
}

/// A tree of strong references that leads from the roots to every strongly reachable object.
///
/// References to roots are left out, since they change no dominator. That covers nearly all references from objects
/// to their classes.
///
/// An object that a root holds, and that is also held from below another root, has no dominator. So it is made a root
/// itself. That covers most constants, such as the empty array that all new lists share.
pub struct SpanningTree {
    /// The holder of each object in the tree. It is [`NO_OBJECT`] for a root, and for an object that is not reached.
    pub holders: Vec<ObjectId>,
    pub reached: ObjectSet,
    /// The targets of the other references.
    pub shared: ObjectSet,
    pub other_references: Vec<NonTreeEdge>,
}

impl SpanningTree {
    /// Sweeps over the ids once, and visits each object that has been reached by then. Only an object that is reached
    /// after the sweep has passed it needs a queue.
    pub fn new(graph: &RankedGraph<'_>) -> Self {
        let count = graph.object_count();
        let roots = ObjectSet::of(count, graph.roots.iter().map(|ranked| ranked.root.object));
        let unless_root = |&object: &ObjectId| if roots.contains(object) { NO_OBJECT } else { object };
        let class_objects = memory::collect(graph.class_objects().iter().map(unless_root));
        let strong_links = graph.strong_links();
        let traced = graph.heap.untraced.as_ref().map(|untraced| &untraced.traced);
        // Each object that is no root is reached by one edge of the tree, so about this many are left.
        let other_references = (graph.heap.graph.edge_count() + roots.count()).saturating_sub(count);
        let mut sweep = Sweep {
            tree: Self {
                holders: memory::filled(count, NO_OBJECT),
                reached: roots.clone(),
                shared: ObjectSet::new(count),
                other_references: memory::with_capacity(other_references),
            },
            roots,
            held_by_root: ObjectSet::new(count),
            passed: ObjectQueue::new(graph.heap),
            climbs_left: count + MAX_CLIMB,
        };
        for (place, class, edges) in graph.heap.graph.objects(0..count as ObjectId) {
            if !sweep.tree.reached.contains(place) {
                continue;
            }
            let (mut holder, mut class, mut edges) = (place, class, edges);
            loop {
                let is_root = !edges.is_empty() && sweep.roots.contains(holder);
                // An object without a recorded path does not count as a holder of one that has such a path.
                let barred = traced.filter(|traced| !traced.contains(holder));
                let is_open = |target| barred.is_none_or(|barred| !barred.contains(target));
                for edge in edges.iter().filter(|edge| strong_links[edge.link as usize] && is_open(edge.to)) {
                    sweep.follow(holder, is_root, edge.to, place);
                }
                if class_objects[class as usize] != NO_OBJECT && is_open(class_objects[class as usize]) {
                    sweep.follow(holder, false, class_objects[class as usize], place);
                }
                let Some(next) = sweep.passed.pop_front() else { break };
                (holder, class, edges) = (next, graph.heap.graph.class(next), graph.heap.graph.edges(next));
            }
        }
        sweep.tree
    }
}

struct Sweep {
    tree: SpanningTree,
    roots: ObjectSet,
    held_by_root: ObjectSet,
    /// The objects that were reached after the sweep had passed them.
    passed: ObjectQueue,
    /// How many more steps all climbs together may take. That keeps the time linear.
    climbs_left: usize,
}

impl Sweep {
    /// `place` is the id that the sweep has come to.
    #[inline(always)]
    fn follow(&mut self, holder: ObjectId, holder_is_root: bool, target: ObjectId, place: ObjectId) {
        if self.tree.reached.insert(target) {
            self.tree.holders[target as usize] = holder;
            if holder_is_root {
                self.held_by_root.insert(target);
            }
            if target < place {
                self.passed.push_back(target);
            }
            return;
        }
        if self.roots.contains(target) {
            return;
        }
        if self.held_by_root.contains(target) && self.is_below_other_root(holder, target) {
            self.roots.insert(target);
            self.tree.holders[target as usize] = NO_OBJECT;
        } else {
            self.tree.shared.insert(target);
            memory::push(&mut self.tree.other_references, NonTreeEdge { source: holder, target });
        }
    }

    /// Whether `object` is known to be below another root than the one that holds `constant`.
    #[inline(never)]
    fn is_below_other_root(&mut self, mut object: ObjectId, constant: ObjectId) -> bool {
        let holders = &self.tree.holders;
        for _ in 0..MAX_CLIMB.min(self.climbs_left) {
            self.climbs_left -= 1;
            match holders[object as usize] {
                NO_OBJECT => return object != holders[constant as usize],
                holder => object = holder,
            }
        }
        false
    }
}
