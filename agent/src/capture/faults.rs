//! Lets a test see what a bug in the agent would do to the JVM and to the report.

/// Panics if the variable `HEAPSETS_PANIC_IN` names this stage. A release build does nothing here.
#[inline(always)]
pub fn inject_panic(stage: &str) {
    if cfg!(debug_assertions) && std::env::var_os("HEAPSETS_PANIC_IN").is_some_and(|wanted| wanted == stage) {
        panic!("a test asked for a panic in the {stage}");
    }
}
