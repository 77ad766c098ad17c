//! One module for each verb. Each has the verb's `Arguments`, and a `run` function.

pub mod analyze;
pub mod check;
pub mod classes;
pub mod completions;
pub mod diff;
pub mod dump;
pub mod generation;
pub mod periodic;
pub mod ps;
pub mod report;
pub mod run;
pub mod sets;
pub mod watch;

mod flags;
