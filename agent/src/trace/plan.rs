//! A trace whose file is open, and which has not begun yet.

use std::sync::OnceLock;

use heapsets_formats::options::TraceOptions;

use super::clock::Clock;
use super::file::TraceFile;
use crate::log::Log;

/// The name of the trace's file, once there is one.
static CLAIMED: OnceLock<String> = OnceLock::new();

pub struct Plan {
    pub options: TraceOptions,
    pub file: TraceFile,
    pub clock: Clock,
    pub is_attached: bool,
    pub log: Log,
}

impl Plan {
    /// Gives `None` if the options ask for no trace.
    pub fn new(options: &TraceOptions, is_attached: bool, log: &Log) -> Result<Option<Self>, String> {
        let Some(pattern) = &options.file else { return Ok(None) };
        if let Some(name) = CLAIMED.get() {
            return Err(format!("this JVM already has a class trace, {name}; leave out `classload`"));
        }
        let file = TraceFile::create(&pattern.path(1), !is_attached)?;
        CLAIMED.get_or_init(|| file.name().to_owned());
        let clock = if is_attached { Clock::of_process() } else { Clock::starting_now() };
        Ok(Some(Self { options: options.clone(), file, clock, is_attached, log: log.clone() }))
    }
}

pub fn cannot_trace(error: impl std::fmt::Display) -> String {
    format!("cannot trace class loading: {error}")
}
