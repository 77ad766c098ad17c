//! Finds the alternate paths around one path.
//!
//! The objects of the path are blocked, and the heap is searched again in stages. Stage 0 starts at the GC roots.
//! Each later stage starts at the next object of the path. When a reference leads to a blocked object further
//! down, the search has found a path around the part in between.
//!
//! ```text
//!   index      0              1                2                  3
//!   path    class A ─ bus → Bus ─ open → Object[] ──── [] ────→ member
//!                            └─ closed → Object[] ──── [] ───────┤        found in stage 1
//!           class B ─ job → Job ─ task → Task ──────── owner ────┘        found in stage 0
//! ```
//!
//! Both alternates *join* the path at index 3. The first *branches* off at index 1, and the second comes from
//! another root. The test `examples::alternate_paths` has this heap.
//!
//! All stages together visit each object at most once.

use rustc_hash::FxHashSet;

use super::context::PathContext;
use super::destination::Destination;
use super::shape_cache::{self, ShapeCache};
use super::shapes::ShapeTree;
use crate::evaluate::path_tree::{Parent, RawPath, Reference, TREE_BYTES_PER_OBJECT};
use crate::evaluate::ranked_bfs::{BfsVisitor, RankedBfs};
use crate::evaluate::ranks::Rank;
use crate::heap::{ObjectId, ObjectSet, RootKind};
use crate::memory;

/// What a search takes for each object of the heap, besides its queue: a tree of its own, and a cache of shapes.
pub const BYTES_PER_OBJECT: usize = TREE_BYTES_PER_OBJECT + shape_cache::BYTES_PER_OBJECT;

/// How many alternates of different shapes one search keeps.
const MAX_ALTERNATES: usize = 256;
/// Each alternate can run along a long list. So one search stops keeping them once they have as many references as
/// the heap has objects, divided by this.
const EDGE_LIMIT_DIVISOR: usize = 8;
/// That limit is never lower than this.
const MIN_EDGE_LIMIT: usize = 1 << 17;
/// Setting up a search takes about as long as visiting the heap's objects, divided by this.
const SETUP_COST_DIVISOR: usize = 64;

/// An object of the path at which alternates are wanted.
pub struct JoinPoint {
    pub index: usize,
    /// Whether the object is probably in use. Then the only alternates that are wanted are found in stage 0, and
    /// join through a collection or static field.
    pub is_in_use: bool,
}

/// A path around a part of another.
pub struct AlternatePath {
    /// The index at which it leaves the other path. That is also zero if it starts at another root.
    pub branch_index: usize,
    /// The index of the object of the other path at which it joins that.
    pub join_index: usize,
    /// Whether it joins through a collection or a static field.
    pub is_registration: bool,
    /// The whole path, from its root to the member.
    pub path: RawPath,
}

/// What one search has found.
pub struct Alternates {
    /// One path of each shape for each join point.
    pub found: Vec<AlternatePath>,
    /// Whether a limit was reached, so that there may be more.
    pub is_incomplete: bool,
}

/// The path around which to search.
pub struct AlternateSearch<'a> {
    pub context: &'a PathContext<'a>,
    pub destination: &'a Destination<'a>,
    /// The members of the set. No alternate goes through one, since that has leaked too and has its own path.
    pub members: &'a ObjectSet,
    pub path: &'a RawPath,
    pub join_points: &'a [JoinPoint],
}

impl AlternateSearch<'_> {
    /// Each object that the search visits is taken off `visits_left`. It stops when that is zero.
    pub fn run(&self, visits_left: &mut usize) -> Alternates {
        let Self { context, destination, members, path, join_points } = *self;
        let (graph, object_count) = (context.graph, context.graph.object_count());
        *visits_left = visits_left.saturating_sub(object_count / SETUP_COST_DIVISOR + path.edges.len());
        if *visits_left == 0 {
            return Alternates { found: Vec::new(), is_incomplete: true };
        }
        let arrival = destination.arrival_index(path);
        let mut search = RankedBfs::new(graph, true);
        // The path's root stays open for stage 0, unless it is in the destination.
        search.seen.extend((arrival.min(1)..=path.edges.len()).map(|index| path.object(index)));
        let mut collector = JoinCollector {
            destination,
            members,
            join_objects: ObjectSet::of(
                object_count,
                join_points.iter().map(|point| path.object(point.index)),
            ),
            stage_start: path.object(0),
            visits_left,
            joins: Vec::new(),
            arrivals: Vec::new(),
        };

        // The search stops before the rank of such a root. But the paths that the later stages find must start at it.
        if path.root.kind == RootKind::Unknown {
            search.add_root(path.root, &mut ());
        }

        let mut shapes = ShapeTree::new(context);
        let mut cache = ShapeCache::new(object_count);
        let mut known = FxHashSet::<(u32, usize)>::default();
        let mut found = Vec::new();
        let mut edges_left = MIN_EDGE_LIMIT.max(object_count / EDGE_LIMIT_DIVISOR);
        let stage_count = join_points.iter().filter(|point| !point.is_in_use).map(|point| point.index).max();
        for stage in 0..stage_count.unwrap_or(0).max(1) {
            if stage > 0 {
                collector.stage_start = path.object(stage);
                search.enqueue(path.reference(stage - 1));
            }
            search.run(Rank::Transient, &mut collector);
            let Some(tree) = &search.tree else { break };
            let arrivals = collector.arrivals.drain(..).filter_map(|object| match tree.parent(object) {
                Parent::Object(parent) => Some(tree.reference(graph, parent, object)),
                Parent::Root(_) => None,
            });
            for join in arrivals.chain(collector.joins.drain(..)) {
                let is_registration = context.is_registration(join.edge);
                let is_wanted = |point: &&JoinPoint| match stage {
                    0 => is_registration || !point.is_in_use,
                    _ => point.index > stage && !point.is_in_use,
                };
                let Some(point) = self.join_point(join.edge.to, arrival).filter(is_wanted) else { continue };
                let before = cache.path_of(&mut shapes, tree, join.holder).shape();
                let has_room = known.len() < MAX_ALTERNATES && edges_left > 0;
                let shape = shapes.after(before, join);
                if has_room && known.insert((shapes.structure(shape).place.checksum, point.index)) {
                    let mut start = tree.path_to(graph, join.holder);
                    start.extend(&[join.edge]);
                    edges_left =
                        edges_left.saturating_sub(start.edges.len() + path.edges.len() - point.index);
                    found.push(AlternatePath {
                        branch_index: stage,
                        join_index: point.index,
                        is_registration,
                        path: start,
                    });
                }
            }
        }
        let is_incomplete = *collector.visits_left == 0 || known.len() == MAX_ALTERNATES || edges_left == 0;
        drop((search, cache, collector));

        // Only a root that holds the destination is an alternate. One that holds an object above it, such as a
        // local variable, only shows that the object is in use.
        for root in graph.roots.iter().map(|ranked| ranked.root).filter(|root| root.kind != RootKind::Unknown)
        {
            if destination.contains(root.object) && self.join_point(root.object, arrival).is_some() {
                let path = RawPath { root, edges: Vec::new() };
                memory::push(
                    &mut found,
                    AlternatePath { branch_index: 0, join_index: arrival, is_registration: false, path },
                );
            }
        }
        found.retain_mut(|alternate| self.continue_to_member(alternate, arrival));
        Alternates { found, is_incomplete }
    }

    /// The join point that an object stands for. All objects of the destination stand for the one at `arrival`.
    fn join_point(&self, object: ObjectId, arrival: usize) -> Option<&JoinPoint> {
        if self.destination.contains(object) {
            self.join_points.iter().find(|point| point.index == arrival)
        } else {
            self.join_points.iter().find(|point| self.path.object(point.index) == object)
        }
    }

    /// Adds the rest of the way to an alternate that ends where it joins. Returns whether there is such a way.
    fn continue_to_member(&self, alternate: &mut AlternatePath, arrival: usize) -> bool {
        if alternate.join_index != arrival {
            alternate.path.extend(&self.path.edges[alternate.join_index..]);
            return true;
        }
        let rest = self.destination.edges_to_member(alternate.path.last_object());
        rest.inspect(|edges| alternate.path.extend(edges)).is_some()
    }
}

/// Notes where the search runs into a join point or the destination.
struct JoinCollector<'a> {
    destination: &'a Destination<'a>,
    members: &'a ObjectSet,
    /// The objects of the join points.
    join_objects: ObjectSet,
    /// The object of the path at which this stage has started.
    stage_start: ObjectId,
    visits_left: &'a mut usize,
    /// The references to join points, and to objects of the destination that had been seen before.
    joins: Vec<Reference>,
    /// The objects of the destination that are not on the path, in the order in which they were first reached.
    arrivals: Vec<ObjectId>,
}

impl JoinCollector<'_> {
    #[inline]
    fn is_join(&self, reference: Reference) -> bool {
        self.join_objects.contains(reference.edge.to) || self.destination.contains(reference.edge.to)
    }
}

impl BfsVisitor for JoinCollector<'_> {
    #[inline]
    fn reached_again(&mut self, reference: Reference) {
        if self.is_join(reference) {
            memory::push(&mut self.joins, reference);
        }
    }

    /// The first join of each shape is kept, so the joins must come in the order of their ranks.
    #[inline]
    fn wants_later(&mut self, reference: Reference, _: Rank) -> bool {
        self.is_join(reference)
    }

    #[inline]
    fn should_visit(&mut self, object: ObjectId) -> bool {
        if *self.visits_left == 0 {
            return false;
        }
        *self.visits_left -= 1;
        if self.destination.contains(object) {
            memory::push(&mut self.arrivals, object);
            return false;
        }
        object == self.stage_start || !self.members.contains(object)
    }
}
