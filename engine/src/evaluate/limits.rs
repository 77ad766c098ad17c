//! Compares a set with its budget.

use super::evaluator::Evaluator;
use super::tally::Tally;
use crate::heap::ObjectSet;
use crate::language::{Budget, SetDefinition};
use crate::scope::Scope;

pub const MAX_RETAINED_BYTES: &str = "max-retained-bytes";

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

/// Works out the figure for each limit of a set. `retained_bytes` is what all the `members` retain, if that is known.
///
/// Only strongly reachable members count, unless the set asks for others. So no verdict depends on when the
/// collector last ran.
pub fn limits(
    evaluator: &Evaluator<'_>,
    set: &SetDefinition,
    members: &ObjectSet,
    excused: &ObjectSet,
    retained_bytes: Option<u64>,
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
        if let Some(bytes) = retained_bytes.filter(|_| counted == *members) {
            return bytes;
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
        max_retained_bytes.map(|allowed| Limit { name: MAX_RETAINED_BYTES, allowed, found: retained() }),
    ];
    limits.into_iter().flatten().collect()
}

pub fn is_over(limits: &[Limit]) -> bool {
    limits.iter().any(|limit| limit.found > limit.allowed)
}
