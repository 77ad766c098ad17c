//! The JVM's uptime, and the decorations that come from it.

use std::time::{Duration, Instant};

use heapsets_formats::options::Decorators;
use heapsets_formats::trace::Decorations;

/// Knows when the JVM started.
#[derive(Debug, Clone, Copy)]
pub struct Clock(Instant);

impl Clock {
    /// For an agent that is loaded with the JVM, which is among the first things that the JVM does.
    pub fn starting_now() -> Self {
        Self(Instant::now())
    }

    /// For an agent that comes later. The kernel knows a process's age to a hundredth of a second.
    pub fn of_process() -> Self {
        let now = Instant::now();
        Self(process_age().and_then(|age| now.checked_sub(age)).unwrap_or(now))
    }

    /// Those that are `wanted`, for what the current thread has just seen.
    pub fn decorations(self, wanted: Decorators, duration: Duration) -> Decorations {
        Decorations {
            uptime: wanted.uptime.then(|| self.0.elapsed()),
            tid: wanted.tid.then(thread_id),
            duration: wanted.duration.then_some(duration),
        }
    }
}

fn thread_id() -> u32 {
    rustix::thread::gettid().as_raw_nonzero().get() as u32
}

fn process_age() -> Option<Duration> {
    // The start time is the twentieth field after the command's name, which may hold anything.
    let stat = std::fs::read("/proc/self/stat").ok()?;
    let ticks: f64 =
        String::from_utf8_lossy(&stat).rsplit(')').next()?.split_whitespace().nth(19)?.parse().ok()?;
    let now: f64 = std::fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    Duration::try_from_secs_f64(now - ticks / rustix::param::clock_ticks_per_second() as f64).ok()
}
