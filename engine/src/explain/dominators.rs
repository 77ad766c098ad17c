//! The dominator tree of the strongly reachable objects.
//!
//! The dominator of an object is the nearest object through which every strong path to it passes. If the dominator
//! were freed, the object would be freed too. So the retained size of an object is the size of its subtree.
//!
//! ```text
//!   references               dominator tree        objects retained
//!
//!   root → a → c → d         root                  5
//!    │         ↑             ├ a                   1
//!    └───→ b ──┘             ├ b                   1
//!                            └ c                   2
//!                              └ d                 1
//! ```
//!
//! Neither `a` nor `b` retains `c`, because the other would still hold it. The test `examples::dominators` has
//! this heap.
//!
//! The algorithm is semi-NCA, without recursion. It has three steps:
//!
//! 1. Number the objects in depth-first order: root, a, c, d, b.
//! 2. Find the *semidominator* of each. That is the earliest vertex with a path to it on which all vertices in
//!    between come later than it. For `c` that is `root`, by way of `b`.
//! 3. The dominator is the first vertex, from the parent up the dominator tree, that is not later than the
//!    semidominator. For `c`, the parent `a` is too late, and the next is `root`.
//!
//! Step 3 climbs by jump pointers, since a plain climb would be quadratic on a long linked list. So the whole takes
//! O(edges × log objects).

use super::depth_first::{DepthFirstTree, NonTreeEdge, TOP, Vertex};
use crate::evaluate::Evaluator;
use crate::evaluate::ranked_graph::NO_OBJECT;
use crate::heap::{ObjectId, ObjectSet};
use crate::memory;
use crate::scope::Scope;

/// The most that it takes for each object. That is in step 2, which has five arrays with an entry for each vertex:
/// the objects, the parents, the semidominators, and the two of [`Ancestors`].
pub const BYTES_PER_OBJECT: usize = 5 * size_of::<Vertex>();
/// What it takes for each reference to an object after the first.
pub const BYTES_PER_EXTRA_EDGE: usize = size_of::<NonTreeEdge>();

/// The dominator and the retained size of each strongly reachable object.
pub struct Dominators {
    /// The strongly reachable objects, each after its dominator.
    order: Vec<ObjectId>,
    /// The dominator of each object, or [`NO_OBJECT`].
    dominators: Vec<ObjectId>,
    retained_bytes: Vec<u64>,
}

impl Dominators {
    /// The classes that are never unloaded count as roots, as they do for paths.
    pub fn new(evaluator: &Evaluator<'_>) -> Self {
        let graph = &evaluator.heap().graph;
        let DepthFirstTree { objects, parents, non_tree_edges } = DepthFirstTree::new(&evaluator.graph);
        let mut ancestors = Ancestors::new(&parents);
        let semidominators = semidominators(&parents, non_tree_edges, &mut ancestors);
        let by_vertex = dominators(parents, semidominators, ancestors);
        let mut dominators = memory::filled(graph.object_count(), NO_OBJECT);
        for (&object, dominator) in objects.iter().zip(by_vertex).skip(1) {
            dominators[object as usize] = objects[dominator as usize];
        }

        // The depth-first order jumps around in memory. This one follows the ids as far as it can.
        let mut order = objects;
        order.clear();
        let mut is_listed = ObjectSet::new(graph.object_count());
        for mut object in evaluator.scope(Scope::Strong).iter() {
            let start = order.len();
            while object != NO_OBJECT && is_listed.insert(object) {
                order.push(object);
                object = dominators[object as usize];
            }
            order[start..].reverse();
        }

        let mut retained_bytes = memory::filled(graph.object_count(), 0);
        for &object in order.iter().rev() {
            retained_bytes[object as usize] += graph.size(object);
            let dominator = dominators[object as usize];
            if dominator != NO_OBJECT {
                retained_bytes[dominator as usize] += retained_bytes[object as usize];
            }
        }
        Self { order, dominators, retained_bytes }
    }

    /// The strongly reachable objects, each after its dominator.
    pub fn objects(&self) -> &[ObjectId] {
        &self.order
    }

    /// The dominator of an object. There is none for a root, or for an object that several roots hold.
    #[inline]
    pub fn dominator(&self, object: ObjectId) -> Option<ObjectId> {
        Some(self.dominators[object as usize]).filter(|&dominator| dominator != NO_OBJECT)
    }

    /// The size of an object and all that it dominates.
    #[inline]
    pub fn retained_bytes(&self, object: ObjectId) -> u64 {
        self.retained_bytes[object as usize]
    }
}

/// Shortcuts up the depth-first tree, for the vertices whose semidominator is known.
struct Ancestors {
    /// An ancestor of each vertex. It starts as the parent, and moves up by path compression.
    ancestors: Vec<Vertex>,
    /// The earliest semidominator among the vertices from this one up to that ancestor, without the ancestor.
    earliest: Vec<Vertex>,
}

impl Ancestors {
    fn new(parents: &[Vertex]) -> Self {
        Self {
            ancestors: memory::collect(parents.iter().copied()),
            earliest: memory::filled(parents.len(), TOP),
        }
    }

    /// The earliest semidominator among `start` and those of its ancestors that are later than `limit`.
    #[inline]
    fn earliest_after(&mut self, start: Vertex, limit: Vertex) -> Vertex {
        let Self { ancestors, earliest } = self;
        // On the way up, each pointer is turned to the vertex below. So the way down needs no stack.
        let (mut below, mut above) = (TOP, start as usize);
        while ancestors[above] > limit {
            let next = std::mem::replace(&mut ancestors[above], below);
            (below, above) = (above as Vertex, next as usize);
        }
        while below != TOP {
            let vertex = below as usize;
            below = ancestors[vertex];
            ancestors[vertex] = ancestors[above];
            earliest[vertex] = earliest[vertex].min(earliest[above]);
            above = vertex;
        }
        earliest[start as usize]
    }
}

/// Step 2. It goes from the last vertex to the first.
fn semidominators(parents: &[Vertex], mut edges: Vec<NonTreeEdge>, ancestors: &mut Ancestors) -> Vec<Vertex> {
    edges.sort_unstable_by_key(|edge| edge.target);
    let mut semidominators = memory::filled(parents.len(), TOP);
    for vertex in (1..parents.len() as Vertex).rev() {
        let mut best = parents[vertex as usize];
        while let Some(NonTreeEdge { source, .. }) = edges.pop_if(|edge| edge.target == vertex) {
            best = best.min(if source <= vertex { source } else { ancestors.earliest_after(source, vertex) });
        }
        semidominators[vertex as usize] = best;
        ancestors.earliest[vertex as usize] = best;
    }
    semidominators
}

/// Step 3, which returns the dominator of each vertex. It reuses the arrays of the `parents` and the `spare` ones.
fn dominators(parents: Vec<Vertex>, semidominators: Vec<Vertex>, spare: Ancestors) -> Vec<Vertex> {
    let mut dominators = parents;
    // Each vertex has one pointer further up the dominator tree. If the two jumps above it skip equally many
    // levels, its own skips both. Otherwise its own leads to its dominator.
    let Ancestors { ancestors: mut jumps, earliest: mut depths } = spare;
    for (vertex, &semidominator) in semidominators.iter().enumerate().skip(1) {
        let mut above = dominators[vertex] as usize;
        while above > semidominator as usize {
            above = if jumps[above] > semidominator { jumps[above] } else { dominators[above] } as usize;
        }
        let first = jumps[above] as usize;
        let are_equal = depths[above] - depths[first] == depths[first] - depths[jumps[first] as usize];
        dominators[vertex] = above as Vertex;
        jumps[vertex] = if are_equal { jumps[first] } else { above as Vertex };
        depths[vertex] = depths[above] + 1;
    }
    dominators
}
