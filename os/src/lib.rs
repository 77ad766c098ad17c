//! What heapsets needs from the operating system. This crate knows nothing of the JVM.
//!
//! Each system has one folder, and `unix/` has what Linux and macOS share. All systems have the modules below, with
//! the same functions in them. A system without a folder does not compile, so that no limit or guard is ever missing
//! silently.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(windows)]
use windows as system;

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
compile_error!("heapsets has been ported only to Linux, macOS and Windows");

pub mod exit_status;
#[cfg(not(target_os = "linux"))]
pub mod fork;
pub mod libraries;
#[cfg(any(target_os = "linux", windows))]
mod reserving;
#[cfg(test)]
mod tests;

#[cfg(target_os = "linux")]
pub use linux::{fork, sockets};
#[cfg(all(target_os = "linux", feature = "testing"))]
pub use linux::{measuring, testing};
#[cfg(not(target_os = "linux"))]
pub use system::other_processes;
pub use system::{allocator, files, guarded_reads, memory_left, process, text};
#[cfg(windows)]
pub use windows::{descendants, pipes, remote_calls};
