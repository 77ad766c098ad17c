//! The part of a report that is about one set.

use heapsets_engine::Scope;
use heapsets_engine::evaluate::{self, Evaluator, GenerationTally, Summary};
use heapsets_engine::explain::paths::{PathFinder, PathGroup};
use heapsets_engine::heap::Heap;
use heapsets_engine::language::{IgnoreSubject, SetDefinition};
use heapsets_formats::report::{Diagnostic, Ignored, Limit, Path, Report, SetReport, Severity, Verdict};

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
    let is_listed = |&rule: &usize| !set.ignored[rule].is_shared || summary.ignored[rule].objects > 0;
    let listed: Vec<_> = (0..set.ignored.len()).filter(is_listed).collect();
    let path = |group: &PathGroup| {
        let path = namer.group(group, query.values);
        let naming_rule = summary.named_by_rules.iter().find(|(_, objects)| objects.contains(group.member));
        // A member counts for only one of the rules on its path, and the others may not be listed.
        let rule = naming_rule
            .map(|&(rule, _)| rule)
            .or(path.ignored_by)
            .filter(|_| summary.excused.contains(group.member));
        let position = |rule| listed.iter().position(|&it| it == rule);
        let any_with_effect = || listed.iter().position(|&it| summary.ignored[it].objects > 0);
        Path { ignored_by: rule.and_then(|rule| position(rule).or_else(any_with_effect)), ..path }
    };
    let mut described = SetReport {
        paths: groups.shown.iter().map(path).collect(),
        ignored: listed.iter().map(|&rule| ignored(set, &summary, rule)).collect(),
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
        ..SetReport::default()
    }
}

fn ignored(set: &SetDefinition, summary: &Summary, rule: usize) -> Ignored {
    let (class, field) = match &set.ignored[rule].subject {
        IgnoreSubject::Field { class, field } => (class.to_string(), field.to_string()),
        IgnoreSubject::Objects(_) => (String::new(), String::new()),
    };
    Ignored { class, field, reason: set.ignored[rule].reason.clone(), tally: tally(summary.ignored[rule]) }
}
