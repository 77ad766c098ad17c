//! The ways around a path.
//!
//! The path's objects are made walls, and the heap is searched again, first from the roots and then from each
//! of those objects in turn. A reference that hits a wall further down ends a way around the part in between.
//! All stages together visit each object once.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::Terrain;
use super::islands::Island;
use super::shapes::{Places, Shapes};
use crate::forest::{Forest, Growth, NOBODY, Trail, Watcher};
use crate::heap::{Edge, ObjectId};
use crate::search::Rank;

/// How many ways of different shapes are looked at.
const MAX_WAYS: usize = 256;
/// The ways of one search, which can each run along a long list, have at most this many references in all,
/// or one for every few objects of the heap.
const FREE_EDGES: usize = 1 << 17;
const OBJECTS_PER_EDGE: usize = 8;
/// Setting a search up takes about as long as visiting one object in so many.
const SETUP_PART: usize = 64;

/// An object of the path whose holders are wanted.
pub struct Goal {
    pub position: usize,
    /// Whether only ways from other roots are, and of those only registrations.
    pub is_remote: bool,
}

/// One way around a part of the path.
pub struct Detour {
    /// The position at which it leaves the path, which is zero also if it starts at another root.
    pub fork: usize,
    /// The position at which it joins the path.
    pub joint: usize,
    /// Whether it joins from a collection or a static field.
    pub is_registration: bool,
    /// From its root to the member.
    pub trail: Trail,
}

/// What one search found.
pub struct Detours {
    /// One of each shape.
    pub found: Vec<Detour>,
    pub is_cut: bool,
}

impl Detours {
    pub fn find(
        terrain: &Terrain<'_>,
        island: &Island<'_>,
        members: &FixedBitSet,
        trail: &Trail,
        goals: &[Goal],
        allowance: &mut usize,
    ) -> Self {
        let (searcher, end) = (terrain.searcher, island.landing(trail));
        let objects = searcher.heap.graph.object_count();
        *allowance = allowance.saturating_sub(objects / SETUP_PART + trail.edges.len());
        if *allowance == 0 {
            return Self { found: Vec::new(), is_cut: true };
        }
        let goal = |object: ObjectId| {
            let is_island = island.contains(object);
            goals.iter().find(|goal| {
                if is_island { goal.position == end } else { trail.object(goal.position) == object }
            })
        };
        let mut growth = Growth::new(searcher, Some(Forest::new(objects)));
        growth.seen.extend((end.min(1)..=trail.edges.len()).map(|position| trail.object(position) as usize));
        let ends = goals.iter().map(|goal| trail.object(goal.position) as usize).collect();
        let mut scout = Scout {
            island,
            members,
            ends,
            opened: trail.object(0),
            allowance,
            joins: Vec::new(),
            landings: Vec::new(),
        };

        let (mut shapes, mut places) = (Shapes::new(terrain), Places::new(objects));
        let (mut seen, mut ways) = (FxHashSet::default(), Vec::new());
        let mut room = FREE_EDGES.max(objects / OBJECTS_PER_EDGE);
        let stages = goals.iter().filter(|goal| !goal.is_remote).map(|goal| goal.position).max();
        for stage in 0..stages.unwrap_or(0).max(1) {
            if stage > 0 {
                scout.opened = trail.object(stage);
                growth.open(trail.object(stage - 1), trail.edges[stage - 1]);
            }
            growth.run(Rank::Passing, &mut scout);
            let Some(forest) = &growth.forest else { break };
            let landings = scout.landings.drain(..).filter_map(|object| {
                let holder = forest.holder(object).ok()?;
                Some((holder, Edge { to: object, link: forest.link(searcher, holder, object) }))
            });
            for (holder, edge) in landings.chain(scout.joins.drain(..)) {
                let is_registration = terrain.registers(edge);
                let is_wanted = |goal: &&Goal| match stage {
                    0 => is_registration || !goal.is_remote,
                    _ => goal.position > stage && !goal.is_remote,
                };
                let Some(&Goal { position, .. }) = goal(edge.to).filter(is_wanted) else { continue };
                let before = places.of(&mut shapes, forest, holder).shape();
                let has_room = seen.len() < MAX_WAYS && room > 0;
                if has_room && seen.insert((shapes.follow(before, (holder, edge)), position)) {
                    let mut way = forest.trail(searcher, holder);
                    way.edges.push(edge);
                    room = room.saturating_sub(way.edges.len() + trail.edges.len() - position);
                    ways.push(Detour { fork: stage, joint: position, is_registration, trail: way });
                }
            }
        }
        // A local that holds an object above the member says only that this object is in use.
        let roots = searcher
            .seeds
            .iter()
            .filter(|(_, root)| island.contains(root.object) && goal(root.object).is_some());
        ways.extend(roots.map(|&(_, root)| Detour {
            fork: 0,
            joint: end,
            is_registration: false,
            trail: Trail { root, edges: Vec::new() },
        }));

        let finish = |mut way: Detour| {
            let last = way.trail.object(way.trail.edges.len());
            let rest =
                if way.joint == end { island.way_in(last)? } else { trail.edges[way.joint..].to_vec() };
            way.trail.edges.extend(rest);
            Some(way)
        };
        let is_cut = *scout.allowance == 0 || seen.len() == MAX_WAYS || room == 0;
        Self { found: ways.into_iter().filter_map(finish).collect(), is_cut }
    }
}

/// Notes where a search runs into a path or its island.
struct Scout<'a> {
    island: &'a Island<'a>,
    members: &'a FixedBitSet,
    /// The walls whose holders are wanted.
    ends: FixedBitSet,
    /// The object of the path that the search goes on from.
    opened: ObjectId,
    allowance: &'a mut usize,
    joins: Vec<(ObjectId, Edge)>,
    /// The objects of the island that are not on the path, as they are first reached.
    landings: Vec<ObjectId>,
}

impl Watcher for Scout<'_> {
    #[inline]
    fn again(&mut self, holder: ObjectId, edge: Edge) {
        if holder != NOBODY && (self.ends.contains(edge.to as usize) || self.island.contains(edge.to)) {
            self.joins.push((holder, edge));
        }
    }

    /// Another member is not entered: it has leaked too, and has its own path.
    #[inline]
    fn enters(&mut self, object: ObjectId) -> bool {
        if *self.allowance == 0 {
            return false;
        }
        *self.allowance -= 1;
        if self.island.contains(object) {
            self.landings.push(object);
            return false;
        }
        object == self.opened || !self.members.contains(object as usize)
    }
}
