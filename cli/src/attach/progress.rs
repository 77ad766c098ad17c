//! Waiting for a JVM: says that it goes on, and ends in good order when the user interrupts it.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::outcome::{Problem, ended_by};
use crate::{output, process};

/// The time between two looks at whatever is awaited.
pub const STEP: Duration = Duration::from_millis(20);
/// Work that takes less passes in silence.
const QUIET: Duration = Duration::from_secs(1);
/// A terminal has its one line rewritten each second. A log gets a new line this often.
const LOG_PERIOD: Duration = Duration::from_secs(10);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    start: Instant,
    /// When to speak next, from the start.
    next: Duration,
    on_terminal: bool,
    /// The signal that came, or zero.
    interruption: Arc<AtomicUsize>,
}

impl Progress {
    pub fn start() -> Result<Self, String> {
        let interruption = Arc::default();
        for signal in process::not_ignored(&[Signal::INT, Signal::TERM, Signal::HUP]) {
            signal_hook::flag::register_usize(signal, Arc::clone(&interruption), signal as usize)
                .map_err(|error| format!("cannot handle signals: {error}"))?;
        }
        Ok(Self {
            start: Instant::now(),
            next: QUIET,
            on_terminal: std::io::stderr().is_terminal(),
            interruption,
        })
    }

    /// To be called once a [`STEP`].
    pub fn tick(&mut self, doing: &str) -> Result<(), Problem> {
        if let signal @ 1.. = self.interruption.load(Ordering::Relaxed) {
            let message =
                "interrupted; what the JVM has begun it will finish, and report on its own standard error";
            return Err(Problem::from(message.to_owned()).with_status(ended_by(signal as i32)));
        }
        let elapsed = self.start.elapsed();
        if elapsed >= self.next {
            let message = format!("{doing}, {} s so far", elapsed.as_secs());
            if self.on_terminal {
                let _ = write!(std::io::stderr(), "{CLEAR_LINE}heapsets: {message}");
            } else {
                output::say(&message);
            }
            self.next =
                Duration::from_secs(elapsed.as_secs()) + if self.on_terminal { QUIET } else { LOG_PERIOD };
        }
        Ok(())
    }

    pub fn pause(&mut self, doing: &str) -> Result<(), Problem> {
        std::thread::sleep(STEP);
        self.tick(doing)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.on_terminal && self.next > QUIET {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
        }
    }
}
