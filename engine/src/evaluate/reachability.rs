//! The search of the whole heap, which sorts the objects into scopes and finds a path to each.

use super::path_tree::{Reference, ShortestPathTree};
use super::ranked_bfs::{BfsVisitor, RankedBfs};
use super::ranked_graph::RankedGraph;
use super::ranks::Rank;
use crate::heap::{ObjectId, ObjectSet};

/// How the objects of a heap are reachable.
pub struct Reachability {
    /// The objects of each scope, in the order of [`Scope::ALL`](crate::Scope::ALL).
    pub scopes: [ObjectSet; 4],
    pub paths: Option<RootPaths>,
}

/// The shortest paths to all live objects, and what else is needed to explain them.
pub struct RootPaths {
    pub tree: ShortestPathTree,
    /// The objects to which more than one root or strong reference leads.
    pub shared: ObjectSet,
    /// The objects that are strongly or softly reachable. The next collection keeps them, unless memory is short.
    pub surviving: ObjectSet,
}

impl Reachability {
    pub fn new(graph: &RankedGraph<'_>, with_paths: bool) -> Self {
        let mut search = RankedBfs::new(graph, with_paths);
        let mut shared = SharedObjects(with_paths.then(|| ObjectSet::new(graph.object_count())));
        let mut seen_up_to = |rank, visitor: &mut SharedObjects| {
            search.run(rank, visitor);
            search.seen.clone()
        };
        let strong = seen_up_to(Rank::LAST_STRONG, &mut shared);
        let surviving = seen_up_to(Rank::Soft, &mut SharedObjects(None));
        let up_to_weak = seen_up_to(Rank::Weak, &mut SharedObjects(None));
        let live = seen_up_to(Rank::Final, &mut SharedObjects(None));
        let pending_finalization = live.without(&up_to_weak);
        let weak_or_soft = up_to_weak.without(&strong);
        Self {
            scopes: [strong, weak_or_soft, pending_finalization, search.seen.complement()],
            paths: search.tree.zip(shared.0).map(|(tree, shared)| RootPaths { tree, shared, surviving }),
        }
    }
}

/// Collects the objects that are reached more than once, if it has a set for them.
struct SharedObjects(Option<ObjectSet>);

impl BfsVisitor for SharedObjects {
    #[inline(always)]
    fn reached_again(&mut self, reference: Reference) {
        self.reached_again_by_root(reference.edge.to);
    }

    #[inline(always)]
    fn wants_later(&mut self, reference: Reference, rank: Rank) -> bool {
        if rank <= Rank::LAST_STRONG {
            self.reached_again(reference);
        }
        false
    }

    #[inline(always)]
    fn reached_again_by_root(&mut self, object: ObjectId) {
        if let Some(shared) = &mut self.0 {
            shared.insert(object);
        }
    }
}
