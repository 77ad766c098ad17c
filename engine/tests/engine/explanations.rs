//! Writes the paths of a sketched heap as short lines of text, for tests to compare.

use heapsets_engine::evaluate::{Evaluator, Summary};
use heapsets_engine::explain::dominators::Dominators;
use heapsets_engine::explain::paths::{FoldedPath, PathFinder, PathGroup};
use heapsets_engine::explain::retainers::{Retainer, retainers};
use heapsets_engine::heap::{Heap, Snapshot};
use heapsets_engine::language::parse;
pub use heapsets_sketch::sketch;

pub fn groups(heap: &Snapshot, xml: &str) -> Vec<PathGroup> {
    let (evaluator, set) = (Evaluator::new(heap, true), parse(xml, "set").unwrap().remove(0));
    PathFinder::new(&evaluator).unwrap().groups(&Summary::of(&evaluator, &set), &set.ignored, 8).shown
}

/// Each step's field or kind, with its part of a collection in brackets and a `!` if it is stale.
pub fn steps(heap: &Snapshot, path: &FoldedPath) -> String {
    let steps = path.steps.iter().map(|step| {
        let link = step.link.map(|link| &heap.heap().links[link as usize]);
        let name = link.map_or("", |link| link.name.as_deref().unwrap_or(link.kind.name()));
        let part = step.contents.map(|contents| format!("[{}]", contents.part.name())).unwrap_or_default();
        format!("{name}{part}{}", if step.is_stale { "!" } else { "" })
    });
    steps.collect::<Vec<_>>().join(" ")
}

/// For each group of the instances of `Leak`, its size and all its holders.
pub fn explain(text: &str) -> Vec<String> {
    explain_set(&sketch(text), "<objects class='Leak'/>")
}

pub fn explain_set(heap: &Snapshot, xml: &str) -> Vec<String> {
    let describe = |group: &PathGroup| {
        let paths: Vec<_> =
            [&group.path].into_iter().chain(&group.other_holders).map(|path| steps(heap, path)).collect();
        format!(
            "{} {}{}",
            group.tally.objects,
            paths.join(" | "),
            if group.holders_cut { " | cut" } else { "" }
        )
    };
    groups(heap, xml).iter().map(describe).collect()
}

/// The largest retainer and the nodes below it. Each line has a number of objects, their class, and the number of
/// objects that they retain.
pub fn overview(text: &str) -> String {
    fn lines(heap: &Heap, node: &Retainer, depth: usize) -> String {
        let class = &heap.class_of(node.largest).name;
        let own = format!("{}{} {class} {}\n", " ".repeat(depth), node.objects, node.retained_bytes / 16);
        node.children.iter().fold(own, |all, child| all + &lines(heap, child, depth + 1))
    }
    let snapshot = sketch(text);
    let (evaluator, dominators) = Dominators::with_evaluator(&snapshot, false);
    lines(snapshot.heap(), &retainers(&evaluator, &dominators)[0], 0)
}
