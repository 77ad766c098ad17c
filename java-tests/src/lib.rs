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
mod reports;
mod traces;

pub use attach::load_into;
pub use build::{agent_library, classes, command, jacoco_agent, repository};
pub use display::Display;
pub use dist::{compile, dist};
pub use jdk::{Jdk, jdks, missing_tool};
pub use jvm::{Ended, Jvm, Launch};
pub use reports::{Lookup, holders, objects, sets, within};
pub use traces::{JVM_LOG, Trace};
