//! The JVM's uptime, and the decorations that come from it.

use std::time::{Duration, Instant};

use heapsets_formats::options::Decorators;
use heapsets_formats::trace::Decorations;
use heapsets_os::process;

/// Knows when the JVM started.
#[derive(Debug, Clone, Copy)]
pub struct Clock(Instant);

impl Clock {
    /// For an agent that is loaded with the JVM, which is among the first things that the JVM does.
    pub fn starting_now() -> Self {
        Self(Instant::now())
    }

    /// For an agent that comes later.
    pub fn of_process() -> Self {
        let now = Instant::now();
        Self(process::age().and_then(|age| now.checked_sub(age)).unwrap_or(now))
    }

    /// Those that are `wanted`, for what the current thread has just seen.
    pub fn decorations(self, wanted: Decorators, duration: Duration) -> Decorations {
        Decorations {
            uptime: wanted.uptime.then(|| self.0.elapsed()),
            tid: wanted.tid.then(process::thread_id),
            duration: wanted.duration.then_some(duration),
        }
    }
}
