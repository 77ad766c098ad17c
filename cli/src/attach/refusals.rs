//! Why a process cannot be attached to, in words that are right on every system.

use std::time::{Duration, Instant};

use super::counters::Counters;
use super::jvm_flags::JvmFlags;
use super::progress::Progress;
use crate::outcome::Problem;

/// How long to wait for a JVM that is still starting.
const START_UP_TIMEOUT: Duration = Duration::from_secs(10);

/// Calls `inspect` until it finds that the JVM has started.
pub fn await_start<T>(
    pid: u32,
    progress: &mut Progress,
    inspect: impl Fn() -> Result<Option<T>, String>,
) -> Result<T, Problem> {
    let start = Instant::now();
    while start.elapsed() < START_UP_TIMEOUT {
        match inspect()? {
            Some(jvm) => return Ok(jvm),
            None => progress.sleep(&format!("waiting for JVM {pid} to finish starting"))?,
        }
    }
    Err(format!("process {pid} has not finished starting a JVM; try again when it has").into())
}

pub fn check_attach_is_allowed(
    pid: u32,
    counters: Option<&Counters>,
    flags: &JvmFlags,
) -> Result<(), String> {
    let is_allowed = counters.and_then(Counters::attach_is_allowed);
    match is_allowed.unwrap_or_else(|| flags.boolean("DisableAttachMechanism") != Some(true)) {
        true => Ok(()),
        false => Err(attach_is_disabled(pid)),
    }
}

pub fn attach_is_disabled(pid: u32) -> String {
    format!(
        "JVM {pid} runs with -XX:+DisableAttachMechanism; start it without that flag, or with `heapsets run`"
    )
}

pub fn no_such_process(pid: u32) -> String {
    format!("there is no process {pid}; `heapsets ps` lists the JVMs")
}

pub fn not_a_jvm(pid: u32, program: &str) -> String {
    format!("process {pid} ({program}) is not a JVM; `heapsets ps` lists the JVMs")
}

pub fn is_openj9(pid: u32) -> String {
    format!("JVM {pid} is OpenJ9, which attaches in another way; use `heapsets run`")
}

#[cfg(unix)]
pub fn is_stopped(pid: u32) -> String {
    format!("JVM {pid} is stopped, and cannot answer; `kill -CONT {pid}` lets it go on")
}
