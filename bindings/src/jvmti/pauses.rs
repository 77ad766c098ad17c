//! Accounts for the calls that stop the program.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    static PAUSED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How long this thread has waited, ever, in calls that stop the program. That is a little longer than
/// the program stood still.
pub fn time_paused() -> Duration {
    PAUSED.get()
}

pub(crate) fn pausing<T>(call: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = call();
    PAUSED.set(PAUSED.get() + start.elapsed());
    result
}
