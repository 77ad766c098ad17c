//! Checks that a verdict holds whatever a heap dump has left out.
//!
//! A dump does not say whether an object without a path is held, or which classes implement an interface. The figures
//! of a set come from the likeliest answers. Its budget is then checked again with the answers that could overturn
//! the verdict. A snapshot of a live JVM leaves neither question open, and costs nothing here.

use super::evaluator::Evaluator;
use super::excused::Excused;
use super::ignored_fields::IgnoredFields;
use super::implementers;
use super::limits::{self, limits};
use crate::diagnostic::Diagnostic;
use crate::language::SetDefinition;

/// Says why the verdict that a set `is_over` its budget, or is not, could be wrong.
pub fn of_verdict(evaluator: &Evaluator<'_>, set: &SetDefinition, is_over: bool) -> Option<Diagnostic> {
    let heap = evaluator.heap();
    let (expression, interface) = implementers::bound(&heap.classes, &set.expression, !is_over);
    let set = SetDefinition { expression, ..set.clone() };
    let overturns = |evaluator: &Evaluator<'_>| {
        let members = evaluator.members(&set.expression).objects;
        let excused =
            Excused::find(evaluator, IgnoredFields::new(heap, &set.ignored), set.ignored.len(), &members);
        limits::is_over(&limits(evaluator, &set, &members, &excused.objects, None)) != is_over
    };
    if let Some(class) = interface.filter(|_| overturns(evaluator)) {
        return Some(Diagnostic::ImplementersUnknown { class });
    }
    // A set fails if its members with a path break the budget. A pass must hold either way, since a set can ask for
    // objects that are not strongly reachable.
    let assumptions: &[bool] = if is_over { &[false] } else { &[true, false] };
    let has_garbage = heap.untraced.as_ref()?.has_garbage;
    let mut alternatives = assumptions.iter().filter_map(|&are_held| evaluator.assuming(are_held));
    alternatives.any(|other| overturns(&other)).then_some(Diagnostic::PathUnknown { has_garbage })
}

/// Says so if a set without a budget may have more members than were counted.
pub fn of_figures(evaluator: &Evaluator<'_>, set: &SetDefinition) -> Option<Diagnostic> {
    let (_, interface) = implementers::bound(&evaluator.heap().classes, &set.expression, true);
    interface.filter(|_| set.warnings).map(|class| Diagnostic::ImplementersUnknown { class })
}
