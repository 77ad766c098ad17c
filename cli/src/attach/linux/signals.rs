//! The signals that this process receives.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use rustix::process::Signal;

use super::status::Status;

/// Keeps Ctrl-C and similar signals from ending the process, so that it can remove its files first. The result
/// is zero until such a signal arrives, and then the signal's number.
pub fn watch_for_interruption() -> Result<Arc<AtomicUsize>, String> {
    let interruption = Arc::default();
    for signal in not_ignored(&[Signal::INT, Signal::TERM, Signal::HUP]) {
        signal_hook::flag::register_usize(signal, Arc::clone(&interruption), signal as usize)
            .map_err(|error| format!("cannot handle signals: {error}"))?;
    }
    Ok(interruption)
}

/// Leaves out the signals that this process was told to ignore, for example by `nohup`.
pub fn not_ignored(signals: &[Signal]) -> Vec<i32> {
    let status = std::fs::read_to_string("/proc/self/status").ok().and_then(|text| Status::parse(&text));
    let is_ignored = |signal: Signal| status.as_ref().is_some_and(|status| status.ignores(signal));
    signals.iter().filter(|&&signal| !is_ignored(signal)).map(|signal| signal.as_raw()).collect()
}
