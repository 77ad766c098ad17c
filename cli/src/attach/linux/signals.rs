//! The signals that this process receives.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustix::process::Signal;

use super::status::Status;

/// The number of the signal that has interrupted the command, or zero. The process has only one.
#[derive(Clone, Default)]
pub struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    /// Keeps Ctrl-C and similar signals from ending the process, so that it can finish in order.
    pub fn watch() -> Result<Self, String> {
        static WATCHED: OnceLock<Result<Interruption, String>> = OnceLock::new();
        let register = || {
            let interruption = Self::default();
            for signal in not_ignored(&[Signal::INT, Signal::TERM, Signal::HUP]) {
                signal_hook::flag::register_usize(signal, Arc::clone(&interruption.0), signal as usize)
                    .map_err(|error| format!("cannot handle signals: {error}"))?;
            }
            Ok(interruption)
        };
        WATCHED.get_or_init(register).clone()
    }

    /// The signal that has arrived since the last call.
    pub fn take(&self) -> Option<i32> {
        Some(self.0.swap(0, Ordering::Relaxed) as i32).filter(|&signal| signal != 0)
    }
}

/// Leaves out the signals that this process was told to ignore, for example by `nohup`.
pub fn not_ignored(signals: &[Signal]) -> Vec<i32> {
    let status = std::fs::read_to_string("/proc/self/status").ok().and_then(|text| Status::parse(&text));
    let is_ignored = |signal: Signal| status.as_ref().is_some_and(|status| status.ignores(signal));
    signals.iter().filter(|&&signal| !is_ignored(signal)).map(|signal| signal.as_raw()).collect()
}
