//! The small part of a heap that decides the dominators of the objects with several holders.
//!
//! Its vertices are those *shared* objects, and the *forks*: the objects that have two or more references that lead
//! on to shared objects. A chain of other objects between two vertices becomes one edge. What leads to no shared
//! object is left out.
//!
//! ```text
//!   references                              skeleton
//!
//!   map → table → node → a → name           top → table → a
//!           │            ↑                          │     ↑
//!           └───→ node → b → name                   └─────┘
//! ```
//!
//! If a shared object can be entered by two edges, its dominator is a vertex, and the same as in the skeleton. An
//! object inside a chain cannot be that dominator, as the next vertex is nearer. Any other object is dominated by its
//! holder in the spanning tree.

use super::spanning_tree::NonTreeEdge;
use crate::evaluate::ranked_graph::NO_OBJECT;
use crate::heap::{Numbering, ObjectId, ObjectSet};
use crate::memory;

/// The number of an object in a skeleton, or in a search of it. The objects count from one.
pub type Vertex = u32;

/// The vertex before all objects. It stands for no object, and refers to every GC root.
pub const TOP: Vertex = 0;

/// An index into [`Skeleton::edges`]. The length of that list plus a vertex stands for the edge that leads to that
/// vertex in the spanning tree.
pub type EdgeId = u32;

/// Ends a list of edges.
pub const NO_EDGE: EdgeId = EdgeId::MAX;

/// A graph in which the edges of each vertex are a linked list. So it fits in the room of the references that it is
/// made from, and needs no sorting.
pub struct Skeleton {
    pub vertices: Vec<VertexEntry>,
    /// The edges that are not in the spanning tree. In place of its source, each has the next edge of that source.
    pub edges: Vec<NonTreeEdge>,
}

/// All that a search needs of one vertex, in one place.
#[derive(Clone, Copy)]
pub struct VertexEntry {
    pub first_edge: EdgeId,
    /// The edge that comes after the one that leads to this vertex in the spanning tree.
    pub next_of_holder: EdgeId,
    /// The vertex's number in a search, or [`TOP`] until the search reaches it.
    pub number: Vertex,
}

impl Skeleton {
    /// Takes the parts of a spanning tree. It also returns the objects of the vertices, which are numbered in the
    /// order of their ids.
    pub fn new(holders: &[ObjectId], shared: ObjectSet, mut edges: Vec<NonTreeEdge>) -> (Self, ObjectSet) {
        let objects = with_forks(holders, shared, &edges);
        let (numbering, count) = (Numbering::new(&objects), objects.count() + 1);
        if edges.len() + count >= NO_EDGE as usize {
            memory::give_up();
        }
        // Only one edge runs along each chain, so no object is climbed twice.
        let vertex_at_or_above = |mut object: ObjectId| {
            while object != NO_OBJECT && !objects.contains(object) {
                object = holders[object as usize];
            }
            if object == NO_OBJECT { TOP } else { numbering.of(object) + 1 }
        };
        let mut vertices =
            memory::filled(count, VertexEntry { first_edge: NO_EDGE, next_of_holder: NO_EDGE, number: TOP });
        for (id, edge) in (0..).zip(&mut edges) {
            let source = &mut vertices[vertex_at_or_above(edge.source) as usize];
            edge.source = std::mem::replace(&mut source.first_edge, id);
            edge.target = numbering.of(edge.target) + 1;
        }
        for (vertex, object) in (1..count).rev().zip(objects.runs().flatten().rev()) {
            let source = &mut vertices[vertex_at_or_above(holders[object as usize]) as usize];
            let next = std::mem::replace(&mut source.first_edge, (edges.len() + vertex) as EdgeId);
            vertices[vertex].next_of_holder = next;
        }
        (Self { vertices, edges }, objects)
    }
}

/// Adds the forks to the shared objects. It climbs the tree from each reference to a shared object. Where a climb meets
/// an earlier one, there is a fork.
fn with_forks(holders: &[ObjectId], shared: ObjectSet, other_references: &[NonTreeEdge]) -> ObjectSet {
    let (mut vertices, mut climbed) = (shared.clone(), ObjectSet::new(holders.len()));
    let mut climb = |mut object: ObjectId| {
        while object != NO_OBJECT && !vertices.contains(object) {
            if !climbed.insert(object) {
                vertices.insert(object);
                return;
            }
            object = holders[object as usize];
        }
    };
    shared.iter().for_each(|object| climb(holders[object as usize]));
    other_references.iter().for_each(|reference| climb(reference.source));
    vertices
}
