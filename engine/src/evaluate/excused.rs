//! Known leaks. A member is excused only if every strong path to it takes a field that the set ignores.

use super::ignored_fields::IgnoredFields;
use super::ranked_bfs::RankedBfs;
use super::ranked_graph::RankedGraph;
use super::ranks::Rank;
use super::tally::Tally;
use crate::heap::ObjectSet;

/// The members of a set that do not count against its budget, because they are known leaks.
pub struct Excused {
    pub objects: ObjectSet,
    /// The members behind each `<ignore>`. A member that is behind several is counted for one of them.
    pub by_rule: Vec<Tally>,
}

impl Excused {
    pub fn none(graph: &RankedGraph<'_>, rule_count: usize) -> Self {
        Self { objects: ObjectSet::new(graph.object_count()), by_rule: vec![Tally::default(); rule_count] }
    }

    /// Searches the heap without the ignored fields, and then goes on through those of one rule after another.
    pub fn find(
        graph: &RankedGraph<'_>,
        fields: IgnoredFields,
        rule_count: usize,
        members: &ObjectSet,
    ) -> Self {
        let graph = graph.ignoring(fields);
        let (ignored_references, mut seen) = {
            let mut search = RankedBfs::new(&graph, false);
            search.run(Rank::Transient, &mut ());
            (search.take_deferred(Rank::Ignored), search.seen)
        };
        let mut excused = Self::none(&graph, rule_count);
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
