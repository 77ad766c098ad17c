//! macOS 11 and later.

pub mod allocator;
pub mod guarded_reads;
pub mod loader;
pub mod memory_left;
pub mod other_processes;
pub mod process;
mod sysctl;

pub use crate::unix::{files, text};
