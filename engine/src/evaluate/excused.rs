//! Known leaks. A member is excused if every strong path to it takes a field that the set ignores, or if the expression
//! of a rule has it.

use super::evaluator::Evaluator;
use super::ignored_fields::IgnoredFields;
use super::ranked_bfs::RankedBfs;
use super::ranks::Rank;
use super::tally::Tally;
use crate::heap::ObjectSet;
use crate::language::{Ignore, IgnoreSubject};
use crate::scope::Scope;

/// The members of a set that do not count against its budget, because they are known leaks.
pub struct Excused {
    pub objects: ObjectSet,
    /// The members behind each `<ignore>`. A member that is behind several is counted for one of them.
    pub by_rule: Vec<Tally>,
    /// The members that each rule with an expression excuses, if there are any, with the index of the rule.
    pub named: Vec<(usize, ObjectSet)>,
}

impl Excused {
    pub fn find(evaluator: &Evaluator<'_>, rules: &[Ignore], members: &ObjectSet) -> Self {
        let objects = ObjectSet::new(evaluator.graph.object_count());
        let mut excused = Self { objects, by_rule: vec![Tally::default(); rules.len()], named: Vec::new() };
        if rules.is_empty() || members.is_empty() {
            return excused;
        }
        let fields = IgnoredFields::new(evaluator.heap(), rules);
        if !fields.is_empty() && !members.clone().and(evaluator.scope(Scope::Strong)).is_empty() {
            excused.add_behind_fields(evaluator, fields.clone(), members);
        }
        let mut without_fields = None;
        for (index, rule) in rules.iter().enumerate() {
            let IgnoreSubject::Objects(expression) = &rule.subject else { continue };
            let left = members.clone().without(&excused.objects);
            if left.is_empty() {
                break;
            }
            let evaluator = without_fields.get_or_insert_with(|| evaluator.without(fields.clone()));
            let named = left.and(&evaluator.members(expression).objects);
            if !named.is_empty() {
                excused.by_rule[index] = Tally::of(evaluator.heap(), &named);
                excused.objects = named.clone().or(&excused.objects);
                excused.named.push((index, named));
            }
        }
        excused
    }

    /// Searches the heap without the ignored fields, and then goes on through those of one rule after another.
    fn add_behind_fields(&mut self, evaluator: &Evaluator<'_>, fields: IgnoredFields, members: &ObjectSet) {
        let graph = evaluator.graph.ignoring(fields);
        let (ignored_references, mut seen) = {
            let mut search = RankedBfs::new(&graph, false);
            search.run(Rank::Transient, &mut ());
            (search.take_deferred(Rank::Ignored), search.seen)
        };
        for (rule, tally) in self.by_rule.iter_mut().enumerate() {
            let unseen_members = members.clone().without(&seen);
            let references = ignored_references
                .iter()
                .filter(|it| graph.ignoring_rule(it.holder, it.edge.link) == Some(rule));
            graph.mark_from(references.map(|reference| reference.edge.to), &mut seen);
            let behind_rule = unseen_members.and(&seen);
            *tally = Tally::of(graph.heap, &behind_rule);
            self.objects = behind_rule.or(&self.objects);
        }
    }
}
