//! The JVMTI agent. docs/architecture.md has the map.
//!
//! - `entry` has the functions that the JVM calls.
//! - `control` turns options and events into commands, and carries those out.
//! - `capture` makes a snapshot of the live heap.
//! - `allocations` samples where objects are made.
//! - `trace` writes the class-load trace.

mod allocations;
mod capture;
mod control;
mod entry;
mod log;
mod trace;

use heapsets_os::allocator::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;
