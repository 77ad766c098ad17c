//! Checks that a verdict holds whatever a heap dump has left out.
//!
//! A dump does not say whether an object without a path is held, or which classes implement an interface. The figures
//! of a set come from the likeliest answers. Its budget is then checked again with the answers that could overturn
//! the verdict. A snapshot of a live JVM leaves neither question open, so its sets are evaluated only once.

use super::assumption::Assumption::{AllHeld, NoneHeld, Sharing};
use super::evaluator::Evaluator;
use super::excused::Excused;
use super::implementers;
use super::limits::{self, limits};
use crate::diagnostic::Diagnostic;
use crate::language::SetDefinition;

/// Says why the verdict that a set `is_over` its budget, or is not, could be wrong.
pub fn of_verdict(evaluator: &Evaluator<'_>, set: &SetDefinition, is_over: bool) -> Option<Diagnostic> {
    let heap = evaluator.heap();
    let (expression, interface) = implementers::bound(heap, &set.expression, !is_over);
    let set = SetDefinition { expression, ..set.clone() };
    let overturns = |of_members: &Evaluator<'_>, of_limits: &Evaluator<'_>| {
        let members = of_members.members(&set.expression).objects;
        let excused = Excused::find(of_members, &set.ignored, &members);
        limits::is_over(&limits(of_limits, &set, &members, &excused.objects, None)) != is_over
    };
    if let Some(class) = interface.filter(|_| overturns(evaluator, evaluator)) {
        return Some(Diagnostic::ImplementersUnknown { class });
    }
    let has_garbage = heap.untraced.as_ref()?.has_garbage;
    let overturns_assuming = |assumption| {
        let other = evaluator.assuming(assumption);
        overturns(&other, &other)
    };
    let is_doubtful = if is_over {
        // Only the limit is checked with shared holders, and not `<retained-objects>`. Otherwise the caches of a leaked
        // loader's own classes would count as its holders, and `leaked-loaders` could hardly ever fail.
        let may_share = set.budget.max_retained_bytes.is_some();
        overturns_assuming(NoneHeld) || may_share && overturns(evaluator, &evaluator.assuming(Sharing))
    } else {
        // Fewer roots can give more members, since a set can ask for objects that are not strongly reachable.
        overturns_assuming(AllHeld) || overturns_assuming(NoneHeld)
    };
    is_doubtful.then_some(Diagnostic::PathUnknown { has_garbage })
}

/// Says so if a set without a budget may have more members than were counted.
pub fn of_figures(evaluator: &Evaluator<'_>, set: &SetDefinition) -> Option<Diagnostic> {
    let (_, interface) = implementers::bound(evaluator.heap(), &set.expression, true);
    interface.filter(|_| set.warnings).map(|class| Diagnostic::ImplementersUnknown { class })
}
