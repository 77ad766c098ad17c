//! Shows progress while the command waits for a JVM, and stops the wait when the user interrupts it.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use heapsets_formats::protocol::LOG_PREFIX;

use super::interruption::Interruption;
use crate::outcome::{Problem, status_for_signal};
use crate::output;

/// The time between two checks of what the command is waiting for.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A shorter wait prints nothing. On a terminal, the progress line is then updated this often.
const TERMINAL_PERIOD: Duration = Duration::from_secs(1);
/// If standard error is not a terminal, it gets a new progress line this often.
const LOG_PERIOD: Duration = Duration::from_secs(10);
pub const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    start: Instant,
    /// When to print the next message, as a time since `start`.
    next_message: Duration,
    on_terminal: bool,
    interruption: Interruption,
}

impl Progress {
    pub fn start(interruption: Interruption) -> Self {
        Self {
            start: Instant::now(),
            next_message: TERMINAL_PERIOD,
            on_terminal: std::io::stderr().is_terminal(),
            interruption,
        }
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
        let elapsed = self.start.elapsed();
        if elapsed >= self.next_message {
            let message = format!("{activity}, {} s so far", elapsed.as_secs());
            if self.on_terminal {
                let _ = write!(std::io::stderr(), "{CLEAR_LINE}{LOG_PREFIX}{message}");
            } else {
                output::say(&message);
            }
            self.next_message = Duration::from_secs(elapsed.as_secs())
                + if self.on_terminal { TERMINAL_PERIOD } else { LOG_PERIOD };
        }
    }

    /// Sleeps for one [`POLL_INTERVAL`], and then ticks.
    pub fn sleep(&mut self, activity: &str) -> Result<(), Problem> {
        std::thread::sleep(POLL_INTERVAL);
        self.tick(activity)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.on_terminal && self.next_message > TERMINAL_PERIOD {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
        }
    }
}
