//! The agent in forked JVMs, on every JDK found.

mod allocations;
mod conditions;
mod copies;
mod elements;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod embedded;
mod errors;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod faults;
mod generations;
mod growth_option;
mod heap_trigger;
mod jni_references;
mod leaks;
mod limits;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod lost_ui;
mod native_method;
mod panics;
mod side_effects;
mod strict;
mod trace;
mod trace_file;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod trace_programs;
mod triggers;
