//! The process that the JVM runs in.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// Ends the process, and runs no further exit handler.
pub fn end_at_once(status: u8) {
    // SAFETY: it may be called at any time.
    unsafe { libc::_exit(status.into()) }
}

/// The processor time that the current thread has used.
pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Whether this process was told to ignore the signal with this number, for example by `nohup`.
pub fn ignores(signal: i32) -> bool {
    // SAFETY: zeros are a valid action, and without a new action the call only fills in the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
