//! Numbers the strongly reachable objects in depth-first order, which is the first step towards their dominators.

use crate::evaluate::ranked_graph::{NO_OBJECT, RankedGraph};
use crate::evaluate::ranks::Rank;
use crate::heap::{ObjectId, ObjectSet};
use crate::memory;

/// The position of an object in the depth-first order.
pub type Vertex = u32;

/// The vertex before all objects. It stands for no object, and refers to every GC root.
pub const TOP: Vertex = 0;

/// The result of a depth-first search from the roots.
pub struct DepthFirstTree {
    /// The object of each vertex.
    pub objects: Vec<ObjectId>,
    /// For each vertex, the one from which the search reached it.
    pub parents: Vec<Vertex>,
    /// The edges that led to an object that the search had seen already.
    pub non_tree_edges: Vec<NonTreeEdge>,
}

#[derive(Clone, Copy)]
pub struct NonTreeEdge {
    pub source: Vertex,
    pub target: Vertex,
}

impl DepthFirstTree {
    /// References to roots are left out, since they change no dominator. That covers nearly all references from
    /// objects to their classes.
    pub fn new(graph: &RankedGraph<'_>) -> Self {
        let count = graph.object_count();
        let mut is_root = ObjectSet::new(count);
        let roots = graph.roots.iter().map(|ranked| ranked.root.object);
        let mut roots = memory::collect(roots.filter(|&root| is_root.insert(root))).into_iter();
        // The vertex of each object, or `TOP` until the search reaches it.
        let mut vertices = memory::filled(count, TOP);
        let mut tree = Self {
            objects: memory::with_capacity(count + 1),
            parents: memory::with_capacity(count + 1),
            // Each object that is no root is reached by one edge of the tree, so about this many are left.
            non_tree_edges: memory::with_capacity(
                (graph.heap.graph.edge_count() + roots.len()).saturating_sub(count),
            ),
        };
        // For each vertex, how many of its edges are done. Together with the parents, this is the search's stack.
        let mut edges_done: Vec<u32> = memory::with_capacity(count + 1);
        tree.objects.push(NO_OBJECT);
        tree.parents.push(TOP);
        edges_done.push(0);
        let mut vertex = TOP;
        loop {
            let next = if vertex == TOP {
                let Some(root) = roots.next() else { return tree };
                root
            } else {
                let (holder, index) = (tree.objects[vertex as usize], edges_done[vertex as usize] as usize);
                edges_done[vertex as usize] += 1;
                let edges = graph.heap.graph.edges(holder);
                let edge = match edges.get(index) {
                    None if index == edges.len() => graph.class_edge(holder),
                    edge => edge.copied(),
                };
                let Some(edge) = edge else {
                    vertex = tree.parents[vertex as usize];
                    continue;
                };
                if is_root.contains(edge.to) || graph.rank(holder, edge.link) > Rank::LAST_STRONG {
                    continue;
                }
                let target = vertices[edge.to as usize];
                if target != TOP {
                    memory::push(&mut tree.non_tree_edges, NonTreeEdge { source: vertex, target });
                    continue;
                }
                edge.to
            };
            tree.parents.push(vertex);
            vertex = tree.objects.len() as Vertex;
            vertices[next as usize] = vertex;
            tree.objects.push(next);
            edges_done.push(0);
        }
    }
}
