//! Puts the steps together.

use std::ops::Range;

use super::order::Order;
use super::retained_sizes::RetainedSizes;
use super::semi_nca::{self, dominators_of_joins};
use super::skeleton::Skeleton;
use super::spanning_tree::{NonTreeEdge, SpanningTree};
use crate::evaluate::ranked_graph::{NO_OBJECT, RankedGraph};
use crate::evaluate::{Evaluator, queue};
use crate::heap::{ObjectId, ObjectSet, Snapshot};
use crate::memory;

/// The most that it takes for each object. It needs that much only if every object is in the skeleton.
pub const BYTES_PER_OBJECT: usize = semi_nca::BYTES_PER_VERTEX;
/// What it takes for each reference to an object after the first.
pub const BYTES_PER_EXTRA_EDGE: usize = size_of::<NonTreeEdge>();
/// What [`Dominators::with_evaluator`] can take in addition, since the evaluator's queue exists at the same time.
pub const PARALLEL_BYTES_PER_OBJECT: usize = queue::BYTES_PER_OBJECT;

/// The dominator and the retained size of each strongly reachable object.
pub struct Dominators {
    /// The dominator of each object, or [`NO_OBJECT`].
    dominators: Vec<ObjectId>,
    order: Order,
    retained: RetainedSizes,
}

impl Dominators {
    /// The classes that are never unloaded count as roots, as they do for paths.
    pub fn new(evaluator: &Evaluator<'_>) -> Self {
        Self::of(&evaluator.graph)
    }

    /// Does the work of [`Evaluator::new`] and [`Self::new`] on two cores.
    pub fn with_evaluator(snapshot: &Snapshot, with_paths: bool) -> (Evaluator<'_>, Self) {
        Evaluator::beside(snapshot, RankedGraph::new(snapshot.heap()), with_paths, Self::of)
    }

    fn of(graph: &RankedGraph<'_>) -> Self {
        let (dominators, strong) = find(graph);
        let order = Order::new(&dominators, strong);
        let retained = RetainedSizes::new(&graph.heap.graph, &dominators, &order);
        Self { dominators, order, retained }
    }

    /// Visits the strongly reachable objects, each after its dominator. They come in ranges of ids.
    pub fn each_run(&self, visit: impl FnMut(Range<ObjectId>)) {
        self.order.forwards(&self.dominators, visit);
    }

    /// The dominator of an object. There is none for a root, or for an object that several roots hold.
    #[inline]
    pub fn dominator(&self, object: ObjectId) -> Option<ObjectId> {
        Some(self.dominators[object as usize]).filter(|&dominator| dominator != NO_OBJECT)
    }

    /// The dominator of each object, or [`NO_OBJECT`].
    pub(crate) fn by_object(&self) -> &[ObjectId] {
        &self.dominators
    }

    /// The size of an object and all that it dominates.
    #[inline]
    pub fn retained_bytes(&self, object: ObjectId) -> u64 {
        self.retained.of(object)
    }

    /// The size of all strongly reachable objects.
    pub fn total_bytes(&self) -> u64 {
        self.retained.total
    }
}

/// The dominator of each object, and the strongly reachable objects.
fn find(graph: &RankedGraph<'_>) -> (Vec<ObjectId>, ObjectSet) {
    let SpanningTree { holders, reached, shared, other_references } = SpanningTree::new(graph);
    let (skeleton, in_skeleton) = Skeleton::new(&holders, shared, other_references);
    // A skeleton with nearly all objects needs the room of the holders too. Then they are found again afterwards,
    // which takes little time beside the work on such a skeleton.
    let bytes = size_of_val(&holders[..]) + skeleton.vertices.len() * semi_nca::BYTES_PER_VERTEX;
    let holders = (bytes <= graph.object_count() * BYTES_PER_OBJECT).then_some(holders);
    let joins = dominators_of_joins(skeleton);
    let mut dominators = holders.unwrap_or_else(|| SpanningTree::new(graph).holders);

    let mut objects = memory::with_capacity(in_skeleton.count() + 1);
    objects.push(NO_OBJECT);
    objects.extend(in_skeleton.iter());
    for (join, dominator) in joins {
        dominators[objects[join as usize] as usize] = objects[dominator as usize];
    }
    (dominators, reached)
}
