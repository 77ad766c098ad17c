//! What benchmarks need to measure a process together with its children. The product does not use this module.

use std::io;
use std::process::Command;

use rustix::process::{Pid, Resource, Rlimit, prlimit};

/// The physical memory of a process, with regard to the pages that it shares.
#[derive(Debug, Clone, Copy, Default)]
pub struct SharedMemory {
    /// Its proportional set size in bytes: each page is divided among the processes that have it. So the figures of
    /// a process and its forked copy can be added.
    pub proportional: u64,
    /// The bytes that no other process has.
    pub private: u64,
}

/// The kernel reads the page tables for this, which takes a few milliseconds for each gigabyte.
pub fn shared_memory(pid: u32) -> io::Result<SharedMemory> {
    let totals = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup"))?;
    let bytes = |key: &str| {
        let value = |line: &str| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok();
        let kilobytes = totals.lines().find_map(value).ok_or_else(|| io::Error::other(format!("no {key}")));
        kilobytes.map(|kilobytes| kilobytes * 1024)
    };
    Ok(SharedMemory {
        proportional: bytes("Pss:")?,
        private: bytes("Private_Clean:")? + bytes("Private_Dirty:")?,
    })
}

/// The processes whose parent is `pid`.
pub fn children(pid: u32) -> io::Result<Vec<u32>> {
    let parent_of = |process: u32| {
        let status = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        // The name is in parentheses, and may have any character. The state and the parent follow it.
        status.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse::<u32>().ok()
    };
    let processes =
        std::fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    Ok(processes.filter(|&process| parent_of(process) == Some(pid)).collect())
}

/// Lets a running process reserve at most this many bytes of addresses in all.
pub fn limit_address_space(pid: u32, bytes: u64) -> io::Result<()> {
    let process = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
    prlimit(Some(process), Resource::As, Rlimit { current: Some(bytes), maximum: Some(bytes) })?;
    Ok(())
}

/// Runs a command that must succeed, and returns the most memory that it had resident, in bytes.
pub fn run_for_peak_memory(command: &mut Command) -> io::Result<u64> {
    let (pid, mut status) = (command.spawn()?.id() as libc::pid_t, 0);
    // SAFETY: zeros are a valid `rusage`, and the call writes only to that and to `status`.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(pid, &raw mut status, 0, &raw mut usage), usage)
    };
    match (waited, status) {
        (-1, _) => Err(io::Error::last_os_error()),
        (_, 0) => Ok(usage.ru_maxrss as u64 * 1024),
        _ => Err(io::Error::other(format!("it ended with the status {status:#x}"))),
    }
}
