//! Says how long a failing test should wait, if its objects are held in a way that often ends by itself.

use std::time::Duration;

use heapsets_engine::language::SetDefinition;
use heapsets_formats::report::{Path, Report, Verdict};

/// A queued or running compilation holds the class loader of its method.
const FOR_THE_JVM: Duration = Duration::from_secs(5);
/// A cleaner or a finalizer lets go once a collection has found its owner dead, and its thread has run.
const FOR_A_CLEANER: Duration = Duration::from_secs(2);
/// A thread still has a task for a moment after it has published the result, and may be about to end.
const FOR_A_THREAD: Duration = Duration::from_millis(300);

/// The classes of the JDK's records of cleaners and finalizers start with these.
const CLEANUP_CLASSES: [&str; 3] = ["jdk.internal.ref.", "sun.misc.Cleaner", "java.lang.ref.Finalizer"];

/// The longest wait that one of the paths of the failing sets is worth. It is `None` if all are there to stay.
///
/// The test runs a collection while it waits. That would hide the failure of a set that counts weakly held objects, so
/// there is no wait then.
pub fn wait(report: &Report, sets: &[SetDefinition]) -> Option<Duration> {
    let failing = || report.sets.iter().zip(sets).filter(|(set, _)| set.verdict == Verdict::Fail);
    if failing().any(|(_, definition)| definition.expression.names_weaker_scope()) {
        return None;
    }
    failing().flat_map(|(set, _)| set.counted_paths()).filter_map(wait_for).max()
}

fn wait_for(path: &Path) -> Option<Duration> {
    let is_cleanup = |class: &str| CLEANUP_CLASSES.iter().any(|start| class.starts_with(start));
    if path.steps.iter().any(|step| is_cleanup(&step.class) || is_cleanup(&step.target)) {
        return Some(FOR_A_CLEANER);
    }
    match path.root.kind.as_str() {
        "jni-global" | "jvm" => Some(FOR_THE_JVM),
        "thread" | "frame" | "monitor" => Some(FOR_A_THREAD),
        _ => None,
    }
}
