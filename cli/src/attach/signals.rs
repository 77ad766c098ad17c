//! The signals that this process receives.

use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::interruption::Interruption;

#[cfg(unix)]
const INTERRUPTING: [i32; 3] = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(windows)]
const INTERRUPTING: [i32; 3] = [SIGINT, SIGTERM, signal_hook::consts::SIGBREAK];

/// Keeps Ctrl-C and similar signals from ending the process, so that it can finish in order. All callers share one
/// result, so that a signal between two requests is not lost.
pub fn watch_for_interruption() -> Result<Interruption, String> {
    static WATCHED: OnceLock<Result<Interruption, String>> = OnceLock::new();
    let register = || {
        let arrived = Arc::default();
        for signal in not_ignored(INTERRUPTING) {
            signal_hook::flag::register_usize(signal, Arc::clone(&arrived), signal as usize)
                .map_err(|error| format!("cannot handle signals: {error}"))?;
        }
        Ok(Interruption::new(arrived))
    };
    WATCHED.get_or_init(register).clone()
}

/// Leaves out the signals that this process was told to ignore, for example by `nohup`.
pub fn not_ignored(signals: impl IntoIterator<Item = i32>) -> impl Iterator<Item = i32> {
    signals.into_iter().filter(|&signal| !heapsets_os::process::ignores(signal))
}
