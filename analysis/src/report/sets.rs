//! Has the engine answer all that a report asks.

use heapsets_engine::heap::{Heap, RootKind, Snapshot};
use heapsets_engine::language::{Ignore, SetDefinition};
use heapsets_engine::paths::{PathFinder, Route};
use heapsets_engine::retainers::retainers;
use heapsets_engine::summary::{self, Summary};
use heapsets_engine::{Evaluator, Scope};
use heapsets_formats::report::{
    Diagnostic, Ignored, Limit, Part, Report, Retainers, SetReport, Severity, Tally, Verdict,
};

use super::findings::Findings;
use super::naming::{Names, Top};
use crate::query::Query;
use crate::wording::{self, CaptureDiagnostic};

/// How many of the whole heap's classes the overview lists.
const OVERVIEW_CLASSES: usize = 50;

/// Evaluates the sets of a query, and adds them to a report that has only its header.
pub fn describe(mut report: Report, snapshot: &Snapshot, query: &Query<'_>) -> Findings {
    let (heap, evaluator) = (snapshot.heap(), Evaluator::new(snapshot, query.paths > 0));
    let mut live = evaluator.scope(Scope::Unreachable).clone();
    live.toggle_range(..);
    report.live = Some(tally(summary::Tally::of(heap, &live)));
    drop(live);

    let (names, mut finder) = (Names::new(&evaluator), PathFinder::new(&evaluator));
    let mut loaders = Vec::new();
    for set in query.sets {
        let summary = Summary::of(&evaluator, set);
        let finder = finder.as_mut().filter(|_| summary.total.objects > 0);
        let (shown, all) =
            finder.map(|finder| finder.groups(&summary, &set.ignored, query.paths)).unwrap_or_default();
        loaders.extend(shown.iter().flat_map(|group| &group.loaders));
        let (verdict, reason) = judge(&mut report, set, &summary);
        report.sets.push(SetReport {
            verdict,
            reason,
            paths: shown.iter().map(|group| names.group(group)).collect(),
            more_paths: (all - shown.len()) as u64,
            ..figures(heap, set, &summary)
        });
    }
    let tops = query.retainers.then(|| tops(&evaluator, finder.as_ref(), &mut report)).flatten();
    report.retainers = tops.map(|tops| {
        let strong = evaluator.scope(Scope::Strong);
        let classes = summary::by_class(heap, strong).into_iter().take(OVERVIEW_CLASSES);
        Retainers {
            tally: tally(summary::Tally::of(heap, strong)),
            classes: classes.map(|(name, tally)| part(&name, tally)).collect(),
            tree: tops.iter().map(|top| names.top(top)).collect(),
        }
    });
    Findings { report, loaders }
}

/// Adds a set's diagnostics to the report, and returns its verdict with the reason if that is inconclusive.
fn judge(report: &mut Report, set: &SetDefinition, summary: &Summary) -> (Verdict, Option<String>) {
    let mut warnings: Vec<_> = summary.warnings.iter().map(|it| wording::of_set(&set.name, it)).collect();
    warnings.sort_by(|one, other| one.message.cmp(&other.message));
    warnings.into_iter().for_each(|warning| wording::add(report, warning));
    match &summary.verdict {
        summary::Verdict::None => (Verdict::None, None),
        summary::Verdict::Pass => (Verdict::Pass, None),
        summary::Verdict::Fail => (Verdict::Fail, None),
        summary::Verdict::Inconclusive(reason) => {
            // The set's headline has this text, so it is not among the warnings.
            let error = Diagnostic { severity: Severity::Error, ..wording::of_set(&set.name, reason) };
            let reason = error.message.clone();
            report.diagnostics.push(error);
            (Verdict::Inconclusive, Some(reason))
        }
    }
}

fn tops(evaluator: &Evaluator<'_>, finder: Option<&PathFinder<'_>>, report: &mut Report) -> Option<Vec<Top>> {
    let Ok(retainers) = retainers(evaluator) else {
        wording::add(report, wording::of_capture(CaptureDiagnostic::RetainersLeftOut(None)));
        return None;
    };
    let tells = |route: &Route| {
        !route.steps.is_empty() || !matches!(route.root.kind, RootKind::Class | RootKind::Thread)
    };
    let route = |object| finder.map(|finder| finder.route(object)).filter(tells);
    let routes: Vec<_> = retainers.iter().map(|retainer| route(retainer.largest)).collect();
    Some(retainers.into_iter().zip(routes).collect())
}

fn part(name: &str, figures: summary::Tally) -> Part {
    Part { name: name.to_owned(), tally: tally(figures) }
}

fn tally(summary::Tally { objects, bytes }: summary::Tally) -> Tally {
    Tally { objects, bytes }
}

fn figures(heap: &Heap, set: &SetDefinition, summary: &Summary) -> SetReport {
    let generation = |index: Option<usize>| index.map_or("untracked", |index| &heap.generations.names[index]);
    let limit = |limit: &summary::Limit| Limit {
        name: limit.name.to_owned(),
        allowed: limit.allowed,
        found: limit.found,
    };
    let ignored = |(ignore, &excused): (&Ignore, &summary::Tally)| Ignored {
        class: ignore.class.to_string(),
        field: ignore.field.clone(),
        reason: ignore.reason.clone(),
        tally: tally(excused),
    };
    SetReport {
        name: set.name.clone(),
        description: set.description.clone(),
        tally: tally(summary.total),
        retained_bytes: summary.retained_bytes,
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
