//! The part of a report that says what retains the most memory.

use heapsets_engine::Scope;
use heapsets_engine::evaluate::{Evaluator, Tally};
use heapsets_engine::explain::paths::{FoldedPath, PathFinder};
use heapsets_engine::explain::retainers::retainers;
use heapsets_engine::heap::RootKind;
use heapsets_formats::report::Retainers;

use super::naming::{self, Namer};

/// How many of the whole heap's classes the overview lists.
const MAX_CLASSES: usize = 50;

/// Without a `finder`, the retainers at the top of the tree have no paths.
pub fn of(evaluator: &Evaluator<'_>, finder: Option<&PathFinder<'_>>) -> Retainers {
    let (heap, strong) = (evaluator.heap(), evaluator.scope(Scope::Strong));
    let namer = Namer::new(evaluator);
    let tree = retainers(evaluator).into_iter().map(|retainer| {
        let path = finder.map(|finder| finder.path_to(retainer.largest)).filter(is_worth_showing);
        namer.retainer(&retainer, path.as_ref())
    });
    let classes = Tally::by_class(heap, strong).into_iter().take(MAX_CLASSES);
    Retainers {
        tally: naming::tally(Tally::of(heap, strong)),
        classes: classes.map(|class| naming::part(&class.name, class.tally)).collect(),
        tree: tree.collect(),
    }
}

/// A class or thread that is itself a root needs no explanation.
fn is_worth_showing(path: &FoldedPath) -> bool {
    !path.steps.is_empty() || !matches!(path.root.kind, RootKind::Class | RootKind::Thread)
}
