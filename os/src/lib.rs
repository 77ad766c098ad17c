//! What heapsets needs from the operating system. This crate knows nothing of the JVM.
//!
//! Each system has one folder, with the same modules and functions in it. A system without a folder does not
//! compile, so that no limit or guard is ever missing silently.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(not(target_os = "linux"))]
compile_error!("heapsets has been ported only to Linux");
