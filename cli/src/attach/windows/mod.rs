//! Attaching on Windows. HotSpot exports a function that takes an operation, and it replies through a named pipe.

mod request;
mod supervisor;

use heapsets_os::other_processes::Process;

pub use request::{Reply, send};
pub use supervisor::Supervisor;

/// What to do about a JVM of another user.
pub const AS_OTHER_USER: &str = "runas /user:USER, and elevated if the JVM is";

/// Windows has no state for a process that is stopped.
pub fn check_running(_process: &Process) -> Result<(), String> {
    Ok(())
}

pub fn user_name(process: &Process) -> String {
    process.user_name().unwrap_or_else(|| "?".to_owned())
}

/// Windows has no documented way to read these. The JVM's performance counters have what is needed of them.
pub fn arguments_and_environment(_process: &Process) -> (Vec<String>, Vec<String>) {
    Default::default()
}
