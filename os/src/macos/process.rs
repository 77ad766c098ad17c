//! The process that the JVM runs in.

use std::time::Duration;

use super::other_processes::Process;
pub use crate::unix::process::{end_at_once, ignores, thread_cpu_time};

/// The system's number for the current thread, as the JVM's own log has it.
pub fn thread_id() -> u32 {
    // SAFETY: the current thread exists.
    unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) }
}

/// How long ago the process started.
pub fn age() -> Option<Duration> {
    Process::open(std::process::id()).ok()?.start_time().elapsed().ok()
}
