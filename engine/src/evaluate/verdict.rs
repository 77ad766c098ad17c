//! Compares a set with its budget.

use super::evaluator::Evaluator;
use super::needs;
use super::tally::Tally;
use crate::diagnostic::Diagnostic;
use crate::heap::{BlindSpot, ClassId, ObjectSet, Snapshot, jdk};
use crate::language::{Budget, Expression, SetDefinition};
use crate::scope::Scope;

/// Whether a set keeps its budget.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// There is no budget.
    None,
    /// The set is within every limit.
    Pass,
    /// The set is over at least one limit.
    Fail,
    /// The snapshot cannot answer, for this reason.
    Inconclusive(Diagnostic),
}

/// One limit of a budget, and the figure that was compared with it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limit {
    /// The attribute that sets it.
    pub name: &'static str,
    /// The largest figure that passes.
    pub allowed: u64,
    /// The figure for the members that count.
    pub found: u64,
}

/// Works out the figure for each limit of a set. `retained_bytes` is what all the `members` retain.
///
/// Only strongly reachable members count, unless the set asks for others. So no verdict depends on when the
/// collector last ran.
pub fn limits(
    evaluator: &Evaluator<'_>,
    set: &SetDefinition,
    members: &ObjectSet,
    excused: &ObjectSet,
    retained_bytes: u64,
) -> Vec<Limit> {
    let heap = evaluator.heap();
    if set.budget.is_empty() {
        return Vec::new();
    }
    let Budget { max_objects, max_bytes, max_retained_bytes } = set.budget;
    let mut in_scope = members.clone();
    if !set.expression.names_weaker_scope() {
        in_scope = in_scope.and(evaluator.scope(Scope::Strong));
    }
    let counted = in_scope.clone().without(excused);
    let tally = Tally::of(heap, &counted);
    let retained = || {
        if counted == *members {
            return retained_bytes;
        }
        let mut retained = evaluator.retained(&in_scope);
        if counted != in_scope {
            // What a counted member shares with an excused one still counts.
            let mut reached = counted.clone();
            evaluator.graph.mark_held_by(&counted, &mut reached);
            retained = retained.and(&reached);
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

/// A set never passes if the snapshot may lack some of its members. Where such a blind spot does not change the
/// verdict, it is added to the `warnings`.
pub fn judge(
    evaluator: &Evaluator<'_>,
    expression: &Expression,
    limits: &[Limit],
    warnings: &mut Vec<Diagnostic>,
) -> Verdict {
    if let Some(class) = untracked_class(evaluator, expression) {
        let class = evaluator.heap().classes[class].name.clone();
        return Verdict::Inconclusive(Diagnostic::UntrackedClass { class });
    }
    let is_over = limits.iter().any(|limit| limit.found > limit.allowed);
    match missing_garbage(evaluator.snapshot(), expression) {
        Some(reason) if !is_over && (!limits.is_empty() || reason == Diagnostic::GarbageUnseen) => {
            return Verdict::Inconclusive(reason);
        }
        reason => warnings.extend(reason),
    }
    if is_over {
        return Verdict::Fail;
    }
    let unseen = unseen_references(evaluator.snapshot());
    if limits.is_empty() {
        warnings.extend(unseen);
        Verdict::None
    } else {
        unseen.map_or(Verdict::Pass, Verdict::Inconclusive)
    }
}

/// Names the first blind spot that spoils a pass, because an ordinary program can have a leak behind it.
///
/// The others are on every JVM of a release and rarely hide anything, so the report only lists them.
fn unseen_references(snapshot: &Snapshot) -> Option<Diagnostic> {
    let spoils_a_pass = |blind_spot: &&BlindSpot| match blind_spot {
        BlindSpot::CallSites | BlindSpot::CompiledFrames => true,
        BlindSpot::VirtualThreadFrames => jdk::has_running_virtual_thread(snapshot.heap()),
        BlindSpot::JvmHandles
        | BlindSpot::UnusedLocks
        | BlindSpot::CompiledOperands
        | BlindSpot::OptimisedAwayObjects
        | BlindSpot::Continuations => false,
        // These matter only to a set that counts garbage.
        BlindSpot::Garbage | BlindSpot::GarbageOf(_) => false,
    };
    snapshot.blind_spots().iter().find(spoils_a_pass).cloned().map(Diagnostic::ReferencesUnseen)
}

/// Says so if the set counts unreachable objects that the snapshot may not have.
fn missing_garbage(snapshot: &Snapshot, expression: &Expression) -> Option<Diagnostic> {
    let needed = needs::garbage(expression, &snapshot.heap().classes);
    snapshot.blind_spots().iter().find_map(|blind_spot| match blind_spot {
        BlindSpot::Garbage if !needed.is_clear() => Some(Diagnostic::GarbageUnseen),
        BlindSpot::GarbageOf(classes) if classes.iter().any(|&class| needed.contains(class as usize)) => {
            Some(Diagnostic::GarbageLikeFillers)
        }
        _ => None,
    })
}

/// The class of an object whose age matters to the set, and is not known.
fn untracked_class(evaluator: &Evaluator<'_>, expression: &Expression) -> Option<ClassId> {
    let heap = evaluator.heap();
    let unknown = &needs::ages(expression, &heap.classes) & &heap.generations.untracked;
    if unknown.is_clear() {
        return None;
    }
    let universe = evaluator.universe(expression);
    universe.iter().map(|object| heap.graph.class(object)).find(|&class| unknown.contains(class as usize))
}
