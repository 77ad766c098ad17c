//! The process that the JVM runs in.

use std::time::Duration;

pub use crate::unix::process::{end_at_once, ignores, thread_cpu_time};

/// The system's number for the current thread.
pub fn thread_id() -> u32 {
    rustix::thread::gettid().as_raw_nonzero().get() as u32
}

/// How long ago the process started, to a hundredth of a second.
pub fn age() -> Option<Duration> {
    // The start time is the twentieth field after the command's name, which may hold anything.
    let stat = std::fs::read("/proc/self/stat").ok()?;
    let ticks: f64 =
        String::from_utf8_lossy(&stat).rsplit(')').next()?.split_whitespace().nth(19)?.parse().ok()?;
    let now: f64 = std::fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    Duration::try_from_secs_f64(now - ticks / rustix::param::clock_ticks_per_second() as f64).ok()
}
