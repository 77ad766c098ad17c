//! The other holders of an object: those that would keep it if its shortest path were cut.
//!
//! One search finds all the ways into one path, and each new path is searched around in its turn. No search
//! is made for a path none of whose objects has a second holder.
//!
//! A heap has countless paths to an object, and few of them name something to fix. The last collection on a
//! path is taken for the border: what lies below it has leaked with the member, and what lies above is in use.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Terrain;
use super::detours::{Detour, Detours, Goal};
use super::islands::Island;
use super::shapes::{Shape, Shapes};
use crate::forest::Trail;
use crate::heap::{Edge, LinkKind, ObjectId, RootKind};

/// How far above the member another holder may join its path.
const MAX_HEIGHT: usize = 64;
/// An object above the member with more other holders than this is in use, and they are not to blame.
const FEW_HOLDERS: usize = 2;
/// A way that leaves a collection within so many references has it hold the object, or a listener of the object.
const LISTENER: usize = 2;
/// How many ways are shown that fork below the last collection, and so go with the same entry of it.
const MAX_INNER_WAYS: usize = 2;

/// The search for the holders of one member.
pub struct Holders<'a> {
    /// The first is the shortest path.
    pub trails: Vec<Trail>,
    /// Whether there may be more.
    pub is_cut: bool,
    /// Whether an object that has leaked with the member has too many holders to tell which are to blame.
    has_left_out: bool,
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
            has_left_out: false,
            terrain,
            island: Island::new(terrain, first.object(first.edges.len())),
            shapes: Shapes::new(terrain),
            known: FxHashSet::default(),
            threads: FxHashSet::default(),
            examined: FxHashSet::default(),
        };
        holders.add(first);
        let (mut next, mut inner) = (0, Vec::new());
        while let Some(trail) = holders.trails.get(next).filter(|_| !holders.is_cut).cloned() {
            let goals = holders.goals(&trail, next == 0);
            if !goals.is_empty() {
                let detours = Detours::find(terrain, &holders.island, members, &trail, &goals, allowance);
                inner.extend(holders.sift(&trail, detours.found));
                holders.is_cut = detours.is_cut || holders.trails.len() - 1 > limit;
            }
            next += 1;
        }
        let most = limit.min(holders.trails.len() - 1 + MAX_INNER_WAYS);
        inner.sort_by_key(|trail| trail.edges.len());
        inner.into_iter().for_each(|trail| holders.add(trail));
        holders.is_cut |= holders.has_left_out || holders.trails.len() - 1 > most;
        holders.trails.truncate(most + 1);
        holders
    }

    /// Adds the detours that name something to fix, those that join nearest to the member first. Returns the
    /// ways to the member that fork below the last collection.
    fn sift(&mut self, trail: &Trail, mut detours: Vec<Detour>) -> Vec<Trail> {
        let (end, border) = (self.island.landing(trail), self.border(trail));
        let has_leaked = |position| border.is_some_and(|border| position >= border);
        let terrain = self.terrain;
        let is_registered = |way: &Detour| {
            let own = &way.trail.edges[..way.trail.edges.len() - (trail.edges.len() - way.joint)];
            let mut last = own.iter().rev().take(LISTENER);
            way.is_registration || last.any(|&edge| terrain.leaves_collection(edge))
        };
        let is_doubtful = |way: &Detour| way.joint < end && !(has_leaked(way.joint) && is_registered(way));
        let mut doubtful = FxHashMap::<_, usize>::default();
        for way in detours.iter().filter(|way| is_doubtful(way)) {
            let is_new =
                !self.known.contains(&self.shapes.along(&way.trail, self.island.landing(&way.trail)));
            *doubtful.entry(way.joint).or_default() += usize::from(is_new);
        }
        detours.sort_by_key(|way| Reverse(way.joint));
        let mut inner = Vec::new();
        for way in detours {
            if has_leaked(way.fork) {
                inner.extend((way.joint == end).then_some(way.trail));
            } else if !is_doubtful(&way) || doubtful[&way.joint] <= FEW_HOLDERS {
                self.add(way.trail);
            } else {
                self.has_left_out |= has_leaked(way.joint);
            }
        }
        inner
    }

    /// The position of the object that a trail's last collection holds.
    fn border(&self, trail: &Trail) -> Option<usize> {
        let edges = &trail.edges[..self.island.landing(trail)];
        edges.iter().rposition(|&edge| self.terrain.leaves_collection(edge)).map(|index| index + 1)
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
        if self.island.is_permanent() {
            return Vec::new();
        }
        let end = self.island.landing(trail);
        let is_shared = |object: ObjectId| survey.shared.contains(object as usize);
        // Without a collection on the way, the last static field is where the program's intent ends.
        let last_static = || trail.edges[..end].iter().rposition(|&edge| self.terrain.registers(edge));
        let border = self.border(trail).or_else(|| last_static().map(|index| index + 1));
        let mut goals = Vec::new();
        for position in end.saturating_sub(MAX_HEIGHT).max(1)..end {
            let object = trail.object(position);
            let is_remote = border.is_none_or(|border| position < border);
            if is_remote && !self.terrain.registers(trail.edges[position - 1]) {
                continue;
            }
            let is_container = searcher.collections.is_container(searcher.heap.graph.class(object));
            if is_shared(object) && !is_container && self.examined.insert(object) {
                goals.push(Goal { position, is_remote });
            }
        }
        if is_first && (is_shared(trail.object(end)) || self.island.is_loader()) {
            goals.push(Goal { position: end, is_remote: false });
        }
        goals
    }
}
