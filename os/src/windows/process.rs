//! The process that the JVM runs in.

use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::{FILETIME, HANDLE};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, GetCurrentThreadId, GetProcessTimes, GetThreadTimes,
    TerminateProcess,
};

/// Windows counts time from the year 1601.
const BEFORE_1970: Duration = Duration::from_secs(11_644_473_600);

/// Ends the process, and runs no further exit handler.
pub fn end_at_once(status: u8) {
    // SAFETY: it may be called at any time.
    unsafe { TerminateProcess(GetCurrentProcess(), status.into()) };
}

/// Whether this process was told to ignore the signal with this number. Windows passes no such setting on.
pub fn ignores(_signal: i32) -> bool {
    false
}

/// The system's number for the current thread.
pub fn thread_id() -> u32 {
    // SAFETY: the call has no conditions.
    unsafe { GetCurrentThreadId() }
}

/// How long ago the process started.
pub fn age() -> Option<Duration> {
    // SAFETY: the call has no conditions.
    start_time(unsafe { GetCurrentProcess() }).elapsed().ok()
}

/// The processor time that the current thread has used. It grows in steps of about 16 ms.
pub fn thread_cpu_time() -> Duration {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call fills those four.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut start, &mut end, &mut kernel, &mut user) };
    duration(kernel) + duration(user)
}

pub(super) fn start_time(process: HANDLE) -> SystemTime {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call fills those four, and checks the handle.
    unsafe { GetProcessTimes(process, &mut start, &mut end, &mut kernel, &mut user) };
    SystemTime::UNIX_EPOCH + duration(start).saturating_sub(BEFORE_1970)
}

/// The unit is a tenth of a microsecond.
fn duration(time: FILETIME) -> Duration {
    Duration::from_micros((u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)) / 10)
}
