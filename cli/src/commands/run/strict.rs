//! `--strict` for a run with several JVMs.
//!
//! Each agent knows only its own JVM, so it marks a class as a mistake if that JVM lacks it. But the sets of a
//! run apply to every JVM, and a build tool's own JVM lacks the program's classes. So the rule is that of the
//! Maven and Gradle plugins: a class is a mistake only if no JVM has it loaded or on its class path.
//!
//! ```text
//! pattern     Maven's JVM   the tests' JVM   result
//! shop.Cart   missing       loaded           both reports can pass
//! shop.Crat   missing       missing          both reports are inconclusive
//! ```

use std::collections::HashSet;

use heapsets_analysis::strict;
use heapsets_formats::report::{Code, Report, Severity};

use crate::json_report::JsonReport;

/// Judges each report again, with the classes of all JVMs. `run_sets` names the sets that every JVM was given.
pub fn judge_together(reports: &mut [JsonReport], run_sets: &[String]) {
    let existing = existing_classes(&reports.iter().map(JsonReport::report).collect::<Vec<_>>(), run_sets);
    for report in reports {
        report.edit(|report| strict::apply(report, |pattern| existing.contains(pattern)));
    }
}

/// A class pattern that matches no loaded class in one JVM.
struct Unmatched<'a> {
    set: &'a str,
    pattern: &'a str,
    is_on_class_path: bool,
}

/// Of the patterns that are unmatched in any report, returns those whose class some JVM has.
fn existing_classes(reports: &[&Report], run_sets: &[String]) -> HashSet<String> {
    // A JVM can have sets of its own, and two JVMs can give one name to different sets.
    let is_loaded_somewhere = |class: &Unmatched<'_>| {
        run_sets.iter().any(|name| name == class.set)
            && reports.iter().any(|report| shows_loaded(report, class))
    };
    let unmatched = reports.iter().flat_map(|report| unmatched_classes(report));
    let existing = unmatched.filter(|class| class.is_on_class_path || is_loaded_somewhere(class));
    existing.map(|class| class.pattern.to_owned()).collect()
}

/// A report shows that a class is loaded if the set was evaluated, and has no diagnostic about the class.
fn shows_loaded(report: &Report, class: &Unmatched<'_>) -> bool {
    is_judged(report, class.set)
        && !unmatched_classes(report).any(|own| own.set == class.set && own.pattern == class.pattern)
}

/// Under `strict`, an agent gives an error for a class that is missing, and a warning for one on its class path.
fn unmatched_classes(report: &Report) -> impl Iterator<Item = Unmatched<'_>> {
    let diagnostics = report.diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::UnmatchedClass);
    diagnostics.filter_map(|diagnostic| {
        Some(Unmatched {
            set: diagnostic.set.as_deref().filter(|set| is_judged(report, set))?,
            pattern: diagnostic.subject.as_deref()?,
            is_on_class_path: diagnostic.severity == Severity::Warning,
        })
    })
}

/// An agent searches its class path only for a set that it has evaluated, and that has a budget.
fn is_judged(report: &Report, set_name: &str) -> bool {
    !report.is_abandoned() && report.sets.iter().any(|set| set.name == set_name && !set.budget.is_empty())
}

#[cfg(test)]
mod tests {
    use heapsets_formats::options::Format;
    use heapsets_formats::report::{Diagnostic, FORMAT, Limit, SetReport, Tally, Verdict};

    use super::*;

    /// The report of a JVM in which the one class of the set `set` is loaded.
    fn loaded(set: &str) -> Report {
        let budget = vec![Limit { name: "max-objects".to_owned(), allowed: 0, found: 0 }];
        let set = SetReport { name: set.to_owned(), verdict: Verdict::Pass, budget, ..SetReport::default() };
        Report { format: FORMAT, live: Some(Tally::default()), sets: vec![set], ..Report::default() }
    }

    fn not_loaded(set: &str, is_on_class_path: bool) -> Report {
        let mut report = loaded(set);
        report.diagnostics.push(Diagnostic {
            code: Code::UnmatchedClass,
            set: Some(set.to_owned()),
            subject: Some("shop.Cart".to_owned()),
            ..Diagnostic::default()
        });
        strict::apply(&mut report, |_| is_on_class_path);
        report
    }

    /// The verdict in the JSON of the first JVM, which lacks the class. Only the set `run` is given to all JVMs.
    fn verdict(set: &str, other_jvm: Report) -> Verdict {
        let mut reports = [not_loaded(set, false), other_jvm]
            .map(|report| JsonReport::parse(report.render(Format::Json).into_bytes()).unwrap());
        judge_together(&mut reports, &["run".to_owned()]);
        Report::parse(reports[0].render(Format::Json).as_bytes()).unwrap().sets[0].verdict
    }

    #[test]
    fn a_class_is_a_mistake_only_if_every_jvm_lacks_it() {
        assert_eq!(verdict("run", loaded("run")), Verdict::Pass);
        assert_eq!(verdict("run", not_loaded("run", true)), Verdict::Pass);
        assert_eq!(verdict("run", not_loaded("run", false)), Verdict::Inconclusive);
    }

    #[test]
    fn a_jvm_that_did_not_look_for_the_class_does_not_excuse_it() {
        assert_eq!(verdict("run", Report { live: None, ..loaded("run") }), Verdict::Inconclusive);
        assert_eq!(verdict("run", loaded("other")), Verdict::Inconclusive);
        assert_eq!(verdict("own", loaded("own")), Verdict::Inconclusive);

        let mut without_budget = not_loaded("other", true);
        without_budget.sets[0].budget.clear();
        assert_eq!(verdict("run", without_budget), Verdict::Inconclusive);
    }
}
