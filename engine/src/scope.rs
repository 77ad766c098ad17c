//! Reachability scopes, and the search that sorts objects into them.

use fixedbitset::FixedBitSet;

use crate::heap::{Heap, LinkId, ObjectId, Strength};

/// How firmly the roots hold an object. Every object is in exactly one scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// A path without any referent leads to it.
    Strong,
    /// Not strong, but a path with weak or soft referents leads to it.
    WeakOrSoft,
    /// Every path to it takes a finalizer's referent.
    PendingFinalization,
    /// No path leads to it.
    Unreachable,
}

impl Scope {
    /// In the order of their values.
    pub const ALL: [Self; 4] = [Self::Strong, Self::WeakOrSoft, Self::PendingFinalization, Self::Unreachable];

    /// The name of its element, and its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Strong => "strong-reachable",
            Self::WeakOrSoft => "weak-soft-reachable",
            Self::PendingFinalization => "pending-finalization",
            Self::Unreachable => "unreachable",
        }
    }
}

/// Searches breadth-first from `seeds`, one scope after the other: a weaker edge waits until all firmer
/// ones are exhausted. Calls `found` once for each live object, with its holder and link unless it is a
/// seed, and returns the objects in that order. Linear in the live objects and their edges.
pub(crate) fn search_by_strength(
    heap: &Heap,
    seeds: impl Iterator<Item = ObjectId>,
    mut found: impl FnMut(ObjectId, Scope, Option<(ObjectId, LinkId)>),
) -> Vec<ObjectId> {
    let mut seen = FixedBitSet::with_capacity(heap.graph.object_count());
    let mut order = Vec::with_capacity(heap.graph.object_count());
    let mut waiting: [Vec<_>; 4] = Default::default();
    waiting[0].extend(seeds.map(|seed| (seed, None)));
    let mut next = 0;
    // Soft comes before weak, so that a path names the reference that keeps an object longer.
    for (strength, scope) in [
        (Strength::Strong, Scope::Strong),
        (Strength::Soft, Scope::WeakOrSoft),
        (Strength::Weak, Scope::WeakOrSoft),
        (Strength::Final, Scope::PendingFinalization),
    ] {
        let mut reach = |object: ObjectId, holder, order: &mut Vec<ObjectId>| {
            if !seen.put(object as usize) {
                found(object, scope, holder);
                order.push(object);
            }
        };
        for (object, holder) in std::mem::take(&mut waiting[strength as usize]) {
            reach(object, holder, &mut order);
        }
        while let Some(&holder) = order.get(next) {
            next += 1;
            for edge in heap.edges_and_class(holder) {
                let needed = heap.link(edge).strength;
                if needed <= strength {
                    reach(edge.to, Some((holder, edge.link)), &mut order);
                } else if needed != Strength::None {
                    waiting[needed as usize].push((edge.to, Some((holder, edge.link))));
                }
            }
        }
    }
    order
}
