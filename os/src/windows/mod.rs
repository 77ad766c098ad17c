//! Windows 10 and later, on x86-64.

pub mod allocator;
pub mod descendants;
pub mod files;
pub mod guarded_reads;
pub mod loader;
pub mod memory_left;
pub mod other_processes;
pub mod pipes;
pub mod process;
pub mod remote_calls;
mod results;
pub mod text;
