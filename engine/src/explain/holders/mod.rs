//! The tree of holders: the shortest paths to all live objects, merged by their names.
//!
//! It is small enough to store, and it looks the same in the next capture, so two trees show what has grown.
//!
//! ```text
//!                                                    instances   entries   objects
//! class Shop                                                 1                  10
//! └ static ORDERS  HashMap                                   1         2         9    with its table and 2 nodes
//!   ├ key          String                                    2                   2
//!   └ value        Order                                     2                   3
//!     └ note       String                                    1                   1
//! ```
//!
//! 1. `survey` finds the names and the special classes, while the paths are searched.
//! 2. `placement` gives each object its node, by the rules of `folding`.
//! 3. `contents` counts the entries of collections, and notes those whose objects are placed elsewhere.
//! 4. `pruning` adds up the subtrees, and leaves out the smallest.
//!
//! Steps 2 and 3 visit each object and each reference of a collection once.

mod cleanup;
mod contents;
mod executors;
mod focus;
mod folding;
mod names;
mod placement;
mod pruning;
mod survey;
mod tree;

pub use tree::{Arrival, Figures, HolderTree, Node, NodeId, PlacedAllocation, Target, ThreadGroup};

use rustc_hash::FxHashMap;

use super::threads::running_threads;
use crate::evaluate::Evaluator;
use crate::evaluate::ignored_fields::IgnoredFields;
use crate::evaluate::ranked_graph::RankedGraph;
use crate::heap::{ObjectId, ObjectSet, Snapshot};
use crate::language::SetDefinition;
use crate::memory;
use crate::parallel::LARGE_HEAP;
use placement::Placement;
use survey::Survey;

/// What the tree takes for each object of the heap while it is built.
pub const BYTES_PER_OBJECT: usize = size_of::<NodeId>();
/// What it takes for each node while it is built, with room for its vector and its table to double.
pub const BYTES_PER_NODE: usize = 2 * size_of::<Node>() + 64;
/// The most nodes that are of use, even on a heap without any regularity.
pub const MAX_NODES: usize = 1 << 19;

impl HolderTree {
    /// Searches the heap for paths that change as little as possible from one capture to the next, and merges them.
    /// It also returns the evaluator of that search.
    ///
    /// While it is built, the tree has at most `max_nodes`. Past that, an object counts for the node of its holder.
    ///
    /// With a set `within`, the tree has only that set's members and their holders, without its known leaks.
    pub fn search<'a>(
        snapshot: &'a Snapshot,
        max_nodes: usize,
        within: Option<&SetDefinition>,
    ) -> (Self, Evaluator<'a>) {
        let mut graph = RankedGraph::new(snapshot.heap()).with_thread_state_last();
        if let Some(set) = within {
            graph = graph.ignoring(IgnoredFields::new(snapshot.heap(), &set.ignored));
        }
        let (evaluator, survey) = if graph.object_count() > LARGE_HEAP {
            Evaluator::beside(snapshot, graph, true, |_| Survey::of(snapshot))
        } else {
            (Evaluator::on(snapshot, graph, true), Survey::of(snapshot))
        };
        let focus = within.map(|set| focus::objects(&evaluator, set));
        (Self::of(&evaluator, survey, max_nodes, focus.as_ref()), evaluator)
    }

    fn of(
        evaluator: &Evaluator<'_>,
        survey: Survey<'_>,
        max_nodes: usize,
        focus: Option<&ObjectSet>,
    ) -> Self {
        let mut placement = Placement::of(evaluator, survey, max_nodes, focus);
        contents::count(evaluator, &mut placement);
        for resource in evaluator.snapshot().native_resources() {
            if let Some(node) = placement.node_of(resource.owner) {
                let figures = &mut placement.nodes.list[node as usize].figures;
                figures.native_bytes += resource.bytes;
                figures.native_handles += u64::from(resource.handles);
            }
        }
        let threads = thread_groups(evaluator, &mut placement);
        let allocations = placed_allocations(evaluator.snapshot(), &placement);
        let Placement { nodes, names, .. } = placement;
        let whole = Self {
            nodes: nodes.list,
            class_totals: vec![0; evaluator.heap().classes.count()],
            threads,
            allocations,
            thread_patterns: names.into_thread_patterns(),
            min_bytes: if focus.is_some() { pruning::MIN_BYTES_IN_FOCUS } else { pruning::MIN_BYTES },
        };
        pruning::prune(whole)
    }
}

/// It comes before the pruning, while a node's figures are only those of its own objects.
fn placed_allocations(snapshot: &Snapshot, placement: &Placement<'_>) -> Vec<PlacedAllocation> {
    let all = snapshot.allocations().unwrap_or_default().iter().enumerate();
    let mut placed = memory::collect(all.filter_map(|(number, (object, origin))| {
        Some(PlacedAllocation { node: placement.node_of(*object)?, number, objects: origin.weight })
    }));
    placed.sort_unstable_by_key(|it| (it.node, it.number));
    for of_node in placed.chunk_by_mut(|one, other| one.node == other.node) {
        let own = placement.nodes.list[of_node[0].node as usize].figures.objects as f64;
        let share = (own / of_node.iter().map(|it| it.objects).sum::<f64>()).min(1.0);
        of_node.iter_mut().for_each(|it| it.objects *= share);
    }
    placed
}

/// The running threads by node, name and method.
fn thread_groups(evaluator: &Evaluator<'_>, placement: &mut Placement<'_>) -> Vec<ThreadGroup> {
    let mut counts = FxHashMap::default();
    for thread in running_threads(evaluator.heap()) {
        let object: ObjectId = thread.object;
        let Some(node) = placement.node_of(object) else { continue };
        let waits_in = thread.waits_in.map(|link| placement.names.link(link));
        let pattern = placement.names.thread_pattern(object);
        let group = ThreadGroup { node, pattern, waits_in, is_virtual: thread.is_virtual, count: 0 };
        let count = counts.get(&group).copied().unwrap_or(0);
        memory::insert(&mut counts, group, count + 1);
    }
    let mut groups = memory::collect(counts.into_iter().map(|(group, count)| ThreadGroup { count, ..group }));
    groups.sort_unstable();
    groups
}
