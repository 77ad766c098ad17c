//! Who holds a set: each member's shortest path from a root, grouped by shape, and each group's other holders.
//!
//! One breadth-first search gives every live object its holder, and all sets share that forest, but for those
//! that ignore fields.

mod detours;
mod groups;
mod holders;
mod islands;
mod names;
mod route;
mod shapes;
mod terrain;

use fixedbitset::FixedBitSet;

use crate::heap::ObjectId;
use crate::ignoring::IgnoredFields;
use crate::language::Ignore;
use crate::search::{Searcher, Survey};
use crate::summary::{Summary, Tally};
use crate::{Evaluator, Pattern, Scope};
use holders::Holders;
use names::Names;
use terrain::Terrain;

pub use crate::collections::Slot;
pub use route::{Route, Step};

/// The searches for other holders of one report visit at most this many times the heap's objects,
const SEARCHES: usize = 6;
/// or this many, which take a few hundredths of a second.
const FREE_VISITS: usize = 2_000_000;
/// A set with more members is grouped on two cores. One member says little of it, so it gets only the free visits.
const BIG_SET: u64 = 100_000;
/// So many other holders are shown for each group, unless more groups than that are asked for.
const OTHER_HOLDERS: usize = 8;

/// Members that are held the same way.
#[derive(Debug)]
pub struct PathGroup {
    /// How many, and their shallow size.
    pub tally: Tally,
    /// Their scope. A path is strong whenever its member is.
    pub scope: Scope,
    /// The one whose path is shown.
    pub member: ObjectId,
    /// Its path, which takes an ignored field only if all strong ones do.
    pub route: Route,
    /// The other ways in which it is held strongly.
    pub other_holders: Vec<Route>,
    /// Whether the search for those was cut short.
    pub holders_cut: bool,
    /// The first few members, if they are class loaders.
    pub loaders: Vec<ObjectId>,
}

/// The shortest paths to all live objects of a heap.
pub struct PathFinder<'a> {
    evaluator: &'a Evaluator<'a>,
    survey: &'a Survey,
    names: Names,
    loader_classes: FixedBitSet,
    /// The paths for the last set that ignored anything. The next is likely to ignore the same.
    ignoring: Option<(Searcher<'a>, Survey)>,
    allowance: usize,
}

impl<'a> PathFinder<'a> {
    /// Returns `None` for an evaluator without paths.
    pub fn new(evaluator: &'a Evaluator<'a>) -> Option<Self> {
        let (heap, survey) = (evaluator.heap(), evaluator.survey.as_ref()?);
        Some(Self {
            evaluator,
            survey,
            names: Names::new(heap),
            loader_classes: heap.classes.matching(&Pattern::new("java.lang.ClassLoader"), true),
            ignoring: None,
            allowance: (SEARCHES * heap.graph.object_count()).max(FREE_VISITS),
        })
    }

    /// The path to a live object.
    pub fn route(&self, object: ObjectId) -> Route {
        let terrain = self.terrain(&self.evaluator.searcher, self.survey);
        Route::new(&terrain, &self.survey.forest.trail(terrain.searcher, object))
    }

    /// The first `limit` groups of a set, and the number of all groups. Those that count against a budget
    /// come first, then the ignored and the weaker ones, and within each sort the most numerous.
    pub fn groups(&mut self, set: &Summary, ignores: &[Ignore], limit: usize) -> (Vec<PathGroup>, usize) {
        let evaluator = self.evaluator;
        let mut counted = &set.members & evaluator.scope(Scope::Strong);
        let ignores_something = !counted.is_clear() && self.prepare_to_ignore(ignores);
        counted.difference_with(&set.excused);
        let terrain = match &self.ignoring {
            Some((searcher, survey)) if ignores_something => self.terrain(searcher, survey),
            _ => self.terrain(&evaluator.searcher, self.survey),
        };
        let mut groups = Vec::new();
        let mut add = |scope, members: &FixedBitSet| {
            if !members.is_clear() {
                groups.extend(groups::groups(&terrain, members).into_iter().map(|group| (scope, group)));
            }
        };
        add(Scope::Strong, &counted);
        add(Scope::Strong, &set.excused);
        for scope in [Scope::WeakOrSoft, Scope::PendingFinalization] {
            add(scope, &(&set.members & evaluator.scope(scope)));
        }

        // A third is left for the sets to come.
        let share = if set.total.objects > BIG_SET {
            FREE_VISITS.min(self.allowance)
        } else {
            self.allowance / 3 * 2
        };
        let mut left = share;
        let all = groups.len();
        let describe = |(scope, group): (Scope, groups::Group)| {
            let trail = terrain.survey.forest.trail(terrain.searcher, group.nearest);
            let route = Route::new(&terrain, &trail);
            let (mut other_holders, mut holders_cut) = (Vec::new(), false);
            if counted.contains(group.nearest as usize) {
                let holders =
                    Holders::find(&terrain, &set.members, trail, limit.max(OTHER_HOLDERS), &mut left);
                other_holders.extend(holders.trails[1..].iter().map(|trail| Route::new(&terrain, trail)));
                holders_cut = holders.is_cut;
            }
            let groups::Group { tally, nearest: member, loaders, .. } = group;
            PathGroup { tally, scope, member, route, other_holders, holders_cut, loaders }
        };
        let described = groups.into_iter().take(limit).map(describe).collect();
        self.allowance -= share - left;
        (described, all)
    }

    /// Returns whether the heap has any of those fields.
    fn prepare_to_ignore(&mut self, ignores: &[Ignore]) -> bool {
        let fields = IgnoredFields::new(self.evaluator.heap(), ignores);
        if fields.is_empty() {
            return false;
        }
        if self.ignoring.as_ref().is_none_or(|(searcher, _)| searcher.ignored != fields) {
            self.ignoring = None;
            let searcher = self.evaluator.searcher.ignoring(fields);
            self.ignoring = searcher.scopes(true).1.map(|survey| (searcher, survey));
        }
        true
    }

    fn terrain<'t>(&'t self, searcher: &'t Searcher<'t>, survey: &'t Survey) -> Terrain<'t> {
        Terrain { searcher, survey, names: &self.names, loader_classes: &self.loader_classes }
    }
}
