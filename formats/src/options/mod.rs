//! The agent's option string. It has the same syntax at start-up and through jcmd.

mod parser;
#[cfg(test)]
mod tests;
mod trace;
mod types;
mod values;

pub use trace::{Decorators, Level, TraceOptions};
pub use types::{Command, Format, Keep, Options, Output, Period, Sampling, SnapshotMode, Triggers, Walker};
pub use values::{duration, interval};
