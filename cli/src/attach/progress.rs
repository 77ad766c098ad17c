//! Shows progress while the command waits for a JVM, and stops the wait when the user interrupts it.

use std::time::Duration;

use super::interruption::Interruption;
use crate::outcome::{Problem, status_for_signal};
use crate::progress_line::ProgressLine;

/// The time between two checks of what the command is waiting for.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Progress {
    line: ProgressLine,
    interruption: Interruption,
}

impl Progress {
    pub fn start(interruption: Interruption) -> Self {
        Self { line: ProgressLine::start(), interruption }
    }

    /// Shows the activity, and fails if the user has interrupted. Call it every [`POLL_INTERVAL`] until the request
    /// is sent.
    pub fn tick(&mut self, activity: &str) -> Result<(), Problem> {
        if let Some(signal) = self.take_interruption() {
            let message = "interrupted before the JVM got the request".to_owned();
            return Err(Problem::from(message).with_status(status_for_signal(signal)));
        }
        self.show(activity);
        Ok(())
    }

    /// The signal that has interrupted the command since the last call.
    pub fn take_interruption(&self) -> Option<i32> {
        self.interruption.take()
    }

    /// Prints the activity if that is due.
    pub fn show(&mut self, activity: &str) {
        self.line.show(activity);
    }

    /// Sleeps for one [`POLL_INTERVAL`], and then ticks.
    pub fn sleep(&mut self, activity: &str) -> Result<(), Problem> {
        std::thread::sleep(POLL_INTERVAL);
        self.tick(activity)
    }
}
