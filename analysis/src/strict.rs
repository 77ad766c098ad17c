//! The `strict` option: a set with a name that matches nothing does not pass.
//!
//! These are the rules of the Maven and Gradle plugins:
//!
//! - Only a set with a budget is judged. A set with `warnings="false"` has no such diagnostics.
//! - A field, an enum constant or a generation that matches nothing is always a mistake.
//! - A class that is not loaded is a mistake only if it does not exist. A program need not use all its classes.
//!
//! A set that is over its budget still fails, since that leak is real.

use heapsets_formats::report::{Code, Diagnostic, Report, Severity, Verdict};

use crate::wording;

/// Makes each passing set that has a mistake inconclusive, and marks its mistakes as errors.
///
/// `class_exists` says whether a pattern that matches no loaded class matches one that could be loaded. A
/// report can be judged again with better knowledge of that, and then a set may pass after all.
pub fn apply(report: &mut Report, mut class_exists: impl FnMut(&str) -> bool) {
    for set in report.sets.iter_mut().filter(|set| !set.budget.is_empty()) {
        let is_own = |diagnostic: &&mut Diagnostic| diagnostic.set.as_ref() == Some(&set.name);
        let mut has_other_error = false;
        let mut was_judged_strictly = false;
        let mut reason = None;
        for diagnostic in report.diagnostics.iter_mut().filter(is_own) {
            let is_error = diagnostic.severity == Severity::Error;
            if !diagnostic.code.is_mistake() {
                has_other_error |= is_error;
                continue;
            }
            was_judged_strictly |= is_error;
            if diagnostic.code == Code::UnmatchedClass
                && diagnostic.subject.as_deref().is_some_and(&mut class_exists)
            {
                diagnostic.severity = Severity::Warning;
            } else {
                diagnostic.severity = Severity::Error;
                reason.get_or_insert_with(|| wording::strict_reason(diagnostic, report.heap_dump.is_some()));
            }
        }
        // An inconclusive verdict is taken back only if this function gave it. A report of an earlier release has
        // no diagnostics to say why a set is inconclusive.
        let is_open =
            set.verdict == Verdict::Pass || set.verdict == Verdict::Inconclusive && was_judged_strictly;
        if is_open && !has_other_error {
            set.verdict = if reason.is_some() { Verdict::Inconclusive } else { Verdict::Pass };
            set.reason = reason;
        }
    }
}
