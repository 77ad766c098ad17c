//! The system's allocator takes large blocks straight from the kernel, and gives them back when they are freed.

pub use std::alloc::System as Allocator;

/// Gives freed memory back to the system, where the allocator does not do so by itself.
pub fn release_free_memory() {}
