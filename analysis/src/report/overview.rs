//! The part of a report that says what retains the most memory.

use heapsets_engine::evaluate::{Evaluator, Tally};
use heapsets_engine::explain::dominators::{self, Dominators};
use heapsets_engine::explain::paths::{FoldedPath, PathFinder};
use heapsets_engine::explain::retainers::{MAX_DEPTH, retainers};
use heapsets_engine::heap::{RootKind, Snapshot};
use heapsets_engine::memory::catch_out_of_memory;
use heapsets_engine::{LARGE_HEAP, Scope};
use heapsets_formats::report::{Retainer, Retainers};

use super::naming::{self, Namer};
use crate::memory;
use crate::query::Query;

/// How many of the whole heap's classes the overview lists.
const MAX_CLASSES: usize = 50;

/// Searches the heap for a query. If that asks for the overview, and there is memory for both at once, the
/// dominators are found meanwhile.
pub fn search<'a>(snapshot: &'a Snapshot, query: &Query<'_>) -> (Evaluator<'a>, Option<Dominators>) {
    let (graph, with_paths) = (&snapshot.heap().graph, query.paths > 0);
    let in_addition = graph.object_count() as u64 * dominators::PARALLEL_BYTES_PER_OBJECT as u64;
    if query.retainers
        && graph.object_count() > LARGE_HEAP
        && query.memory_limit.check(memory::with_retainers(graph) + in_addition).is_ok()
        && let Ok((evaluator, dominators)) =
            catch_out_of_memory(|| Dominators::with_evaluator(snapshot, with_paths))
    {
        return (evaluator, Some(dominators));
    }
    (Evaluator::new(snapshot, with_paths), None)
}

/// Takes the `dominators` if [`search`] has found them. Without a `finder`, the retainers at the top of the tree have
/// no paths.
pub fn of(
    evaluator: &Evaluator<'_>,
    dominators: Option<Dominators>,
    finder: Option<&PathFinder<'_>>,
) -> Retainers {
    let (heap, strong) = (evaluator.heap(), evaluator.scope(Scope::Strong));
    let namer = Namer::new(evaluator);
    let largest = retainers(evaluator, &dominators.unwrap_or_else(|| Dominators::new(evaluator)));
    let tree = largest.into_iter().map(|retainer| {
        let path = finder.map(|finder| finder.path_to(retainer.largest)).filter(is_worth_showing);
        let mut named = namer.retainer(&retainer, path.as_ref());
        cut_chains(&mut named, &mut Vec::new());
        named
    });
    let classes = Tally::by_class(heap, strong);
    let mut total = Tally::default();
    classes.iter().for_each(|class| total += class.tally);
    Retainers {
        tally: naming::tally(total),
        classes: classes
            .iter()
            .take(MAX_CLASSES)
            .map(|class| naming::part(&class.name, class.tally))
            .collect(),
        tree: tree.collect(),
    }
}

/// A class or thread that is itself a root needs no explanation.
fn is_worth_showing(path: &FoldedPath) -> bool {
    !path.steps.is_empty() || !matches!(path.root.kind, RootKind::Class | RootKind::Thread)
}

/// A chain whose nodes are of several classes would fill all levels of the tree. This ends it after its first round.
/// `above` has the fields that lead to the retainer, one for each level.
fn cut_chains(retainer: &mut Retainer, above: &mut Vec<Option<String>>) {
    let is_repeated = retainer.field.is_some() && above.contains(&retainer.field);
    above.push(retainer.field.clone());
    if is_repeated && only_repeats(retainer, above, above.len()) {
        retainer.children.clear();
    }
    retainer.children.iter_mut().for_each(|child| cut_chains(child, above));
    above.pop();
}

/// Whether the largest parts of a retainer are held by these fields, down to the last level.
fn only_repeats(retainer: &Retainer, fields: &[Option<String>], level: usize) -> bool {
    let largest = retainer.children.first().filter(|child| fields.contains(&child.field));
    level == usize::from(MAX_DEPTH) || largest.is_some_and(|child| only_repeats(child, fields, level + 1))
}
