//! Lets a test see what a bug in the agent would do to the JVM and to the report.

use std::fs::File;
use std::io::Write;
use std::path::Path;

/// Panics if the variable `HEAPSETS_PANIC_IN` names this stage. A release build does nothing here.
#[inline(always)]
pub fn inject_panic(stage: &str) {
    if cfg!(debug_assertions) && std::env::var_os("HEAPSETS_PANIC_IN").is_some_and(|wanted| wanted == stage) {
        panic!("a test asked for a panic in the {stage}");
    }
}

/// Makes a forked copy wait at this stage, so that a test can look at it or send it a signal. A release build does
/// nothing here.
///
/// The variable `HEAPSETS_HOLD_COPY` names a folder. If that has a named pipe with the stage's name, the copy writes
/// its process id there, and calls `wait` until the pipe is removed.
pub fn hold_copy(stage: &str, mut wait: impl FnMut()) {
    let folder = if cfg!(debug_assertions) { std::env::var_os("HEAPSETS_HOLD_COPY") } else { None };
    let Some(pipe) = folder.map(|folder| Path::new(&folder).join(stage)) else { return };
    let _ =
        File::options().write(true).open(&pipe).and_then(|mut pipe| write!(pipe, "{}", std::process::id()));
    while pipe.exists() {
        wait();
    }
}
