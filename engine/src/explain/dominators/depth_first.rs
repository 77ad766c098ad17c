//! Numbers the vertices of a skeleton in depth-first order, which is the first step towards their dominators.

use super::skeleton::{NO_EDGE, Skeleton, TOP, Vertex};
use super::spanning_tree::NonTreeEdge;
use crate::memory;

/// As the source of an edge, it says that the search has entered the target by that edge.
const ENTERED: Vertex = Vertex::MAX;

/// The result of a depth-first search from [`TOP`]. Its vertices have their numbers in the search.
pub struct DepthFirstTree {
    /// For each vertex, its number in the skeleton.
    pub in_skeleton: Vec<Vertex>,
    /// For each vertex, the one from which the search reached it.
    pub parents: Vec<Vertex>,
    /// The edges that led to a vertex that the search had seen already.
    pub non_tree_edges: Vec<NonTreeEdge>,
}

impl DepthFirstTree {
    /// The search takes each edge off its list. What is left of the lists and the parents are then its stack, and the
    /// place of the edge is free for the number of its source.
    pub fn new(Skeleton { mut vertices, mut edges }: Skeleton) -> Self {
        let mut in_skeleton = memory::with_capacity(vertices.len());
        let mut parents = memory::with_capacity(vertices.len());
        in_skeleton.push(TOP);
        parents.push(TOP);
        let (mut source, mut next_edge) = (TOP, vertices[TOP as usize].first_edge);
        while source != TOP || next_edge != NO_EDGE {
            if next_edge == NO_EDGE {
                source = parents[source as usize];
                next_edge = vertices[in_skeleton[source as usize] as usize].first_edge;
                continue;
            }
            let target = if let Some(edge) = edges.get_mut(next_edge as usize) {
                let target = edge.target;
                next_edge = edge.source;
                *edge = match vertices[target as usize].number {
                    TOP => NonTreeEdge { source: ENTERED, target },
                    number => NonTreeEdge { source, target: number },
                };
                target
            } else {
                let target = next_edge - edges.len() as Vertex;
                next_edge = std::mem::replace(&mut vertices[target as usize].next_of_holder, source);
                target
            };
            if vertices[target as usize].number == TOP {
                vertices[in_skeleton[source as usize] as usize].first_edge = next_edge;
                parents.push(source);
                source = in_skeleton.len() as Vertex;
                in_skeleton.push(target);
                vertices[target as usize].number = source;
                next_edge = vertices[target as usize].first_edge;
            }
        }
        // Where the search has entered by another edge than that of the spanning tree, the two change places.
        for edge in edges.iter_mut().filter(|edge| edge.source == ENTERED) {
            let entry = vertices[edge.target as usize];
            *edge = NonTreeEdge { source: entry.next_of_holder, target: entry.number };
        }
        Self { in_skeleton, parents, non_tree_edges: edges }
    }
}
