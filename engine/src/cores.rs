//! The use of a second core.

use std::thread;

/// Does two jobs at once, or one after the other if the process can start no more threads.
pub fn both<A, B: Send>(own: impl FnOnce() -> A, other: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().name("heapsets".to_owned()).spawn_scoped(scope, &other);
        let own = own();
        match helper {
            Ok(helper) => (own, helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            Err(_) => (own, other()),
        }
    })
}
