//! Lets a test see what a bug in the agent would do to the JVM and to the report.

/// Panics if the variable `HEAPSETS_PANIC_IN` names this stage. A release build does nothing here.
#[inline(always)]
pub fn inject_panic(stage: &str) {
    if cfg!(debug_assertions) && std::env::var_os("HEAPSETS_PANIC_IN").is_some_and(|wanted| wanted == stage) {
        panic!("a test asked for a panic in the {stage}");
    }
}

/// Whether a forked copy is to wait at this stage, so that a test can look at it or send it a signal. It waits
/// while the folder in the variable `HEAPSETS_HOLD_COPY` has a file with the stage's name, and never in a release build.
pub fn is_held_in(stage: &str) -> bool {
    let folder = if cfg!(debug_assertions) { std::env::var_os("HEAPSETS_HOLD_COPY") } else { None };
    folder.is_some_and(|folder| std::path::Path::new(&folder).join(stage).exists())
}
