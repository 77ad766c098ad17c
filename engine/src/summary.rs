//! A set's figures, and its verdict.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use crate::evaluation::ids;
use crate::heap::{BlindSpot, ClassId, Heap};
use crate::ignoring::{self, IgnoredFields};
use crate::language::{Budget, Expression, SetDefinition};
use crate::{Diagnostic, Evaluator, Scope, needs, warnings};

/// A number of objects and their shallow size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many.
    pub objects: u64,
    /// How big.
    pub bytes: u64,
}

impl Tally {
    /// Counts a set.
    pub fn of(heap: &Heap, set: &FixedBitSet) -> Self {
        Self {
            objects: set.count_ones(..) as u64,
            bytes: ids(set).map(|object| heap.graph.size(object)).sum(),
        }
    }

    pub(crate) fn add(&mut self, objects: u64, bytes: u64) {
        self.objects += objects;
        self.bytes += bytes;
    }
}

/// How a set stands against its budget.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// There is no budget.
    None,
    /// Within every limit.
    Pass,
    /// Over at least one limit.
    Fail,
    /// The capture cannot answer, for this reason.
    Inconclusive(Diagnostic),
}

/// One limit of a budget, and the figure that it was held against.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limit {
    /// The attribute that sets it.
    pub name: &'static str,
    /// The most allowed.
    pub allowed: u64,
    /// What was found.
    pub found: u64,
}

/// All that a report says of a set, but for its paths.
#[derive(Debug)]
pub struct Summary {
    /// The members.
    pub members: FixedBitSet,
    /// The members that are strongly held only through ignored fields.
    pub excused: FixedBitSet,
    /// Those members, by the `<ignore>` that they are put down to.
    pub ignored: Vec<Tally>,
    /// All the members, in whatever scope.
    pub total: Tally,
    /// The size of the members and all that they retain.
    pub retained_bytes: u64,
    /// In the order of [`Scope::ALL`].
    pub scopes: [Tally; 4],
    /// By class name, the largest first.
    pub classes: Vec<(String, Tally)>,
    /// By generation, the oldest first, after those of unknown age.
    pub generations: Vec<(Option<usize>, Tally)>,
    /// The budget.
    pub limits: Vec<Limit>,
    /// The verdict.
    pub verdict: Verdict,
    /// Doubts about the set, each once.
    pub warnings: Vec<Diagnostic>,
}

impl Summary {
    /// Evaluates and judges one set.
    pub fn of(evaluator: &Evaluator<'_>, set: &SetDefinition) -> Self {
        let heap = evaluator.heap();
        let answer = evaluator.members(&set.expression);
        let members = answer.objects;
        let scopes = Scope::ALL.map(|scope| Tally::of(heap, &(&members & evaluator.scope(scope))));
        let total = Tally {
            objects: scopes.iter().map(|part| part.objects).sum(),
            bytes: scopes.iter().map(|part| part.bytes).sum(),
        };
        let retained_bytes = match *set.expression {
            // What a retained set retains is in it already.
            Expression::Retained(_) => total.bytes,
            _ => Tally::of(heap, &evaluator.retained(&members)).bytes,
        };
        let fields = IgnoredFields::new(heap, &set.ignored);
        let unused = fields.warnings(heap, &set.ignored);
        let by_rule = if fields.is_empty() || scopes[Scope::Strong as usize].objects == 0 {
            vec![FixedBitSet::new(); set.ignored.len()]
        } else {
            ignoring::excused(&evaluator.searcher.ignoring(fields), set.ignored.len(), &members)
        };
        let excused = by_rule.iter().fold(FixedBitSet::new(), |all, next| &all | next);
        let limits = limits(evaluator, set, &members, &excused, retained_bytes);
        let mut warnings = Vec::new();
        if set.warnings {
            warnings
                .extend(warnings::unmatched_names(heap, &set.expression).into_iter().chain(answer.dead_ends));
            warnings.extend(unused);
            warnings.sort();
            warnings.dedup();
        }
        let verdict = verdict(evaluator, &set.expression, &limits, &mut warnings);
        Self {
            total,
            retained_bytes,
            scopes,
            classes: by_class(heap, &members),
            generations: by_generation(heap, &members, total),
            limits,
            verdict,
            warnings,
            members,
            excused,
            ignored: by_rule.iter().map(|members| Tally::of(heap, members)).collect(),
        }
    }
}

/// Only strong members count, unless the set asks for others, so that no verdict depends on when the
/// collector last ran.
fn limits(
    evaluator: &Evaluator<'_>,
    set: &SetDefinition,
    members: &FixedBitSet,
    excused: &FixedBitSet,
    retained_bytes: u64,
) -> Vec<Limit> {
    let heap = evaluator.heap();
    if set.budget.is_empty() {
        return Vec::new();
    }
    let Budget { max_objects, max_bytes, max_retained_bytes } = set.budget;
    let in_scope = if set.expression.names_weaker_scope() {
        members.clone()
    } else {
        members & evaluator.scope(Scope::Strong)
    };
    let mut counted = in_scope.clone();
    counted.difference_with(excused);
    let tally = Tally::of(heap, &counted);
    let retained = || {
        if counted == *members {
            return retained_bytes;
        }
        let mut retained = evaluator.retained(&in_scope);
        if counted != in_scope {
            // What a counted member shares with an ignored one still counts.
            let mut reached = counted.clone();
            evaluator.searcher.spread_strongly(ids(&counted), &mut reached);
            retained.intersect_with(&reached);
        }
        Tally::of(heap, &retained).bytes
    };
    let limits = [
        max_objects.map(|allowed| Limit { name: "max-objects", allowed, found: tally.objects }),
        max_bytes.map(|allowed| Limit { name: "max-bytes", allowed, found: tally.bytes }),
        max_retained_bytes.map(|allowed| Limit { name: "max-retained-bytes", allowed, found: retained() }),
    ];
    limits.into_iter().flatten().collect()
}

fn verdict(
    evaluator: &Evaluator<'_>,
    expression: &Expression,
    limits: &[Limit],
    warnings: &mut Vec<Diagnostic>,
) -> Verdict {
    let heap = evaluator.heap();
    if let Some(class) = untracked_class(evaluator, expression) {
        return Verdict::Inconclusive(Diagnostic::UntrackedClass { class: heap.classes[class].name.clone() });
    }
    let garbage = needs::garbage(expression, &heap.classes);
    let blind_spot = evaluator.snapshot().blind_spots().iter().find_map(|blind_spot| match blind_spot {
        BlindSpot::Garbage if !garbage.is_clear() => Some(Diagnostic::GarbageUnseen),
        BlindSpot::GarbageOf(classes) if classes.iter().any(|&class| garbage.contains(class as usize)) => {
            Some(Diagnostic::GarbageLikeFillers)
        }
        _ => None,
    });
    let over = limits.iter().any(|limit| limit.found > limit.allowed);
    match blind_spot {
        Some(reason) if !over && (!limits.is_empty() || reason == Diagnostic::GarbageUnseen) => {
            return Verdict::Inconclusive(reason);
        }
        reason => warnings.extend(reason),
    }
    match (over, limits) {
        (true, _) => Verdict::Fail,
        (false, []) => Verdict::None,
        (false, _) => Verdict::Pass,
    }
}

fn untracked_class(evaluator: &Evaluator<'_>, expression: &Expression) -> Option<ClassId> {
    let heap = evaluator.heap();
    let unknown = &needs::ages(expression, &heap.classes) & &heap.generations.untracked;
    if unknown.is_clear() {
        return None;
    }
    let universe = evaluator.universe(expression);
    ids(&universe).map(|object| heap.graph.class(object)).find(|&class| unknown.contains(class as usize))
}

/// Counts a set by class name, the largest first.
pub fn by_class(heap: &Heap, members: &FixedBitSet) -> Vec<(String, Tally)> {
    let mut by_id = vec![Tally::default(); heap.classes.count()];
    ids(members).for_each(|object| by_id[heap.graph.class(object) as usize].add(1, heap.graph.size(object)));
    let mut by_name = BTreeMap::<&str, Tally>::new();
    for ((_, class), tally) in heap.classes.iter().zip(by_id).filter(|(_, tally)| tally.objects > 0) {
        by_name.entry(&class.name).or_default().add(tally.objects, tally.bytes);
    }
    let mut classes: Vec<_> = by_name.into_iter().map(|(name, tally)| (name.to_owned(), tally)).collect();
    classes.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.bytes));
    classes
}

fn by_generation(heap: &Heap, members: &FixedBitSet, total: Tally) -> Vec<(Option<usize>, Tally)> {
    if heap.generations.names.len() == 1 && heap.generations.untracked.is_clear() {
        return Vec::from_iter((total.objects > 0).then_some((Some(0), total)));
    }
    let mut generations = BTreeMap::<_, Tally>::new();
    for object in ids(members) {
        generations.entry(heap.generation_of(object)).or_default().add(1, heap.graph.size(object));
    }
    generations.into_iter().collect()
}
