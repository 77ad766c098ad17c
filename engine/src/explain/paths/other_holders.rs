//! The other holders of a member: the paths that would keep it if its shortest path were cut.
//!
//! A heap has countless paths to an object, and few of them show something to fix. To choose, the last collection
//! on a path is taken as the *border*. The objects below it have leaked together with the member. The objects above
//! it are probably in use.
//!
//! ```text
//!                                    in use  ╷  leaked
//!   class App ─ bus → Bus ─ listeners[…] ────┼─→ Listener ─ owner → member     the shortest path
//!   class Timers ─ tasks[…] ─────────────────┼─→ the same Listener             shown
//!   class Jobs ─ job → Job ─ bus → the same Bus                                not shown
//! ```
//!
//! The listener was added to two lists, and must be removed from both. That a job uses the bus is no fault. The
//! test `examples::other_holders` has this heap, and docs/reports.md has the full table of rules.
//!
//! One search finds the alternates of one path. Each alternate that is kept is then searched around in its turn.
//! A path needs no search if none of its objects has a second holder.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::alternates::{AlternatePath, AlternateSearch, JoinPoint};
use super::context::PathContext;
use super::destination::Destination;
use super::shapes::ShapeTree;
use crate::evaluate::path_tree::RawPath;
use crate::heap::{ObjectId, ObjectSet, RootKind};
use crate::memory;

/// How many references above the member an alternate may join its path.
const MAX_JOIN_DISTANCE: usize = 64;
/// If more doubtful alternates than this join at one object, it is in use, and none of them is shown.
const MAX_DOUBTFUL: usize = 2;
/// An alternate counts as registered if one of its last references before the join leads out of a collection. Two
/// references cover a listener in a list that refers to the object.
const LISTENER_DISTANCE: usize = 2;
/// How many alternates are shown that branch off below the border. They start in the same entry of the collection,
/// so removing that entry cuts them too.
const MAX_WITHIN_ENTRY: usize = 2;

/// The paths to one member.
pub struct Holders {
    /// The first is the shortest path.
    pub paths: Vec<RawPath>,
    /// Whether there may be more.
    pub is_incomplete: bool,
}

/// Finds at most `limit` other holders of the last object of the `shortest` path. Each object that a search visits
/// is taken off `visits_left`.
pub fn find_holders(
    context: &PathContext<'_>,
    members: &ObjectSet,
    shortest: RawPath,
    limit: usize,
    visits_left: &mut usize,
) -> Holders {
    let mut finder = HolderFinder {
        context,
        destination: Destination::new(context, shortest.last_object()),
        shapes: ShapeTree::new(context),
        paths: Vec::new(),
        within_entry: Vec::new(),
        known_shapes: FxHashSet::default(),
        known_threads: FxHashSet::default(),
        searched_objects: FxHashSet::default(),
        has_left_out: false,
    };
    finder.add(shortest);
    let (mut index, mut is_incomplete) = (0, false);
    while index < finder.paths.len() && !is_incomplete {
        let join_points = finder.join_points(index);
        if !join_points.is_empty() {
            let (destination, path) = (&finder.destination, &finder.paths[index]);
            let search = AlternateSearch { context, destination, members, path, join_points: &join_points };
            let alternates = search.run(visits_left);
            finder.choose(index, alternates.found);
            is_incomplete = alternates.is_incomplete || finder.other_count() > limit;
        }
        index += 1;
    }

    let shown = limit.min(finder.other_count() + MAX_WITHIN_ENTRY);
    let mut within_entry = std::mem::take(&mut finder.within_entry);
    within_entry.sort_by_key(|path| path.edges.len());
    within_entry.into_iter().for_each(|path| finder.add(path));
    is_incomplete |= finder.has_left_out || finder.other_count() > shown;
    finder.paths.truncate(1 + shown);
    Holders { paths: finder.paths, is_incomplete }
}

struct HolderFinder<'a> {
    context: &'a PathContext<'a>,
    destination: Destination<'a>,
    shapes: ShapeTree<'a>,
    /// The shortest path, and the alternates that are kept.
    paths: Vec<RawPath>,
    /// The alternates to the member that branch off below the border. They are added last.
    within_entry: Vec<RawPath>,
    /// The checksums of the structures of the `paths`, up to the destination. Another path with such a structure is
    /// the same holder again.
    known_shapes: FxHashSet<u32>,
    /// The threads whose stack is on one of the `paths`. All frames of a thread count as one holder.
    known_threads: FxHashSet<ObjectId>,
    /// The objects that have been join points already.
    searched_objects: FxHashSet<ObjectId>,
    /// Whether a leaked object had too many holders to tell which of them are at fault.
    has_left_out: bool,
}

impl HolderFinder<'_> {
    fn other_count(&self) -> usize {
        self.paths.len() - 1
    }

    /// The objects of one of the `paths` whose other holders are worth a search.
    fn join_points(&mut self, path_index: usize) -> Vec<JoinPoint> {
        let (context, path) = (self.context, &self.paths[path_index]);
        if self.destination.is_permanent() {
            return Vec::new();
        }
        let arrival = self.destination.arrival_index(path);
        let is_shared = |object| context.paths.shared.contains(object);
        // On a path without a collection, the last static field is the border.
        let last_static = || path.edges[..arrival].iter().rposition(|&edge| context.is_registration(edge));
        let border = self.border(path).or_else(|| last_static().map(|edge| edge + 1));
        let mut points = Vec::new();
        for index in arrival.saturating_sub(MAX_JOIN_DISTANCE).max(1)..arrival {
            let object = path.object(index);
            let is_in_use = border.is_none_or(|border| index < border);
            if is_in_use && !context.is_registration(path.edges[index - 1]) {
                continue;
            }
            let is_container = context.graph.collections.is_container(context.graph.heap.graph.class(object));
            if is_shared(object) && !is_container && self.searched_objects.insert(object) {
                points.push(JoinPoint { index, is_in_use });
            }
        }
        // The search around the first path finds every alternate that joins at the destination.
        if path_index == 0 && (is_shared(path.object(arrival)) || self.destination.has_classes()) {
            points.push(JoinPoint { index: arrival, is_in_use: false });
        }
        points
    }

    /// Keeps those alternates of one of the `paths` that show something to fix.
    ///
    /// An alternate is certain if it joins at the member, or if it is registered and joins below the border. Any
    /// other is doubtful, and is kept only if few doubtful ones join at the same object.
    fn choose(&mut self, path_index: usize, alternates: Vec<AlternatePath>) {
        let (context, path) = (self.context, &self.paths[path_index]);
        let (length, arrival, border) =
            (path.edges.len(), self.destination.arrival_index(path), self.border(path));
        let has_leaked = |index| border.is_some_and(|border| index >= border);
        let is_registered = |alternate: &AlternatePath| {
            let edges = &alternate.path.edges;
            let before_join = &edges[..edges.len() - (length - alternate.join_index)];
            let mut last = before_join.iter().rev().take(LISTENER_DISTANCE);
            alternate.is_registration || last.any(|&edge| context.leads_to_contents(edge))
        };
        let is_doubtful = |alternate: &AlternatePath| {
            alternate.join_index < arrival && !(has_leaked(alternate.join_index) && is_registered(alternate))
        };
        let mut doubtful_counts = FxHashMap::<_, usize>::default();
        for alternate in alternates.iter().filter(|alternate| is_doubtful(alternate)) {
            let shape = self.shape(&alternate.path);
            *doubtful_counts.entry(alternate.join_index).or_default() +=
                usize::from(!self.known_shapes.contains(&shape));
        }

        // Those that join nearest to the member come first, and otherwise they keep their order.
        let mut alternates = memory::collect(alternates.into_iter().enumerate());
        alternates.sort_unstable_by_key(|(position, alternate)| (Reverse(alternate.join_index), *position));
        for (_, alternate) in alternates {
            if has_leaked(alternate.branch_index) {
                self.within_entry.extend((alternate.join_index == arrival).then_some(alternate.path));
            } else if !is_doubtful(&alternate) || doubtful_counts[&alternate.join_index] <= MAX_DOUBTFUL {
                self.add(alternate.path);
            } else {
                self.has_left_out |= has_leaked(alternate.join_index);
            }
        }
    }

    /// The index of the object that the last collection on a path holds.
    fn border(&self, path: &RawPath) -> Option<usize> {
        let edges = &path.edges[..self.destination.arrival_index(path)];
        edges.iter().rposition(|&edge| self.context.leads_to_contents(edge)).map(|edge| edge + 1)
    }

    fn shape(&mut self, path: &RawPath) -> u32 {
        let shape = self.shapes.of_path(path, self.destination.arrival_index(path));
        self.shapes.structure(shape).place.checksum
    }

    /// Keeps a path, unless it shows a holder that is known already.
    fn add(&mut self, path: RawPath) {
        let (heap, shape) = (self.context.graph.heap, self.shape(&path));
        let thread = match path.root.kind {
            RootKind::Frame { thread, .. } => Some(thread),
            _ => path.references().find(|it| heap.link(it.edge).kind.is_in_frame()).map(|it| it.holder),
        };
        if self.known_shapes.insert(shape) && thread.is_none_or(|thread| self.known_threads.insert(thread)) {
            memory::push(&mut self.paths, path);
        }
    }
}
