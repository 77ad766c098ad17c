//! The objects that the tree of holders has if it is limited to one set.

use crate::Scope;
use crate::evaluate::Evaluator;
use crate::evaluate::excused::Excused;
use crate::heap::ObjectSet;
use crate::language::SetDefinition;

/// The strongly reachable members, and the parts of collections that refer to one. A list that gets the same member
/// again and again may be on no shortest path. Known leaks are left out of both.
pub fn objects(evaluator: &Evaluator<'_>, set: &SetDefinition) -> ObjectSet {
    let (heap, strong) = (evaluator.heap(), evaluator.scope(Scope::Strong));
    let counted = strong.clone().without(&Excused::find(evaluator, &set.ignored, strong).objects);
    let members = evaluator.members(&set.expression).objects.and(&counted);
    let containers = heap.classes.select(|class, _| evaluator.graph.collections.is_container(class));
    let others = heap.instances_of(&containers).and(&counted).without(&members);
    let has_member =
        |&container: &_| heap.graph.edges(container).iter().any(|edge| members.contains(edge.to));
    ObjectSet::of(heap.graph.object_count(), others.iter().filter(has_member)).or(&members)
}
