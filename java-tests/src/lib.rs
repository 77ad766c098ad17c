//! Runs the programs of `programs/` in real JVMs, with the release build of the agent.
//!
//! A program and its test take turns: the program prints a line and waits for one. Every JVM runs under
//! `-Xcheck:jni`, whose warnings go to standard output, where any line that a test does not expect fails it.

mod attach;
mod build;
#[cfg(target_os = "linux")]
mod display;
mod dist;
mod jdk;
mod jvm;
mod missing;
mod reports;
#[cfg(target_os = "linux")]
mod service;
mod traces;

pub use attach::{PATIENCE, load_into};
pub use build::{
    agent_library, async_profiler, build_tool, classes, command, debug_library, jacoco_agent, other_library,
    repository,
};
#[cfg(target_os = "linux")]
pub use display::Display;
pub use dist::{ODD_NAME, class_path, compile, dist};
pub use jdk::{Jdk, QUICK_JVM, jdks, jdks_since, jdks_where};
pub use jvm::{Ended, Jvm, Launch, is_emulated, snapshot_modes};
#[cfg(target_os = "linux")]
pub use missing::has_containers;
pub use missing::missing_tool;
pub use reports::{Lookup, holders, objects, sets, within};
#[cfg(target_os = "linux")]
pub use service::Service;
pub use traces::{JVM_LOG, Trace};
