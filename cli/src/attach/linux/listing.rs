//! Finds the JVMs of this machine, without any effect on them.

use super::process::Process;
use crate::attach::command_line::main_of;
use crate::attach::counters::Counters;
use crate::attach::listing::ListedJvm;
use crate::attach::unix::users::user_name;

/// Lists the JVMs among `pids`, or all JVMs if that is empty, in the order of their pids.
pub fn list_jvms(pids: &[u32]) -> Result<Vec<ListedJvm>, String> {
    let mut pids = pids.to_vec();
    if pids.is_empty() {
        let entries = std::fs::read_dir("/proc").map_err(|error| format!("cannot read /proc: {error}"))?;
        pids.extend(entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok()));
    }
    pids.sort_unstable();
    pids.dedup();
    Ok(pids.into_iter().filter_map(describe).collect())
}

/// Whether the process is running, and has the agent loaded.
pub fn has_agent(pid: u32) -> bool {
    let mappings = Process::open(pid).and_then(|process| process.mappings());
    mappings.is_ok_and(|mappings| mappings.agents().next().is_some())
}

/// Returns `None` if the process is not a running JVM.
fn describe(pid: u32) -> Option<ListedJvm> {
    let process = Process::open(pid).ok()?;
    let status = process.status().ok().filter(|status| status.pid == pid && !status.has_ended())?;
    let mappings = process.mappings().ok();
    let is_jvm = match &mappings {
        Some(mappings) => mappings.contains_jvm(),
        // The mappings of another user's process cannot be read, but its names can.
        None => status.name == "java" || process.thread_names().iter().any(|name| name == "VM Thread"),
    };
    if !is_jvm || process.original_jvm().is_some() {
        return None;
    }
    let counters = || mappings.as_ref()?.counters(status.namespace_pid, &process.root().ok()?);
    let counters = counters();
    Some(ListedJvm {
        pid,
        user: user_name(status.user).unwrap_or_else(|| status.user.to_string()),
        java: counters.as_ref().and_then(Counters::java_version),
        agent: mappings.as_ref().map(|mappings| mappings.agents().next().is_some()),
        main: main_of(&process.arguments()).to_owned(),
        published_main: counters.as_ref().and_then(Counters::main),
    })
}
