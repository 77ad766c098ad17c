//! Known leaks. A member is excused only if every strong path to it takes a field that the set ignores.

use super::evaluator::Evaluator;
use super::ignored_fields::IgnoredFields;
use super::ranked_bfs::RankedBfs;
use super::ranks::Rank;
use super::tally::Tally;
use crate::heap::ObjectSet;
use crate::scope::Scope;

/// The members of a set that do not count against its budget, because they are known leaks.
pub struct Excused {
    pub objects: ObjectSet,
    /// The members behind each `<ignore>`. A member that is behind several is counted for one of them.
    pub by_rule: Vec<Tally>,
}

impl Excused {
    /// Searches the heap without the ignored fields, and then goes on through those of one rule after another.
    pub fn find(
        evaluator: &Evaluator<'_>,
        fields: IgnoredFields,
        rule_count: usize,
        members: &ObjectSet,
    ) -> Self {
        let objects = ObjectSet::new(evaluator.graph.object_count());
        let mut excused = Self { objects, by_rule: vec![Tally::default(); rule_count] };
        if fields.is_empty() || members.clone().and(evaluator.scope(Scope::Strong)).is_empty() {
            return excused;
        }
        let graph = evaluator.graph.ignoring(fields);
        let (ignored_references, mut seen) = {
            let mut search = RankedBfs::new(&graph, false);
            search.run(Rank::Transient, &mut ());
            (search.take_deferred(Rank::Ignored), search.seen)
        };
        for rule in 0..rule_count {
            let unseen_members = members.clone().without(&seen);
            let references = ignored_references
                .iter()
                .filter(|it| graph.ignoring_rule(it.holder, it.edge.link) == Some(rule));
            graph.mark_from(references.map(|reference| reference.edge.to), &mut seen);
            let behind_rule = unseen_members.and(&seen);
            excused.by_rule[rule] = Tally::of(graph.heap, &behind_rule);
            excused.objects = excused.objects.or(&behind_rule);
        }
        excused
    }
}
