//! Finds the JVMs of this machine, without any effect on them.

use heapsets_os::other_processes::{Process, ids};

use super::jvm::{Libraries, counter_files, counters};
use super::mechanism;
use crate::attach::command_line::main_of;
use crate::attach::counters::Counters;
use crate::attach::listing::ListedJvm;

/// Lists the JVMs among `pids`, or all JVMs if that is empty, in the order of their pids.
///
/// It would take too long to list the libraries of every process. So without `pids`, a JVM is found only if it
/// publishes performance counters, or if its program is the usual launcher.
pub fn list_jvms(pids: &[u32]) -> Result<Vec<ListedJvm>, String> {
    let mut pids = pids.to_vec();
    if pids.is_empty() {
        pids = ids().map_err(|error| format!("cannot list the processes: {error}"))?;
        pids.retain(|&pid| Process::open(pid).is_ok_and(|process| is_launcher(&process)));
        pids.extend(counter_files().map(|(pid, _)| pid));
    }
    pids.sort_unstable();
    pids.dedup();
    Ok(pids.into_iter().filter_map(describe).collect())
}

/// Whether the process is running, and has the agent loaded.
pub fn has_agent(pid: u32) -> bool {
    let libraries = Process::open(pid).and_then(|process| Libraries::of(&process));
    libraries.is_ok_and(|libraries| libraries.agents().next().is_some())
}

/// Returns `None` if the process is not a running JVM.
fn describe(pid: u32) -> Option<ListedJvm> {
    let process = Process::open(pid).ok().filter(|process| !process.has_ended())?;
    let libraries = Libraries::of(&process).ok();
    // The libraries of another user's process cannot be read, but its name can.
    if !libraries.as_ref().map_or_else(|| is_launcher(&process), |libraries| libraries.contains("jvm")) {
        return None;
    }
    let (counters, (arguments, _)) = (counters(pid), mechanism::arguments_and_environment(&process));
    let published_main = counters.as_ref().and_then(Counters::main);
    let given_main = Some(main_of(&arguments).to_owned()).filter(|main| !main.is_empty());
    Some(ListedJvm {
        pid,
        user: mechanism::user_name(&process),
        java: counters.as_ref().and_then(Counters::java_version),
        agent: libraries.map(|libraries| libraries.agents().next().is_some()),
        main: given_main.or(published_main.clone()).unwrap_or_else(|| process.name()),
        published_main,
    })
}

fn is_launcher(process: &Process) -> bool {
    ["java", "javaw"].iter().any(|name| name.eq_ignore_ascii_case(&process.name()))
}
