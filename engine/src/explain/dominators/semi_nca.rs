//! The dominators in a skeleton, by the algorithm semi-NCA, without recursion.
//!
//! ```text
//!   root → a → c → d
//!    │         ↑
//!    └───→ b ──┘
//! ```
//!
//! 1. Number the vertices in depth-first order: root, a, c, d, b.
//! 2. Find the *semidominator* of each. That is the earliest vertex with a path to it on which all vertices in
//!    between come later than it. For `c` that is `root`, by way of `b`.
//! 3. The dominator is the first vertex, from the parent up the dominator tree, that is not later than the
//!    semidominator. For `c`, the parent `a` is too late, and the next is `root`.
//!
//! Step 3 climbs by jump pointers, since a plain climb would be quadratic on a long linked list. So the whole takes
//! O(edges × log vertices).

use super::depth_first::DepthFirstTree;
use super::skeleton::{Skeleton, TOP, Vertex};
use super::spanning_tree::NonTreeEdge;
use crate::heap::ObjectSet;
use crate::memory;
use crate::parallel::run_in_parallel;

/// The most that it takes for each vertex. That is in step 2, which has five arrays: the vertices of the skeleton,
/// the parents, the semidominators, and the two of [`Ancestors`]. Step 1 takes as much.
pub const BYTES_PER_VERTEX: usize = 5 * size_of::<Vertex>();

/// So many edges are sorted on two cores.
const MANY_EDGES: usize = 100_000;

/// The vertices that can be entered by more than one edge, each with its dominator.
///
/// An edge from a vertex to one of its own dominators is no way in, and does not count.
pub fn dominators_of_joins(skeleton: Skeleton) -> impl Iterator<Item = (Vertex, Vertex)> {
    let DepthFirstTree { in_skeleton, parents, non_tree_edges } = DepthFirstTree::new(skeleton);
    let mut ancestors = Ancestors::new(&parents);
    let (semidominators, joins) = semidominators(&parents, non_tree_edges, &mut ancestors);
    let dominators = dominators(parents, semidominators, ancestors);
    let joins = (0..in_skeleton.len()).filter(move |&vertex| joins.contains(vertex as Vertex));
    joins.map(move |vertex| (in_skeleton[vertex], in_skeleton[dominators[vertex] as usize]))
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
        Self { ancestors: memory::collect(parents.iter().copied()), earliest: memory::zeroed(parents.len()) }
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

/// Step 2. It goes from the last vertex to the first. It also returns the vertices that have a second way in.
fn semidominators(
    parents: &[Vertex],
    mut edges: Vec<NonTreeEdge>,
    ancestors: &mut Ancestors,
) -> (Vec<Vertex>, ObjectSet) {
    // At first this has, for each vertex, the earliest one that has a non-tree edge to it and comes before it.
    let mut semidominators = memory::filled(parents.len(), Vertex::MAX);
    edges.retain(|&NonTreeEdge { source, target }| {
        if source < target {
            semidominators[target as usize] = semidominators[target as usize].min(source);
        }
        source > target
    });
    sort_by_target(&mut edges);
    let mut joins = ObjectSet::new(parents.len());
    for vertex in (1..parents.len() as Vertex).rev() {
        let mut best = semidominators[vertex as usize];
        while let Some(NonTreeEdge { source, .. }) = edges.pop_if(|edge| edge.target == vertex) {
            if best != TOP {
                best = best.min(ancestors.earliest_after(source, vertex));
            }
        }
        if best < vertex {
            joins.insert(vertex);
        }
        best = best.min(parents[vertex as usize]);
        semidominators[vertex as usize] = best;
        ancestors.earliest[vertex as usize] = best;
    }
    (semidominators, joins)
}

fn sort_by_target(edges: &mut [NonTreeEdge]) {
    let sort = |edges: &mut [NonTreeEdge]| edges.sort_unstable_by_key(|edge| edge.target);
    if edges.len() < MANY_EDGES {
        return sort(edges);
    }
    let (low, _, high) = edges.select_nth_unstable_by_key(edges.len() / 2, |edge| edge.target);
    run_in_parallel(|| sort(low), || sort(high));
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
