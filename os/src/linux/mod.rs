//! Linux, with glibc or musl.

pub mod allocator;
pub mod fork;
pub mod guarded_reads;
pub mod loader;
#[cfg(feature = "testing")]
pub mod measuring;
pub mod memory_left;
pub mod process;
pub mod sockets;
#[cfg(feature = "testing")]
pub mod testing;

pub use crate::unix::{files, text};
