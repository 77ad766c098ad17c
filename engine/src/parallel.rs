//! The use of a second core.

use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread;

/// A heap with more objects than this is worth a second thread.
pub const LARGE_HEAP: usize = 100_000;

/// Does two jobs at once, or one after the other if the process can start no more threads.
pub fn run_in_parallel<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    // A thread that fails to start drops its closure, so the job is kept here until one of the two takes it.
    let job = Mutex::new(Some(second));
    let second = || job.lock().unwrap_or_else(PoisonError::into_inner).take().expect("it is taken once")();
    thread::scope(|scope| {
        let worker = thread::Builder::new().name("heapsets".to_owned()).spawn_scoped(scope, second);
        let first = first();
        match worker {
            // This also passes on a lack of memory in the other thread.
            Ok(worker) => (first, worker.join().unwrap_or_else(|payload| resume_unwind(payload))),
            Err(_) => (first, second()),
        }
    })
}
