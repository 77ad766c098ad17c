//! The other holders of an object: those that would keep it if its shortest path were cut.
//!
//! One search finds all the ways into one path, and each new path is searched around in its turn. No search
//! is made for a path none of whose objects has a second holder.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::Terrain;
use super::detours::{Detours, Goal, Interest};
use super::islands::Island;
use super::shapes::{Shape, Shapes};
use crate::forest::Trail;
use crate::heap::{Edge, LinkKind, ObjectId, RootKind};

/// How far above the member another holder may join its path.
const MAX_HEIGHT: usize = 64;

/// The search for the holders of one member.
pub struct Holders<'a> {
    /// The first is the shortest path.
    pub trails: Vec<Trail>,
    /// Whether there may be more.
    pub is_cut: bool,
    terrain: &'a Terrain<'a>,
    island: Island<'a>,
    shapes: Shapes<'a>,
    /// Of the trails, up to the island. Another way of the same shape is the same holder again.
    known: FxHashSet<Shape>,
    /// The threads with a frame among the holders.
    threads: FxHashSet<ObjectId>,
    /// The objects whose holders have been searched for.
    examined: FxHashSet<ObjectId>,
}

impl<'a> Holders<'a> {
    /// Stops at `limit` other holders, or when it has visited as many objects as the `allowance` has left.
    pub fn find(
        terrain: &'a Terrain<'a>,
        members: &FixedBitSet,
        first: Trail,
        limit: usize,
        allowance: &mut usize,
    ) -> Self {
        let mut holders = Self {
            trails: Vec::new(),
            is_cut: false,
            terrain,
            island: Island::new(terrain, first.object(first.edges.len())),
            shapes: Shapes::new(terrain),
            known: FxHashSet::default(),
            threads: FxHashSet::default(),
            examined: FxHashSet::default(),
        };
        holders.add(first);
        let mut next = 0;
        while let Some(trail) = holders.trails.get(next).filter(|_| !holders.is_cut).cloned() {
            let goals = holders.goals(&trail, next == 0);
            if !goals.is_empty() {
                let mut detours = Detours::find(terrain, &holders.island, members, &trail, &goals, allowance);
                detours.found.sort_by_key(|&(position, _)| Reverse(position));
                detours.found.into_iter().for_each(|(_, found)| holders.add(found));
                holders.is_cut = detours.is_cut || holders.trails.len() > limit.saturating_add(1);
            }
            next += 1;
        }
        holders.trails.truncate(limit.saturating_add(1));
        holders
    }

    fn add(&mut self, trail: Trail) {
        let shape = self.shapes.along(&trail, self.island.landing(&trail));
        let is_frame = |&(_, edge): &(ObjectId, Edge)| {
            let kind = self.terrain.searcher.heap.link(edge).kind;
            matches!(kind, LinkKind::Local | LinkKind::JniLocal | LinkKind::RunningMethod)
        };
        let thread = match trail.root.kind {
            RootKind::Frame { thread, .. } => Some(thread),
            _ => trail.hops_from(0).find(is_frame).map(|(thread, _)| thread),
        };
        if self.known.insert(shape) && thread.is_none_or(|thread| self.threads.insert(thread)) {
            self.trails.push(trail);
        }
    }

    /// The objects of a trail that are worth a search. The first trail's meets all ways into the island.
    fn goals(&mut self, trail: &Trail, is_first: bool) -> Vec<Goal> {
        let Terrain { searcher, survey, .. } = self.terrain;
        let end = self.island.landing(trail);
        let is_shared = |object: ObjectId| survey.shared.contains(object as usize);
        let last_collection =
            trail.edges[..end].iter().rposition(|&edge| self.terrain.leaves_collection(edge));
        let mut goals = Vec::new();
        for position in end.saturating_sub(MAX_HEIGHT).max(1)..end {
            let object = trail.object(position);
            let interest = if last_collection.is_some_and(|index| position > index) {
                Interest::Any
            } else if self.terrain.registers(trail.edges[position - 1]) {
                Interest::Registrations
            } else {
                continue;
            };
            let is_container = searcher.collections.is_container(searcher.heap.graph.class(object));
            if is_shared(object) && !is_container && self.examined.insert(object) {
                goals.push(Goal { position, interest });
            }
        }
        if is_first && (is_shared(trail.object(end)) || self.island.is_loader()) {
            goals.push(Goal { position: end, interest: Interest::Any });
        }
        goals
    }
}
