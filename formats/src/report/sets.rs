//! Puts the engine's answers, which are ids, into names.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use heapsets_engine::heap::{Heap, LinkKind, ObjectId, RootKind};
use heapsets_engine::language::SetDefinition;
use heapsets_engine::paths::{self, PathFinder, PathGroup};
use heapsets_engine::summary::{self, Summary};
use heapsets_engine::{Evaluator, Pattern, Scope};

use super::{Limit, Part, Path, Report, Root, SetReport, Step, Tally, Verdict};

/// How much a report explains.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Detail {
    /// The most groups of paths for each set.
    pub paths: usize,
    /// Whether to work out what retains the most memory.
    pub retainers: bool,
}

/// What only the JVM knows of an object. Each method is asked at most once a report, and only for objects
/// that the report prints. An answer may leave any of them out.
pub trait Lookup {
    /// The names of threads.
    fn thread_names(&mut self, threads: &[ObjectId]) -> HashMap<ObjectId, String>;

    /// What tells class loaders apart.
    fn loaders(&mut self, loaders: &[ObjectId]) -> HashMap<ObjectId, LoaderFacts>;
}

/// What tells a class loader from the others of its class.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LoaderFacts {
    /// Its id in the class trace, if there is one.
    pub trace_id: Option<u64>,
    /// Where its classes came from.
    pub code_sources: Vec<String>,
}

/// Evaluates `sets` and adds them to `report`. Returns the members of the first.
pub fn describe_sets(
    report: &mut Report,
    heap: &Heap,
    sets: &[SetDefinition],
    detail: Detail,
    lookup: &mut impl Lookup,
) -> Option<FixedBitSet> {
    let paths = detail.paths;
    let mut first = None;
    let evaluator = Evaluator::new(heap, paths > 0);
    let mut live = evaluator.scope(Scope::Unreachable).clone();
    live.toggle_range(..);
    report.live = Some(summary::Tally::of(heap, &live).into());

    let finder = PathFinder::new(&evaluator);
    let mut described = Vec::new();
    for set in sets {
        let summary = Summary::of(&evaluator, set);
        first.get_or_insert_with(|| summary.members.clone());
        let finder = finder.as_ref().filter(|_| !summary.members.is_disjoint(&live));
        let (groups, all) = finder.map_or((Vec::new(), 0), |finder| finder.groups(&summary.members, paths));
        report.warnings.extend(summary.warnings.iter().map(|warning| format!("{}: {warning}", set.name)));
        described.push((
            SetReport { more_paths: (all - groups.len()) as u64, ..figures(heap, set, summary) },
            groups,
        ));
    }
    if let Some(finder) = &finder {
        let threads =
            lookup.thread_names(&threads_along(heap, described.iter().flat_map(|(_, groups)| groups)));
        let names = Names { heap, finder, threads };
        for (set, groups) in &mut described {
            set.paths = groups.iter().map(|group| names.path(group)).collect();
        }
    }
    report.sets = described.into_iter().map(|(set, _)| set).collect();
    first
}

impl From<summary::Tally> for Tally {
    fn from(summary::Tally { objects, bytes }: summary::Tally) -> Self {
        Self { objects, bytes }
    }
}

fn figures(heap: &Heap, set: &SetDefinition, summary: Summary) -> SetReport {
    let part = |name: &str, tally: summary::Tally| Part { name: name.to_owned(), tally: tally.into() };
    let generation = |index: Option<usize>| index.map_or("untracked", |index| &heap.generations.names[index]);
    let limit = |limit: &summary::Limit| Limit {
        name: limit.name.to_owned(),
        allowed: limit.allowed,
        found: limit.found,
    };
    let (verdict, reason) = match summary.verdict {
        summary::Verdict::None => (Verdict::None, None),
        summary::Verdict::Pass => (Verdict::Pass, None),
        summary::Verdict::Fail => (Verdict::Fail, None),
        summary::Verdict::Inconclusive(reason) => (Verdict::Inconclusive, Some(reason)),
    };
    SetReport {
        name: set.name.clone(),
        description: set.description.clone(),
        tally: summary.total.into(),
        retained_bytes: summary.retained_bytes,
        verdict,
        reason,
        budget: summary.limits.iter().map(limit).collect(),
        scopes: Scope::ALL
            .iter()
            .zip(summary.scopes)
            .map(|(scope, tally)| part(scope.name(), tally))
            .collect(),
        classes: summary.classes.iter().map(|(name, tally)| part(name, *tally)).collect(),
        generations: summary
            .generations
            .iter()
            .map(|&(index, tally)| part(generation(index), tally))
            .collect(),
        ..SetReport::default()
    }
}

fn threads_along<'a>(heap: &Heap, groups: impl Iterator<Item = &'a PathGroup>) -> Vec<ObjectId> {
    let thread_classes = heap.classes.matching(&Pattern::new("java.lang.Thread"), true);
    let holders = groups.flat_map(|group| steps(group).map(|step| step.holder).chain([group.root.object]));
    let mut threads: Vec<_> =
        holders.filter(|&object| thread_classes.contains(heap.graph.class(object) as usize)).collect();
    threads.sort_unstable();
    threads.dedup();
    threads
}

/// A frame is shown as a step from its thread.
fn steps(group: &PathGroup) -> impl Iterator<Item = paths::Step> {
    let frame = match group.root.kind {
        RootKind::Frame { thread, link } => Some(paths::Step {
            holder: thread,
            link,
            target: group.root.object,
            repeats: 1,
            omitted_before: 0,
        }),
        _ => None,
    };
    frame.into_iter().chain(group.steps.iter().copied())
}

struct Names<'a> {
    heap: &'a Heap,
    finder: &'a PathFinder<'a>,
    threads: HashMap<ObjectId, String>,
}

impl Names<'_> {
    fn path(&self, group: &PathGroup) -> Path {
        let start = steps(group).next().map_or(group.root.object, |step| step.holder);
        let (class, is_class) = self.object(start);
        Path {
            tally: Tally { objects: group.objects, bytes: group.bytes },
            class: self.heap.class_of(group.member).name.clone(),
            scope: group.scope.name().to_owned(),
            signature: format!("{:08x}", group.signature),
            root: Root {
                kind: group.root.kind.name().to_owned(),
                class,
                is_class,
                thread: self.threads.get(&start).cloned(),
            },
            steps: steps(group).map(|step| self.step(step)).collect(),
        }
    }

    fn step(&self, step: paths::Step) -> Step {
        let link = &self.heap.links[step.link as usize];
        let is_field = matches!(link.kind, LinkKind::Field | LinkKind::StaticField);
        let (target, target_is_class) = self.object(step.target);
        Step {
            class: self.object(step.holder).0,
            kind: link.kind.name().to_owned(),
            field: link.name.clone().filter(|_| is_field),
            method: link.name.clone().filter(|_| !is_field),
            thread: self.threads.get(&step.holder).cloned(),
            target,
            target_is_class,
            repeats: step.repeats,
            omitted_before: step.omitted_before,
        }
    }

    fn object(&self, object: ObjectId) -> (String, bool) {
        let mirrored = self.finder.mirrored(object);
        (
            self.heap.classes[mirrored.unwrap_or(self.heap.graph.class(object))].name.clone(),
            mirrored.is_some(),
        )
    }
}
