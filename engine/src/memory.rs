//! Allocations that grow with the heap, and may therefore fail.
//!
//! A failed allocation normally aborts the process, and with it the JVM. Here it unwinds instead, up to
//! [`catch_out_of_memory`]. So the algorithms need no error handling of their own.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The allocator refused a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the process ran out of native memory")]
pub struct OutOfMemory;

/// Runs code of this crate, and turns a failed allocation within it into an error. A panic goes on.
pub fn catch_out_of_memory<T>(work: impl FnOnce() -> T) -> Result<T, OutOfMemory> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast() {
        Ok(error) => *error,
        Err(panic) => resume_unwind(panic),
    })
}
