//! The signals that this process receives.

use std::sync::{Arc, OnceLock};

use rustix::process::Signal;

use super::status::Status;
use crate::attach::interruption::Interruption;

/// Keeps Ctrl-C and similar signals from ending the process, so that it can finish in order. All callers share one
/// result, so that a signal between two requests is not lost.
pub fn watch_for_interruption() -> Result<Interruption, String> {
    static WATCHED: OnceLock<Result<Interruption, String>> = OnceLock::new();
    let register = || {
        let arrived = Arc::default();
        for signal in not_ignored(&[Signal::INT, Signal::TERM, Signal::HUP]) {
            signal_hook::flag::register_usize(signal, Arc::clone(&arrived), signal as usize)
                .map_err(|error| format!("cannot handle signals: {error}"))?;
        }
        Ok(Interruption::new(arrived))
    };
    WATCHED.get_or_init(register).clone()
}

/// Leaves out the signals that this process was told to ignore, for example by `nohup`.
pub fn not_ignored(signals: &[Signal]) -> Vec<i32> {
    let status = std::fs::read_to_string("/proc/self/status").ok().and_then(|text| Status::parse(&text));
    let is_ignored = |signal: Signal| status.as_ref().is_some_and(|status| status.ignores(signal));
    signals.iter().filter(|&&signal| !is_ignored(signal)).map(|signal| signal.as_raw()).collect()
}
