//! The breadth-first search that finds the best path to each object.
//!
//! It takes roots and references rank by rank. One of a worse rank is deferred until the search has seen all that
//! the better ones reach. So an object gets the shortest of the paths whose worst rank is the best.
//!
//! ```text
//! class A ─ cache → Cache ─ entry → Entry ─ value → x          Ordinary
//! a local variable → x                                         Transient
//! a local variable → y                                         Transient
//! class A ─ ref → WeakReference ─ referent → y                 Weak
//! ```
//!
//! The round for `Ordinary` reaches `x` through the cache, and defers the referent. The round for `Transient`
//! finds `x` seen already, and reaches `y`. The round for `Weak` finds nothing new. So the path to `x` is the long
//! one, which shows the leak. The test `examples::ranked_search` has this heap.
//!
//! Each object and each edge is visited once.

use super::path_tree::{Reference, ShortestPathTree, has_many_edges};
use super::queue::ObjectQueue;
use super::ranked_graph::RankedGraph;
use super::ranks::{Rank, RankedRoot};
use crate::heap::{ObjectId, ObjectSet, Root};
use crate::memory;

/// The ranks that have a round of their own. [`Rank::BetweenNodes`] is taken in every round.
const ROUNDS: [Rank; 10] = [
    Rank::Ordinary,
    Rank::Native,
    Rank::ThreadLocal,
    Rank::Transient,
    Rank::Ignored,
    Rank::ClassValue,
    Rank::Unknown,
    Rank::Soft,
    Rank::Weak,
    Rank::Final,
];

/// Is told what a search meets, and can narrow the search.
pub trait BfsVisitor {
    /// A reference leads to an object that has been seen already.
    fn reached_again(&mut self, _reference: Reference) {}

    /// A GC root holds an object that has been seen already.
    fn reached_again_by_root(&mut self, _object: ObjectId) {}

    /// A reference of a later round leads to an object that has been seen already. Returns whether the visitor
    /// wants [`Self::reached_again`] for it in that round. If not, the search need not store it. That saves two
    /// references for each entry of a linked map.
    fn wants_later(&mut self, _reference: Reference, _rank: Rank) -> bool {
        false
    }

    /// Whether to follow the references of an object.
    fn should_visit(&mut self, _object: ObjectId) -> bool {
        true
    }
}

impl BfsVisitor for () {}

/// A search, which can be stopped after any rank and continued later.
pub struct RankedBfs<'a> {
    /// To block an object, put it here before the search gets there.
    pub seen: ObjectSet,
    /// Where the paths are recorded, if they are wanted.
    pub tree: Option<ShortestPathTree>,
    graph: &'a RankedGraph<'a>,
    remaining_roots: &'a [RankedRoot],
    queue: ObjectQueue,
    /// For each rank, the references that wait for its round.
    deferred: [Vec<Reference>; Rank::Never as usize],
}

impl<'a> RankedBfs<'a> {
    pub fn new(graph: &'a RankedGraph<'a>, records_paths: bool) -> Self {
        Self {
            seen: ObjectSet::new(graph.object_count()),
            tree: records_paths.then(|| ShortestPathTree::new(graph.object_count())),
            graph,
            remaining_roots: &graph.roots,
            queue: ObjectQueue::new(graph.heap),
            deferred: Default::default(),
        }
    }

    /// Searches until only roots and references of a worse rank than `last_rank` are left.
    pub fn run(&mut self, last_rank: Rank, visitor: &mut impl BfsVisitor) {
        for rank in ROUNDS.into_iter().filter(|&rank| rank <= last_rank) {
            while let [next, rest @ ..] = self.remaining_roots
                && next.rank == rank
            {
                self.remaining_roots = rest;
                self.add_root(next.root, visitor);
            }
            for reference in self.take_deferred(rank) {
                if self.seen.insert(reference.edge.to) {
                    self.enqueue(reference);
                } else {
                    visitor.reached_again(reference);
                }
            }
            self.visit_queued(rank, visitor);
        }
    }

    /// Makes the next run visit the target of a reference, even if that is blocked.
    pub fn enqueue(&mut self, reference: Reference) {
        let heap = self.graph.heap;
        self.queue.push_back(reference.edge.to);
        if let Some(tree) = &mut self.tree {
            tree.add_child(heap, reference, has_many_edges(heap, reference.holder));
        }
    }

    /// Takes away the references of one rank that wait for their round.
    pub fn take_deferred(&mut self, rank: Rank) -> Vec<Reference> {
        std::mem::take(&mut self.deferred[rank as usize])
    }

    /// Makes the next run visit a root, whatever its rank.
    pub fn add_root(&mut self, root: Root, visitor: &mut impl BfsVisitor) {
        if !self.seen.insert(root.object) {
            return visitor.reached_again_by_root(root.object);
        }
        self.queue.push_back(root.object);
        if let Some(tree) = &mut self.tree {
            tree.add_root(root);
        }
    }

    fn visit_queued(&mut self, round: Rank, visitor: &mut impl BfsVisitor) {
        let Self { seen, tree, graph, queue, deferred, .. } = self;
        let heap = graph.heap;
        while let Some(holder) = queue.pop_front() {
            if !visitor.should_visit(holder) {
                continue;
            }
            let has_many_edges = has_many_edges(heap, holder);
            graph.each_edge(
                holder,
                #[inline(always)]
                |edge, rank| {
                    let reference = Reference { holder, edge };
                    if rank > round {
                        if let Some(list) = deferred.get_mut(rank as usize)
                            && (!seen.contains(edge.to) || visitor.wants_later(reference, rank))
                        {
                            memory::push(list, reference);
                        }
                    } else if seen.insert(edge.to) {
                        if rank == Rank::BetweenNodes {
                            queue.push_front(edge.to);
                        } else {
                            queue.push_back(edge.to);
                        }
                        if let Some(tree) = tree {
                            tree.add_child(heap, reference, has_many_edges);
                        }
                    } else {
                        visitor.reached_again(reference);
                    }
                },
            );
        }
    }
}
