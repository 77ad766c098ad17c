//! The part of a report that is about one set.

use heapsets_engine::Scope;
use heapsets_engine::evaluate::{self, Evaluator, GenerationTally, Summary};
use heapsets_engine::explain::paths::PathFinder;
use heapsets_engine::heap::Heap;
use heapsets_engine::language::{Ignore, SetDefinition};
use heapsets_formats::report::{Diagnostic, Ignored, Limit, Report, SetReport, Severity, Verdict};

use super::findings::Findings;
use super::naming::{Namer, part, tally};
use crate::query::Query;
use crate::wording;

/// Evaluates a set, and adds it to a report with its diagnostics and the groups of paths that the query asks for.
pub fn add(
    findings: &mut Findings,
    evaluator: &Evaluator<'_>,
    finder: Option<&mut PathFinder<'_>>,
    set: &SetDefinition,
    query: &Query<'_>,
) {
    let summary = Summary::of(evaluator, set);
    let finder = finder.filter(|_| summary.total.objects > 0);
    let groups = finder.map(|finder| finder.groups(&summary, &set.ignored, query.paths)).unwrap_or_default();
    findings.loaders.extend(groups.shown.iter().flat_map(|group| &group.loaders));
    let namer = Namer::new(evaluator);
    let mut described = SetReport {
        paths: groups.shown.iter().map(|group| namer.group(group, query.values)).collect(),
        more_paths: groups.omitted as u64,
        ..figures(evaluator.heap(), set, &summary)
    };
    add_verdict(&mut findings.report, &mut described, &summary);
    findings.report.sets.push(described);
}

/// Gives a set its verdict, and adds its diagnostics to the report.
fn add_verdict(report: &mut Report, set: &mut SetReport, summary: &Summary) {
    let mut warnings: Vec<_> = summary.warnings.iter().map(|it| wording::of_set(&set.name, it)).collect();
    warnings.sort_by(|one, other| one.message.cmp(&other.message));
    warnings.into_iter().for_each(|warning| wording::add(report, warning));
    set.verdict = match &summary.verdict {
        evaluate::Verdict::None => Verdict::None,
        evaluate::Verdict::Pass => Verdict::Pass,
        evaluate::Verdict::Fail => Verdict::Fail,
        evaluate::Verdict::Inconclusive(reason) => {
            // The set's headline has this text, so it is not among the warnings.
            let error = Diagnostic { severity: Severity::Error, ..wording::of_set(&set.name, reason) };
            set.reason = Some(error.message.clone());
            report.diagnostics.push(error);
            Verdict::Inconclusive
        }
    };
}

fn figures(heap: &Heap, set: &SetDefinition, summary: &Summary) -> SetReport {
    let generation = |members: &GenerationTally| {
        part(members.generation.map_or("untracked", |index| &heap.generations.names[index]), members.tally)
    };
    let limit = |limit: &evaluate::Limit| Limit {
        name: limit.name.to_owned(),
        allowed: limit.allowed,
        found: limit.found,
    };
    let ignored = |(ignore, &excused): (&Ignore, &evaluate::Tally)| Ignored {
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
            .chain((summary.path_unknown.objects > 0).then(|| part("path-unknown", summary.path_unknown)))
            .collect(),
        classes: summary.classes.iter().map(|class| part(&class.name, class.tally)).collect(),
        generations: summary.generations.iter().map(generation).collect(),
        ignored: set.ignored.iter().zip(&summary.ignored).map(ignored).collect(),
        ..SetReport::default()
    }
}
