//! Replaces the exit status of the process that the JVM runs in.
//!
//! JVMTI cannot set the status, and exiting inside its last event would skip other agents and the JVM's clean-up. So
//! an exit handler does it. That ends the process before the C library has written the buffers of native code, and so
//! they are written here.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Once, mpsc};
use std::thread;
use std::time::Duration;

use crate::system::process::end_at_once;

/// How long to wait for the buffers to be written.
const FLUSHING: Duration = Duration::from_secs(2);
/// Windows runs the exit handlers of a library after it has ended all other threads. One of those may have had the
/// lock of a stream, and an attempt to take such a lock ends the process with the old status.
const HANDLER_CAN_FLUSH: bool = cfg!(unix);
/// Zero leaves the program's own status.
static STATUS: AtomicU8 = AtomicU8::new(0);

/// Has the process end with `status`, or for `None` with the program's own.
///
/// Exit handlers run last to first: call this early with `None`, to skip the fewest. The caller must have called
/// [`keep_loaded`](crate::libraries::keep_loaded).
pub fn replace(status: Option<u8>) {
    static HANDLER: Once = Once::new();
    // SAFETY: the library is never unloaded, so the handler stays.
    HANDLER.call_once(|| unsafe {
        libc::atexit(at_exit);
    });
    STATUS.store(status.unwrap_or(0), Ordering::SeqCst);
    if status.is_some() && !HANDLER_CAN_FLUSH {
        flush_native_streams();
    }
}

extern "C" fn at_exit() {
    let status = STATUS.load(Ordering::SeqCst);
    if status != 0 {
        if HANDLER_CAN_FLUSH {
            flush_native_streams();
        }
        end_at_once(status);
    }
}

/// `fflush` waits for the lock of every stream, which a thread that is reading one may never give up.
fn flush_native_streams() {
    let (flushed, done) = mpsc::channel();
    // SAFETY: null flushes all streams, as `exit` would.
    let flush = move || flushed.send(unsafe { libc::fflush(std::ptr::null_mut()) });
    if thread::Builder::new().spawn(flush).is_ok() {
        let _ = done.recv_timeout(FLUSHING);
    }
}
