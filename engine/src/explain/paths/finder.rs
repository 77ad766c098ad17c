//! Puts together the groups of a set, each with its paths.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use super::alternates;
use super::checksums::NameChecksums;
use super::common::{Common, Survey};
use super::context::PathContext;
use super::folded_path::FoldedPath;
use super::groups::{self, LARGE_SET};
use super::merging::Group;
use super::other_holders::{Holders, find_holders};
use super::varying::VaryingClasses;
use crate::evaluate::ignored_fields::IgnoredFields;
use crate::evaluate::path_tree::{PATH_BYTES_PER_OBJECT, TREE_BYTES_PER_OBJECT};
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::reachability::{Reachability, RootPaths};
use crate::evaluate::{Evaluator, Summary, Tally, queue};
use crate::explain::threads::{RunningThread, ThreadSummary, running_threads};
use crate::heap::{LinkedNodes, ObjectId, ObjectSet, jdk};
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
    /// The first few members.
    pub samples: Vec<Sample>,
    /// The positions of its members among the snapshot's allocations.
    pub allocations: Vec<usize>,
    /// What of `path` is true of all members.
    pub common: Common,
    /// Whether the paths of the members take different ways through a linked structure.
    pub is_folded: bool,
}

/// One member of a group.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    /// The member.
    pub member: ObjectId,
    /// Its key, if it is held as the value in a map.
    pub key: Option<ObjectId>,
}

/// Finds the paths for all sets of one report.
pub struct PathFinder<'a> {
    evaluator: &'a Evaluator<'a>,
    paths: &'a RootPaths,
    checksums: NameChecksums,
    loader_classes: FixedBitSet,
    nodes: LinkedNodes<'a>,
    varying: VaryingClasses,
    running_threads: OnceLock<Vec<RunningThread>>,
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
            nodes: LinkedNodes::new(heap),
            varying: VaryingClasses::new(heap, &evaluator.graph.collections),
            running_threads: OnceLock::new(),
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
        let sum_up = |threads: &[ObjectId]| {
            let running = self.running_threads.get_or_init(|| running_threads(evaluator.heap()));
            ThreadSummary::of(evaluator.snapshot(), running, threads.iter().copied())
        };
        let mut describe = |scope, (group, survey): (Group, Survey)| {
            let Group { signature, tally, mut example, samples, allocations, is_folded, mixed_parts, .. } =
                group;
            // The other holders of an odd thread say nothing about the hundreds that have leaked beside it.
            if survey.member_threads.len() > 1 && !is_folded {
                let threads = sum_up(&survey.member_threads);
                let usual = threads.kinds.first().filter(|kind| (2..threads.count).contains(&kind.count));
                example.member = usual.map_or(example.member, |kind| kind.first);
            }
            let shortest = context.path_to(example.member);
            let holders = if counted.contains(example.member) {
                find_holders(&context, &set.members, shortest, limit.max(OTHER_HOLDERS), &mut visits_left)
            } else {
                Holders { paths: vec![shortest], is_incomplete: false }
            };
            let path = FoldedPath { signature, ..FoldedPath::new(&context, &holders.paths[0]) };
            PathGroup {
                common: survey.into_common(&context, (&holders.paths[0], &path), mixed_parts, sum_up),
                is_folded,
                allocations,
                tally,
                scope,
                member: example.member,
                path,
                other_holders: holders.paths[1..]
                    .iter()
                    .map(|path| FoldedPath::new(&context, path))
                    .collect(),
                holders_cut: holders.is_incomplete,
                loaders: samples.iter().copied().filter(|&member| context.is_loader(member)).collect(),
                samples: samples
                    .iter()
                    .map(|&member| Sample { member, key: context.key_of(member) })
                    .collect(),
            }
        };
        let mut result = PathGroups::default();
        let mut add = |scope, members: &ObjectSet| {
            if members.is_empty() {
                return;
            }
            let sampled = evaluator.snapshot().allocations().unwrap_or_default().iter().map(|it| it.0);
            let groups = groups::groups(&context, members, sampled, limit - result.shown.len());
            result.shown.extend(groups.shown.into_iter().map(|group| describe(scope, group)));
            result.omitted += groups.omitted;
        };
        add(Scope::Strong, &counted);
        add(Scope::Strong, &members_in(Scope::Strong).and(&set.excused));
        for scope in [Scope::WeakOrSoft, Scope::PendingFinalization] {
            add(scope, &members_in(scope).without(&set.excused));
            add(scope, &members_in(scope).and(&set.excused));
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
        let Self { checksums, loader_classes, nodes, varying, .. } = self;
        PathContext { graph, paths, checksums, loader_classes, nodes, varying }
    }
}
