//! What tests need to know of a forked copy, and of the process that it was made from.

use std::fs::{read_dir, read_link, read_to_string, write};
use std::io;

use super::mappings;

/// What each descriptor of a process leads to, such as a path or `pipe:[1234]`.
pub fn open_files(pid: u32) -> io::Result<Vec<String>> {
    let targets =
        read_dir(format!("/proc/{pid}/fd"))?.flatten().filter_map(|entry| read_link(entry.path()).ok());
    Ok(targets.map(|target| target.to_string_lossy().into_owned()).collect())
}

/// The number of mappings through which a process can write to memory that others see.
pub fn shared_writable_mappings(pid: u32) -> io::Result<usize> {
    let all = mappings::parse(&read_to_string(format!("/proc/{pid}/maps"))?);
    Ok(all.iter().filter(|it| it.is_shared && it.is_writable).count())
}

/// Whether the kernel would kill this process before any other when memory runs out.
pub fn is_killed_first(pid: u32) -> io::Result<bool> {
    Ok(read_to_string(format!("/proc/{pid}/oom_score_adj"))?.trim() == "1000")
}

/// Changes how much a process reads as used, after it was started with `pretend_memory_limit`.
pub fn pretend_memory_in_use(pid: u32, used: u64) -> io::Result<()> {
    let files = ["memory.current", "memory/memory.usage_in_bytes"];
    files
        .iter()
        .try_for_each(|file| write(format!("/proc/{pid}/root/sys/fs/cgroup/{file}"), used.to_string()))
}
