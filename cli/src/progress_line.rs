//! Says on standard error what a long task is doing.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use heapsets_formats::protocol::LOG_PREFIX;
use heapsets_formats::text::printable;

use crate::output;

/// A shorter task prints nothing. On a terminal, the line is then updated this often.
const TERMINAL_PERIOD: Duration = Duration::from_secs(1);
/// If standard error is not a terminal, it gets a new line this often.
const LOG_PERIOD: Duration = Duration::from_secs(10);
pub const CLEAR_LINE: &str = "\r\x1b[K";

pub struct ProgressLine {
    start: Instant,
    /// When to print the next message, as a time since `start`.
    next_message: Duration,
    on_terminal: bool,
}

impl ProgressLine {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            next_message: TERMINAL_PERIOD,
            on_terminal: std::io::stderr().is_terminal(),
        }
    }

    /// Prints the activity if that is due.
    pub fn show(&mut self, activity: &str) {
        let elapsed = self.start.elapsed();
        if elapsed >= self.next_message {
            let message = format!("{activity}, {} s so far", elapsed.as_secs());
            if self.on_terminal {
                let _ = write!(std::io::stderr(), "{CLEAR_LINE}{LOG_PREFIX}{}", printable(&message));
            } else {
                output::say(&message);
            }
            self.next_message = Duration::from_secs(elapsed.as_secs())
                + if self.on_terminal { TERMINAL_PERIOD } else { LOG_PERIOD };
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.on_terminal && self.next_message > TERMINAL_PERIOD {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
        }
    }
}
