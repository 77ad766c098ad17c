//! The heap as a search sees it: each root and reference has a rank, and each object refers to its class.

use std::sync::Arc;

use super::assumption::Assumption;
use super::ignored_fields::IgnoredFields;
use super::queue::ObjectQueue;
use super::ranks::{Rank, RankedRoot, ranked_roots};
use crate::heap::jdk::{Collections, thread_classes};
use crate::heap::{ClassId, Edge, Heap, LinkId, LinkKind, Mirrors, ObjectId, ObjectSet, Untraced};
use crate::memory;

/// Stands in a table of objects where there is none.
pub const NO_OBJECT: ObjectId = ObjectId::MAX;

/// A heap, with the tables that a search reads at every edge. They are small enough to stay in the CPU's cache.
#[derive(Clone)]
pub struct RankedGraph<'a> {
    pub heap: &'a Heap,
    pub collections: Arc<Collections>,
    /// The best come first.
    pub roots: Arc<Vec<RankedRoot>>,
    pub ignored: IgnoredFields,
    pub assumption: Assumption,
    /// The worst rank of the references that marking follows.
    last_marked: Rank,
    /// The rank of each link.
    ranks: Vec<Rank>,
    /// The class object of each class, or [`NO_OBJECT`].
    class_objects: Vec<ObjectId>,
    mirrors: Mirrors,
}

impl<'a> RankedGraph<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self::assuming(heap, Assumption::Likeliest)
    }

    pub fn assuming(heap: &'a Heap, assumption: Assumption) -> Self {
        let collections = Arc::new(Collections::new(heap));
        let mirrors = Mirrors::new(heap);
        Self {
            heap,
            roots: Arc::new(ranked_roots(heap, &mirrors, assumption)),
            assumption,
            ignored: IgnoredFields::default(),
            last_marked: Rank::LAST_STRONG,
            ranks: (0..heap.links.len() as LinkId)
                .map(|link| Rank::of_link(heap, &collections, link))
                .collect(),
            class_objects: heap.classes.iter().map(|(_, class)| class.mirror.unwrap_or(NO_OBJECT)).collect(),
            mirrors,
            collections,
        }
    }

    /// The same heap, with these fields at the rank [`Rank::Ignored`].
    pub fn ignoring(&self, ignored: IgnoredFields) -> Self {
        let mut graph = Self { ignored, ..self.clone() };
        graph.ignored.links().for_each(|link| graph.ranks[link as usize] = Rank::Ignored);
        graph
    }

    /// The same heap, where marking does not follow these fields.
    pub fn without(&self, ignored: IgnoredFields) -> Self {
        Self { last_marked: Rank::Transient, ..self.ignoring(ignored) }
    }

    /// The same heap, where a path goes through a thread-local value or a thread's other short-lived fields only if
    /// there is no other path. So the paths to long-lived objects do not depend on what the threads are doing.
    pub fn with_thread_state_last(mut self) -> Self {
        let threads = thread_classes(&self.heap.classes);
        for (link, rank) in self.heap.links.iter().zip(&mut self.ranks) {
            let Some(owner) =
                link.declared_by.filter(|_| *rank == Rank::Ordinary && link.kind == LinkKind::Field)
            else {
                continue;
            };
            let (class, field) = (&self.heap.classes[owner].name, link.name.as_deref().unwrap_or_default());
            *rank = Rank::of_lasting_field(class, field, threads.contains(owner as usize));
        }
        self
    }

    pub fn object_count(&self) -> usize {
        self.heap.graph.object_count()
    }

    /// The class that an object stands for, if it is a `java.lang.Class`.
    #[inline]
    pub fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.mirrors.mirrored(&self.heap.graph, object)
    }

    /// Whether this class is `java.lang.Class`.
    pub fn is_class_class(&self, class: ClassId) -> bool {
        self.mirrors.is_class_class(class)
    }

    /// Marks the `starts`, and all that they reach strongly. The search does not go through an object that is
    /// marked already, even if it is one of the `starts`.
    pub fn mark_from(&self, starts: impl Iterator<Item = ObjectId>, marked: &mut ObjectSet) {
        let mut queue = ObjectQueue::new(self.heap);
        starts.filter(|&start| marked.insert(start)).for_each(|start| queue.push_back(start));
        self.mark(std::iter::empty(), queue, marked);
    }

    /// Marks what the roots of unknown kind hold, in the manner of [`Self::mark_from`].
    pub fn mark_from_unknown_roots(&self, marked: &mut ObjectSet) {
        let Some(Untraced { traced, .. }) = &self.heap.untraced else { return };
        let roots = self.assumption.unknown_roots(self.heap).into_iter().flatten().copied();
        if self.assumption == Assumption::Sharing {
            return self.mark_from(roots, marked);
        }
        let mut reached = marked.clone().or(traced);
        self.mark_from(roots, &mut reached);
        *marked = reached.without(traced).or(marked);
    }

    /// Marks all that the `holders` reach strongly. They must be marked already. The search does not go through
    /// any other object that is marked already.
    pub fn mark_held_by(&self, holders: &ObjectSet, marked: &mut ObjectSet) {
        self.mark(holders.iter(), ObjectQueue::new(self.heap), marked);
    }

    fn mark(&self, holders: impl Iterator<Item = ObjectId>, mut queue: ObjectQueue, marked: &mut ObjectSet) {
        // The direct walker numbers objects breadth-first, so this order reads memory forwards.
        let mut holders = holders.fuse();
        while let Some(holder) = holders.next().or_else(|| queue.pop_front()) {
            self.each_edge(
                holder,
                #[inline(always)]
                |edge, rank| {
                    if rank <= self.last_marked && marked.insert(edge.to) {
                        queue.push_back(edge.to);
                    }
                },
            );
        }
    }

    /// Visits an object's references. The one to its class comes last.
    #[inline(always)]
    pub fn each_edge(&self, holder: ObjectId, mut visit: impl FnMut(Edge, Rank)) {
        for &edge in self.heap.graph.edges(holder) {
            visit(edge, self.rank(holder, edge.link));
        }
        if let Some(edge) = self.class_edge(holder) {
            visit(edge, Rank::Ordinary);
        }
    }

    /// The reference from an object to its class object.
    #[inline(always)]
    pub fn class_edge(&self, holder: ObjectId) -> Option<Edge> {
        let to = self.class_objects[self.heap.graph.class(holder) as usize];
        (to != NO_OBJECT).then_some(Edge { to, link: Heap::CLASS_LINK })
    }

    /// Whether each link is strong.
    pub fn strong_links(&self) -> Vec<bool> {
        memory::collect(self.ranks.iter().map(|&rank| rank <= Rank::LAST_STRONG))
    }

    /// The class object of each class, or [`NO_OBJECT`].
    pub fn class_objects(&self) -> &[ObjectId] {
        &self.class_objects
    }

    /// The rank of one reference. An inherited field may be ignored in one subclass and not in another.
    #[inline(always)]
    pub fn rank(&self, holder: ObjectId, link: LinkId) -> Rank {
        match self.ranks[link as usize] {
            Rank::Ignored if self.ignoring_rule(holder, link).is_none() => Rank::Ordinary,
            rank => rank,
        }
    }

    /// The index of the first `<ignore>` that covers a reference.
    pub fn ignoring_rule(&self, holder: ObjectId, link: LinkId) -> Option<usize> {
        self.ignored.rule(self.heap.graph.class(holder), link)
    }

    /// The link of the best reference from one object to another. Among equals it is the first.
    #[inline(always)]
    pub fn link_between(&self, holder: ObjectId, target: ObjectId) -> Option<LinkId> {
        let (mut best_rank, mut best_link) = (Rank::Never, None);
        for edge in self.heap.graph.edges(holder).iter().filter(|edge| edge.to == target) {
            match self.rank(holder, edge.link) {
                Rank::BetweenNodes | Rank::Ordinary => return Some(edge.link),
                rank if rank < best_rank => (best_rank, best_link) = (rank, Some(edge.link)),
                _ => {}
            }
        }
        self.class_edge(holder).filter(|edge| edge.to == target).map(|edge| edge.link).or(best_link)
    }
}
