//! The dominator tree of the strongly reachable objects: an object's dominator is the nearest one that every
//! strong path to it passes through.
//!
//! This is the semi-NCA algorithm, without recursion. Its second half climbs the tree by jump pointers, since a
//! long linked list would make a plain climb quadratic, so the whole takes O(edges × log objects). References
//! to roots change no dominator and are left out, which takes care of nearly every reference to a class.

use std::collections::TryReserveError;

use fixedbitset::FixedBitSet;

use crate::evaluation::ids;
use crate::forest::NOBODY;
use crate::heap::ObjectId;
use crate::search::{Rank, Searcher};
use crate::{Evaluator, Scope};

/// The memory that it needs at most, besides eight bytes for each second reference to an object.
pub const BYTES_PER_OBJECT: usize = 20;

/// A vertex is an object's position in the depth-first order. This one stands before all roots.
const TOP: u32 = 0;

/// Who retains what.
pub struct Dominators {
    /// The strongly reachable objects, each after its dominator.
    order: Vec<ObjectId>,
    /// By object.
    dominators: Vec<ObjectId>,
    retained: Vec<u64>,
}

impl Dominators {
    /// Takes the classes that are never unloaded for roots, as paths do.
    pub fn new(evaluator: &Evaluator<'_>) -> Result<Self, TryReserveError> {
        let graph = &evaluator.heap().graph;
        let Numbering { mut order, parents, others } = Numbering::new(&evaluator.searcher)?;
        let by_vertex = dominators(parents, others)?;
        let mut dominators = filled(graph.object_count(), NOBODY)?;
        for (&object, dominator) in order.iter().zip(by_vertex).skip(1) {
            dominators[object as usize] = order[dominator as usize];
        }
        // The order of the search leaps about the heap, and the order of the ids reads it forwards.
        order.clear();
        let mut is_listed = FixedBitSet::with_capacity(graph.object_count());
        for mut object in ids(evaluator.scope(Scope::Strong)) {
            let start = order.len();
            while object != NOBODY && !is_listed.put(object as usize) {
                order.push(object);
                object = dominators[object as usize];
            }
            order[start..].reverse();
        }
        let mut retained = filled(graph.object_count(), 0)?;
        for &object in order.iter().rev() {
            retained[object as usize] += graph.size(object);
            if dominators[object as usize] != NOBODY {
                retained[dominators[object as usize] as usize] += retained[object as usize];
            }
        }
        Ok(Self { order, dominators, retained })
    }

    /// The strongly reachable objects, each after its dominator.
    pub fn objects(&self) -> &[ObjectId] {
        &self.order
    }

    /// `None` if no one object holds it.
    #[inline]
    pub fn dominator(&self, object: ObjectId) -> Option<ObjectId> {
        Some(self.dominators[object as usize]).filter(|&dominator| dominator != NOBODY)
    }

    /// The size of an object and all that it dominates.
    #[inline]
    pub fn retained_bytes(&self, object: ObjectId) -> u64 {
        self.retained[object as usize]
    }
}

/// The depth-first search.
struct Numbering {
    /// By vertex, its object.
    order: Vec<ObjectId>,
    parents: Vec<u32>,
    /// The edges that the search did not take, as their target and source.
    others: Vec<(u32, u32)>,
}

impl Numbering {
    fn new(searcher: &Searcher<'_>) -> Result<Self, TryReserveError> {
        let graph = &searcher.heap.graph;
        let count = graph.object_count();
        let mut is_root = FixedBitSet::with_capacity(count);
        let roots = searcher.seeds.iter().map(|(_, root)| root.object);
        let roots: Vec<_> = roots.filter(|&root| !is_root.put(root as usize)).collect();
        let mut vertices = filled(count, TOP)?;
        // By vertex, how many of its edges are done. With the parents, that is the search's stack.
        let [mut order, mut parents, mut done] = [room(count + 1)?, room(count + 1)?, room(count + 1)?];
        let mut others = Vec::new();
        order.push(NOBODY);
        parents.push(TOP);
        done.push(0);
        let mut roots = roots.into_iter();
        let mut vertex = TOP;
        loop {
            let next = if vertex == TOP {
                let Some(root) = roots.next() else { return Ok(Self { order, parents, others }) };
                root
            } else {
                let (holder, index) = (order[vertex as usize], done[vertex as usize] as usize);
                done[vertex as usize] += 1;
                let edges = graph.edges(holder);
                let edge = match edges.get(index) {
                    None if index == edges.len() => searcher.class_edge(holder),
                    edge => edge.copied(),
                };
                let Some(edge) = edge else {
                    vertex = parents[vertex as usize];
                    continue;
                };
                if is_root.contains(edge.to as usize) || searcher.rank(holder, edge.link) > Rank::Ignored {
                    continue;
                }
                if vertices[edge.to as usize] != TOP {
                    others.try_reserve(1)?;
                    others.push((vertices[edge.to as usize], vertex));
                    continue;
                }
                edge.to
            };
            parents.push(vertex);
            vertex = order.len() as u32;
            vertices[next as usize] = vertex;
            order.push(next);
            done.push(0);
        }
    }
}

/// By vertex, its dominator.
fn dominators(parents: Vec<u32>, mut others: Vec<(u32, u32)>) -> Result<Vec<u32>, TryReserveError> {
    let count = parents.len();
    others.sort_unstable_by_key(|&(target, _)| target);
    let mut semi = filled(count, TOP)?;
    // For the vertices that are done: an ancestor, and the least semidominator on the way up to it.
    let (mut ancestors, mut least) = (room(count)?, filled(count, TOP)?);
    ancestors.extend_from_slice(&parents);
    let mut climbed = Vec::new();
    for vertex in (1..count as u32).rev() {
        let mut best = parents[vertex as usize];
        while let Some((_, source)) = others.pop_if(|&mut (target, _)| target == vertex) {
            if source <= vertex {
                best = best.min(source);
                continue;
            }
            let mut above = source as usize;
            while ancestors[above] > vertex {
                climbed.try_reserve(1)?;
                climbed.push(above as u32);
                above = ancestors[above] as usize;
            }
            while let Some(below) = climbed.pop().map(|below| below as usize) {
                least[below] = least[below].min(least[above]);
                ancestors[below] = ancestors[above];
                above = below;
            }
            best = best.min(least[source as usize]);
        }
        (semi[vertex as usize], least[vertex as usize]) = (best, best);
    }

    // The dominator is the first vertex from the parent up the dominator tree that is not below the
    // semidominator. A jump skips as many levels as the two jumps above it together, or else one.
    let (mut dominators, mut jumps, mut depths) = (parents, ancestors, least);
    for vertex in 1..count {
        let mut above = dominators[vertex] as usize;
        while above > semi[vertex] as usize {
            above = if jumps[above] > semi[vertex] { jumps[above] } else { dominators[above] } as usize;
        }
        let first = jumps[above] as usize;
        let is_even = depths[above] - depths[first] == depths[first] - depths[jumps[first] as usize];
        dominators[vertex] = above as u32;
        jumps[vertex] = if is_even { jumps[first] } else { above as u32 };
        depths[vertex] = depths[above] + 1;
    }
    Ok(dominators)
}

/// The arrays are large enough for a refusal to be likely, and an abort would end the JVM.
fn room<T>(length: usize) -> Result<Vec<T>, TryReserveError> {
    let mut list = Vec::new();
    list.try_reserve_exact(length)?;
    Ok(list)
}

pub(crate) fn filled<T: Clone>(length: usize, value: T) -> Result<Vec<T>, TryReserveError> {
    let mut list = room(length)?;
    list.resize(length, value);
    Ok(list)
}
