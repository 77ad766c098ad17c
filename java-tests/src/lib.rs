//! Runs the programs of `programs/` in real JVMs, with the release build of the agent.
//!
//! A program and its test take turns: the program prints a line and waits for one. Every JVM runs under
//! `-Xcheck:jni`, whose warnings go to standard output, where any line that a test does not expect fails it.

mod attach;
mod build;
mod display;
mod dist;
mod jdk;
mod jvm;
mod missing;
mod reports;
mod service;
mod traces;

pub use attach::{PATIENCE, load_into};
pub use build::{
    agent_library, async_profiler, classes, command, debug_library, jacoco_agent, other_library, repository,
};
pub use display::Display;
pub use dist::{compile, dist};
pub use jdk::{Jdk, QUICK_JVM, jdks, jdks_since, jdks_where};
pub use jvm::{Ended, Jvm, Launch};
pub use missing::{has_containers, missing_tool};
pub use reports::{Lookup, holders, objects, sets, within};
pub use service::Service;
pub use traces::{JVM_LOG, Trace};
