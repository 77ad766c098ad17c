//! Tells a JVM that does not run at all from one that only takes long to answer.
//!
//! The state of a process shows a stop by a signal or a debugger, but not a frozen control group, as after
//! `docker pause`. In all these cases, no thread uses the processor or wakes up. A running JVM has threads that wake
//! several times a second, even during a pause.

use std::time::{Duration, Instant};

use super::process::Process;

/// A JVM is given up when it has not run for this long.
const TIMEOUT: Duration = Duration::from_secs(5);
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub struct StallDetector<'a> {
    process: &'a Process,
    last_check: Instant,
    /// The processor time and the context switches at the last check.
    activity: Option<(u64, u64)>,
    last_change: Instant,
}

impl<'a> StallDetector<'a> {
    pub fn new(process: &'a Process) -> Self {
        Self { process, last_check: Instant::now(), activity: None, last_change: Instant::now() }
    }

    /// Call it often. It fails when the JVM has not run for [`TIMEOUT`].
    pub fn check(&mut self) -> Result<(), String> {
        if self.last_check.elapsed() < CHECK_INTERVAL {
            return Ok(());
        }
        self.last_check = Instant::now();
        let is_stopped = self.process.status().is_ok_and(|status| status.is_stopped());
        let switches = self.process.context_switches();
        let activity = self.process.statistics().ok().map(|statistics| (statistics.processor_time, switches));
        // Some sandboxes count no context switches. There, only the state can tell.
        if activity != self.activity || (switches == 0 && !is_stopped) {
            (self.activity, self.last_change) = (activity, self.last_check);
        }
        if self.last_check - self.last_change < TIMEOUT {
            return Ok(());
        }
        let pid = self.process.pid;
        let cause = match is_stopped {
            true => format!("it is stopped, and `kill -CONT {pid}` lets it go on"),
            false => "it may be frozen, as in a paused container".to_owned(),
        };
        Err(format!("timed out: JVM {pid} has not run for {} s; {cause}", TIMEOUT.as_secs()))
    }
}
