//! All that a report says of a set, except its paths.

use std::collections::BTreeMap;

use super::evaluator::{Evaluator, Members};
use super::excused::Excused;
use super::ignored_fields::unused_rules;
use super::limits::{Limit, limits};
use super::tally::{ClassTally, Tally};
use super::unmatched_names::unmatched_names;
use super::verdict::{self, Verdict};
use crate::diagnostic::Diagnostic;
use crate::heap::{Heap, ObjectSet};
use crate::language::{Expression, SetDefinition};
use crate::scope::Scope;

/// The members of a set, its figures and its verdict.
#[derive(Debug)]
pub struct Summary {
    /// The members.
    pub members: ObjectSet,
    /// The members that do not count, because they are known leaks.
    pub excused: ObjectSet,
    /// The excused members behind each `<ignore>` of the set.
    pub ignored: Vec<Tally>,
    /// Those that an `<ignore>` names by an expression, with the index of that rule.
    pub named_by_rules: Vec<(usize, ObjectSet)>,
    /// All the members, in whatever scope.
    pub total: Tally,
    /// The size of the members and all that they retain.
    pub retained_bytes: u64,
    /// The members in each scope, in the order of [`Scope::ALL`].
    pub scopes: [Tally; 4],
    /// The members that are taken for held without a recorded path. They are in none of the `scopes`.
    pub path_unknown: Tally,
    /// The members by class name, the largest first.
    pub classes: Vec<ClassTally>,
    /// The members by generation. Those of unknown age come first, and then the oldest.
    pub generations: Vec<GenerationTally>,
    /// The limits of the budget, each with what was found.
    pub limits: Vec<Limit>,
    /// The verdict.
    pub verdict: Verdict,
    /// Doubts about the set, each once.
    pub warnings: Vec<Diagnostic>,
}

/// The members of a set that are of one generation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GenerationTally {
    /// The index of the generation, or `None` for the members whose class is not tracked.
    pub generation: Option<usize>,
    /// The number and size of the members.
    pub tally: Tally,
}

impl Summary {
    /// Evaluates and judges one set.
    pub fn of(evaluator: &Evaluator<'_>, set: &SetDefinition) -> Self {
        let heap = evaluator.heap();
        let Members { objects: members, diagnostics } = evaluator.members(&set.expression);
        let without_path =
            heap.untraced.as_ref().map(|it| evaluator.live_objects().and(&it.without_path).and(&members));
        let scopes = Scope::ALL.map(|scope| {
            let in_scope = members.clone().and(evaluator.scope(scope));
            Tally::of(heap, &without_path.iter().fold(in_scope, ObjectSet::without))
        });
        let path_unknown = without_path.map(|objects| Tally::of(heap, &objects)).unwrap_or_default();
        let mut total = path_unknown;
        scopes.iter().for_each(|&scope| total += scope);
        let retained_bytes = match *set.expression {
            // What a retained set retains is in it already.
            Expression::Retained(_) => total.bytes,
            _ => Tally::of(heap, &evaluator.retained(&members)).bytes,
        };

        let mut warnings = Vec::new();
        if set.warnings {
            warnings.extend(unmatched_names(heap, &set.expression));
            warnings.extend(diagnostics);
            warnings.extend(unused_rules(heap, &set.ignored));
            warnings.sort();
            warnings.dedup();
        }
        let excused = Excused::find(evaluator, &set.ignored, &members);
        let limits = limits(evaluator, set, &members, &excused.objects, Some(retained_bytes));
        Self {
            total,
            retained_bytes,
            scopes,
            path_unknown,
            classes: Tally::by_class(heap, &members),
            generations: by_generation(heap, &members, total),
            verdict: verdict::judge(evaluator, set, &limits, &mut warnings),
            limits,
            warnings,
            members,
            excused: excused.objects,
            ignored: excused.by_rule,
            named_by_rules: excused.named,
        }
    }
}

fn by_generation(heap: &Heap, members: &ObjectSet, total: Tally) -> Vec<GenerationTally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    if heap.generations.names.len() == 1 && heap.generations.untracked.is_clear() {
        tallies.extend((total.objects > 0).then_some((Some(0), total)));
    } else {
        for object in members.iter() {
            *tallies.entry(heap.generation_of(object)).or_default() += Tally::of_one(heap, object);
        }
    }
    tallies.into_iter().map(|(generation, tally)| GenerationTally { generation, tally }).collect()
}
