//! Has the engine answer all that a report asks.

use fixedbitset::FixedBitSet;
use heapsets_engine::heap::{Heap, RootKind};
use heapsets_engine::language::{Ignore, SetDefinition};
use heapsets_engine::paths::{PathFinder, Route};
use heapsets_engine::retainers::retainers;
use heapsets_engine::summary::{self, Summary};
use heapsets_engine::{Evaluator, Scope};

use super::naming::{Names, Top};
use super::{Ignored, Limit, Lookup, Part, Report, Retainers, SetReport, Tally, Verdict};

/// How many of the whole heap's classes the overview lists.
const OVERVIEW_CLASSES: usize = 50;

/// How much a report explains.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Detail {
    /// The most groups of paths for each set.
    pub paths: usize,
    /// Whether to work out what retains the most memory.
    pub retainers: bool,
}

/// Evaluates `sets` and adds them to `report`. Returns the members of the first.
pub fn describe_sets(
    report: &mut Report,
    heap: &Heap,
    sets: &[SetDefinition],
    detail: Detail,
    lookup: &mut impl Lookup,
) -> Option<FixedBitSet> {
    let evaluator = Evaluator::new(heap, detail.paths > 0);
    let mut live = evaluator.scope(Scope::Unreachable).clone();
    live.toggle_range(..);
    report.live = Some(summary::Tally::of(heap, &live).into());
    drop(live);

    let mut finder = PathFinder::new(&evaluator);
    let (mut first, mut groups) = (None, Vec::new());
    report.sets.clear();
    for set in sets {
        let summary = Summary::of(&evaluator, set);
        let finder = finder.as_mut().filter(|_| summary.total.objects > 0);
        let (shown, all) =
            finder.map(|finder| finder.groups(&summary, &set.ignored, detail.paths)).unwrap_or_default();
        report.warnings.extend(summary.warnings.iter().map(|warning| format!("{}: {warning}", set.name)));
        report
            .sets
            .push(SetReport { more_paths: (all - shown.len()) as u64, ..figures(heap, set, &summary) });
        groups.push(shown);
        first.get_or_insert(summary.members);
    }
    let tops = detail.retainers.then(|| tops(&evaluator, finder.as_ref(), &mut report.warnings)).flatten();

    let names = Names::new(&evaluator, &groups, tops.as_deref().unwrap_or_default(), lookup);
    for (set, groups) in report.sets.iter_mut().zip(&groups) {
        set.paths = groups.iter().map(|group| names.group(group)).collect();
    }
    report.retainers = tops.map(|tops| {
        let strong = evaluator.scope(Scope::Strong);
        let classes = summary::by_class(heap, strong).into_iter().take(OVERVIEW_CLASSES);
        Retainers {
            tally: summary::Tally::of(heap, strong).into(),
            classes: classes.map(|(name, tally)| part(&name, tally)).collect(),
            tree: tops.iter().map(|top| names.top(top)).collect(),
        }
    });
    first
}

fn tops(
    evaluator: &Evaluator<'_>,
    finder: Option<&PathFinder<'_>>,
    warnings: &mut Vec<String>,
) -> Option<Vec<Top>> {
    let Ok(retainers) = retainers(evaluator) else {
        warnings
            .push("the process has too little native memory left to find what retains the most".to_owned());
        return None;
    };
    let tells = |route: &Route| {
        !route.steps.is_empty() || !matches!(route.root.kind, RootKind::Class | RootKind::Thread)
    };
    let route = |object| finder.map(|finder| finder.route(object)).filter(tells);
    let routes: Vec<_> = retainers.iter().map(|retainer| route(retainer.largest)).collect();
    Some(retainers.into_iter().zip(routes).collect())
}

fn part(name: &str, tally: summary::Tally) -> Part {
    Part { name: name.to_owned(), tally: tally.into() }
}

impl From<summary::Tally> for Tally {
    fn from(summary::Tally { objects, bytes }: summary::Tally) -> Self {
        Self { objects, bytes }
    }
}

fn figures(heap: &Heap, set: &SetDefinition, summary: &Summary) -> SetReport {
    let generation = |index: Option<usize>| index.map_or("untracked", |index| &heap.generations.names[index]);
    let limit = |limit: &summary::Limit| Limit {
        name: limit.name.to_owned(),
        allowed: limit.allowed,
        found: limit.found,
    };
    let (verdict, reason) = match &summary.verdict {
        summary::Verdict::None => (Verdict::None, None),
        summary::Verdict::Pass => (Verdict::Pass, None),
        summary::Verdict::Fail => (Verdict::Fail, None),
        summary::Verdict::Inconclusive(reason) => (Verdict::Inconclusive, Some(reason.clone())),
    };
    let ignored = |(ignore, &tally): (&Ignore, &summary::Tally)| Ignored {
        class: ignore.class.to_string(),
        field: ignore.field.clone(),
        reason: ignore.reason.clone(),
        tally: tally.into(),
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
        ignored: set.ignored.iter().zip(&summary.ignored).map(ignored).collect(),
        ..SetReport::default()
    }
}
