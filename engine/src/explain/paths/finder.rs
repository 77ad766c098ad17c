//! Puts together the groups of a set, each with its paths.

use fixedbitset::FixedBitSet;

use super::alternates;
use super::checksums::NameChecksums;
use super::context::PathContext;
use super::folded_path::FoldedPath;
use super::groups::{self, Group, LARGE_SET};
use super::other_holders::{Holders, find_holders};
use crate::evaluate::ignored_fields::IgnoredFields;
use crate::evaluate::path_tree::{PATH_BYTES_PER_OBJECT, TREE_BYTES_PER_OBJECT};
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::reachability::{Reachability, RootPaths};
use crate::evaluate::{Evaluator, Summary, Tally, queue};
use crate::heap::{ObjectId, ObjectSet, jdk};
use crate::language::Ignore;
use crate::scope::Scope;

/// What paths take for each object, on top of the evaluation: the tree, and the larger of two later phases.
///
/// The search for other holders needs most when its path is a long list. The objects of that path never get into
/// its queue, which the evaluation has counted already. If several paths to one member run along the same long list,
/// each further one takes [`PATH_BYTES_PER_OBJECT`] more than this.
pub const BYTES_PER_OBJECT: usize = {
    let other_holders = alternates::BYTES_PER_OBJECT + PATH_BYTES_PER_OBJECT - queue::BYTES_PER_OBJECT;
    TREE_BYTES_PER_OBJECT
        + if other_holders > groups::BYTES_PER_OBJECT { other_holders } else { groups::BYTES_PER_OBJECT }
};
/// What paths take in addition if a set ignores fields. Such a set needs a tree of its own.
pub const IGNORING_BYTES_PER_OBJECT: usize = TREE_BYTES_PER_OBJECT;

/// The searches for other holders in one report visit at most this many times the objects of the heap.
const VISITS_PER_OBJECT: usize = 6;
/// They may always visit this many objects, which takes a few hundredths of a second.
const MIN_VISITS: usize = 2_000_000;
/// How many other holders are shown for each group, unless more groups than this are asked for.
const OTHER_HOLDERS: usize = 8;

/// The groups of one set.
#[derive(Debug, Default)]
pub struct PathGroups {
    /// The groups that count against a budget come first, then the ignored ones, and then those of weaker scopes.
    /// Within each kind, the most numerous come first.
    pub shown: Vec<PathGroup>,
    /// The number of groups that are left out.
    pub omitted: usize,
}

/// Members that are held in the same way.
#[derive(Debug)]
pub struct PathGroup {
    /// The number of the members, and their shallow size.
    pub tally: Tally,
    /// Their scope. A path is strong whenever its member is.
    pub scope: Scope,
    /// The member whose paths are shown.
    pub member: ObjectId,
    /// Its shortest path. That goes through an ignored field only if all strong paths do.
    pub path: FoldedPath,
    /// Other strong paths to it.
    pub other_holders: Vec<FoldedPath>,
    /// Whether the search for those was cut short.
    pub holders_cut: bool,
    /// The first few members, if they are class loaders.
    pub loaders: Vec<ObjectId>,
}

/// Finds the paths for all sets of one report.
pub struct PathFinder<'a> {
    evaluator: &'a Evaluator<'a>,
    paths: &'a RootPaths,
    checksums: NameChecksums,
    loader_classes: FixedBitSet,
    /// The paths for the last set that ignored any field. The next set is likely to ignore the same.
    ignoring: Option<IgnoringPaths<'a>>,
    /// How many more objects the searches for other holders may visit.
    visits_left: usize,
}

/// The paths that avoid the ignored fields of a set wherever they can.
struct IgnoringPaths<'a> {
    graph: RankedGraph<'a>,
    paths: RootPaths,
}

impl<'a> PathFinder<'a> {
    /// Returns `None` for an evaluator without paths.
    pub fn new(evaluator: &'a Evaluator<'a>) -> Option<Self> {
        let heap = evaluator.heap();
        Some(Self {
            evaluator,
            paths: evaluator.root_paths()?,
            checksums: NameChecksums::new(heap),
            loader_classes: jdk::loader_classes(&heap.classes),
            ignoring: None,
            visits_left: (VISITS_PER_OBJECT * heap.graph.object_count()).max(MIN_VISITS),
        })
    }

    /// The shortest path to a live object.
    pub fn path_to(&self, object: ObjectId) -> FoldedPath {
        let context = self.context(&self.evaluator.graph, self.paths);
        FoldedPath::new(&context, &context.path_to(object))
    }

    /// The first `limit` groups of a set.
    pub fn groups(&mut self, set: &Summary, ignores: &[Ignore], limit: usize) -> PathGroups {
        let evaluator = self.evaluator;
        let members_in = |scope| set.members.clone().and(evaluator.scope(scope));
        let strong = members_in(Scope::Strong);
        let ignores_a_field = !strong.is_empty() && self.prepare_to_ignore(ignores);
        let counted = strong.without(&set.excused);
        let context = match &self.ignoring {
            Some(ignoring) if ignores_a_field => self.context(&ignoring.graph, &ignoring.paths),
            _ => self.context(&evaluator.graph, self.paths),
        };

        // One member says little about a large set, so that gets few visits. Any other set leaves a third of the
        // visits for the sets after it.
        let granted_visits = if set.total.objects > LARGE_SET {
            MIN_VISITS.min(self.visits_left)
        } else {
            self.visits_left / 3 * 2
        };
        let mut visits_left = granted_visits;
        let mut describe = |scope, Group { tally, example, loaders, .. }: Group| {
            let shortest = context.path_to(example.member);
            let holders = if counted.contains(example.member) {
                find_holders(&context, &set.members, shortest, limit.max(OTHER_HOLDERS), &mut visits_left)
            } else {
                Holders { paths: vec![shortest], is_incomplete: false }
            };
            PathGroup {
                tally,
                scope,
                member: example.member,
                path: FoldedPath::new(&context, &holders.paths[0]),
                other_holders: holders.paths[1..]
                    .iter()
                    .map(|path| FoldedPath::new(&context, path))
                    .collect(),
                holders_cut: holders.is_incomplete,
                loaders,
            }
        };
        let mut result = PathGroups::default();
        let mut add = |scope, members: &ObjectSet| {
            if members.is_empty() {
                return;
            }
            for group in groups::groups(&context, members) {
                if result.shown.len() < limit {
                    result.shown.push(describe(scope, group));
                } else {
                    result.omitted += 1;
                }
            }
        };
        add(Scope::Strong, &counted);
        add(Scope::Strong, &set.excused);
        for scope in [Scope::WeakOrSoft, Scope::PendingFinalization] {
            add(scope, &members_in(scope));
        }
        self.visits_left -= granted_visits - visits_left;
        result
    }

    /// Searches the heap again with these fields ignored. Returns false if the heap has none of them.
    fn prepare_to_ignore(&mut self, ignores: &[Ignore]) -> bool {
        let fields = IgnoredFields::new(self.evaluator.heap(), ignores);
        if fields.is_empty() {
            return false;
        }
        if self.ignoring.as_ref().is_none_or(|ignoring| ignoring.graph.ignored != fields) {
            // The old tree is freed before the new one is made.
            self.ignoring = None;
            let graph = self.evaluator.graph.ignoring(fields);
            self.ignoring = Reachability::new(&graph, true).paths.map(|paths| IgnoringPaths { graph, paths });
        }
        true
    }

    fn context<'c>(&'c self, graph: &'c RankedGraph<'c>, paths: &'c RootPaths) -> PathContext<'c> {
        PathContext { graph, paths, checksums: &self.checksums, loader_classes: &self.loader_classes }
    }
}
