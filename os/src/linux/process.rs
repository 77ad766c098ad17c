//! The process that the JVM runs in.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Once, mpsc};
use std::thread;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// How long the exit waits for the buffers of native code to be written.
const FLUSHING: Duration = Duration::from_secs(2);
/// Zero leaves the program's own status.
static STATUS: AtomicI32 = AtomicI32::new(0);

/// Has the process end with `status`, or for `None` with the program's own.
///
/// JVMTI cannot set the status, and exiting inside its last event would skip other agents and the JVM's
/// clean-up. So an exit handler does it. Handlers run last to first: call this early, to skip the fewest.
pub fn override_exit_status(status: Option<u8>) {
    extern "C" fn at_exit() {
        let status = STATUS.load(Ordering::SeqCst);
        if status != 0 {
            // `fflush` waits for the lock of every stream, which a thread that is reading one may never give up.
            let (flushed, done) = mpsc::channel();
            // SAFETY: null flushes all streams, as `exit` would.
            let flush = move || flushed.send(unsafe { libc::fflush(std::ptr::null_mut()) });
            if thread::Builder::new().spawn(flush).is_ok() {
                let _ = done.recv_timeout(FLUSHING);
            }
            // SAFETY: it may be called at any time.
            unsafe { libc::_exit(status) }
        }
    }
    static HANDLER: Once = Once::new();
    // SAFETY: the library is linked so that it is never unloaded, so the handler stays.
    HANDLER.call_once(|| unsafe {
        libc::atexit(at_exit);
    });
    STATUS.store(status.map_or(0, i32::from), Ordering::SeqCst);
}

/// The system's number for the current thread.
pub fn thread_id() -> u32 {
    rustix::thread::gettid().as_raw_nonzero().get() as u32
}

/// How long ago the process started, to a hundredth of a second.
pub fn age() -> Option<Duration> {
    // The start time is the twentieth field after the command's name, which may hold anything.
    let stat = std::fs::read("/proc/self/stat").ok()?;
    let ticks: f64 =
        String::from_utf8_lossy(&stat).rsplit(')').next()?.split_whitespace().nth(19)?.parse().ok()?;
    let now: f64 = std::fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    Duration::try_from_secs_f64(now - ticks / rustix::param::clock_ticks_per_second() as f64).ok()
}

/// The processor time that the current thread has used.
pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
