//! Turns options, events and calls from Java into commands, and carries those out.
//!
//! To follow one report, read `agent`, `settings`, `commands` and `reporting`.

pub mod java_api;

mod agent;
mod caller;
mod class_path;
mod commands;
mod growth;
mod heap_gauge;
mod heap_trigger;
mod large_arrays;
mod loader_details;
mod outputs;
mod periodic;
mod program;
mod reporting;
mod requests;
mod sampling;
mod settings;

pub use agent::Agent;
pub use commands::Status;
