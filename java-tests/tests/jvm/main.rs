//! The agent in forked JVMs, on every JDK found.

mod allocations;
mod conditions;
mod copies;
mod elements;
#[cfg(target_os = "linux")]
mod embedded;
mod errors;
#[cfg(target_os = "linux")]
mod faults;
mod generations;
mod growth_option;
mod heap_trigger;
mod jni_references;
mod leaks;
mod limits;
#[cfg(target_os = "linux")]
mod lost_ui;
mod native_method;
mod panics;
mod side_effects;
mod strict;
mod trace;
mod trace_file;
#[cfg(target_os = "linux")]
mod trace_programs;
mod triggers;
