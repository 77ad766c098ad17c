//! Decides whether a set passes, fails, or cannot be judged on this snapshot.

use super::evaluator::Evaluator;
use super::limits::{Limit, MAX_RETAINED_BYTES, is_over};
use super::{doubts, needs};
use crate::diagnostic::Diagnostic;
use crate::heap::{BlindSpot, ClassId, Snapshot, jdk};
use crate::language::{Expression, SetDefinition};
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

/// A set never passes if the snapshot may lack some of its members. Where such a blind spot does not change the
/// verdict, it is added to the `warnings`.
pub fn judge(
    evaluator: &Evaluator<'_>,
    set: &SetDefinition,
    limits: &[Limit],
    warnings: &mut Vec<Diagnostic>,
) -> Verdict {
    let expression = &*set.expression;
    let lacks = |blind_spot| evaluator.snapshot().blind_spots().contains(&blind_spot);
    if expression.mentions_generation() && lacks(BlindSpot::Generations) {
        return Verdict::Inconclusive(Diagnostic::GenerationsUnknown);
    }
    if let Some(class) = untracked_class(evaluator, expression) {
        let class = evaluator.heap().classes[class].name.clone();
        return Verdict::Inconclusive(Diagnostic::UntrackedClass { class });
    }
    let is_over = is_over(limits);
    if !limits.is_empty() && lacks(BlindSpot::RestOfDump) && !(is_over && holds_for_whole_heap(set, limits)) {
        return Verdict::Inconclusive(Diagnostic::Partial);
    }
    match missing_garbage(evaluator.snapshot(), expression) {
        Some(reason) if !is_over && (!limits.is_empty() || reason != Diagnostic::GarbageLikeFillers) => {
            return Verdict::Inconclusive(reason);
        }
        reason => warnings.extend(reason),
    }
    let unseen = unseen_references(evaluator.snapshot());
    if is_over {
        return match (doubts::of_verdict(evaluator, set, true), unseen) {
            (None, _) => Verdict::Fail,
            // A known blind spot is the likeliest reason why objects have no path.
            (Some(Diagnostic::PathUnknown { .. }), Some(reason)) | (Some(reason), _) => {
                Verdict::Inconclusive(reason)
            }
        };
    }
    if limits.is_empty() {
        warnings.extend(unseen);
        warnings.extend(doubts::of_figures(evaluator, set));
        Verdict::None
    } else {
        unseen
            .or_else(|| doubts::of_verdict(evaluator, set, false))
            .map_or(Verdict::Pass, Verdict::Inconclusive)
    }
}

/// Whether a budget that is broken in a part of a heap is broken in the whole heap too.
fn holds_for_whole_heap(set: &SetDefinition, limits: &[Limit]) -> bool {
    use Expression::{And, Objects, Or};
    let only_gains =
        |part| matches!(part, &Objects { .. } | And(_) | Or(_) | Expression::Scope(Scope::Strong));
    // What the members retain could have another holder in the rest.
    let is_broken = |limit: &Limit| limit.found > limit.allowed && limit.name != MAX_RETAINED_BYTES;
    set.expression.descendants().into_iter().all(only_gains) && limits.iter().any(is_broken)
}

/// Names the first blind spot that spoils a pass, because an ordinary program can have a leak behind it.
///
/// The others are on every JVM of a release and rarely hide anything, so the report only lists them.
fn unseen_references(snapshot: &Snapshot) -> Option<Diagnostic> {
    let spoils_a_pass = |blind_spot: &&BlindSpot| match blind_spot {
        BlindSpot::CallSites | BlindSpot::CompiledFrames | BlindSpot::ParkedThreadFrames => true,
        BlindSpot::VirtualThreadFrames => jdk::has_running_virtual_thread(snapshot.heap()),
        BlindSpot::JvmHandles
        | BlindSpot::UnusedLocks
        | BlindSpot::CompiledOperands
        | BlindSpot::OptimisedAwayObjects
        | BlindSpot::Continuations => false,
        // These matter only to a set that counts garbage.
        BlindSpot::Garbage | BlindSpot::GarbageOf(_) | BlindSpot::CollectedGarbage => false,
        // These have checks of their own, which look at the set.
        BlindSpot::ClassFields | BlindSpot::Generations | BlindSpot::RestOfDump => false,
    };
    snapshot.blind_spots().iter().find(spoils_a_pass).cloned().map(Diagnostic::ReferencesUnseen)
}

/// Says so if the set counts unreachable objects that the snapshot may not have.
fn missing_garbage(snapshot: &Snapshot, expression: &Expression) -> Option<Diagnostic> {
    let needed = needs::garbage(expression, &snapshot.heap().classes);
    snapshot.blind_spots().iter().find_map(|blind_spot| match blind_spot {
        BlindSpot::Garbage if !needed.is_clear() => Some(Diagnostic::GarbageUnseen),
        BlindSpot::CollectedGarbage if !needed.is_clear() => Some(Diagnostic::GarbageCollected),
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
