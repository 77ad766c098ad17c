//! The messages that say why a run has no report from a JVM.

use std::ffi::OsString;

use crate::attach::{JvmFlags, Supervisor, has_agent};
use crate::outcome::DONE;

/// For a run in which no agent has started. `variable` is the one that has the agent, and `status` is the command's.
pub fn why_no_jvm_started(command: &[OsString], variable: &str, status: u8) -> String {
    let advice = "a JVM that writes a class data sharing archive accepts no native agent at start-up. Leave the flag \
                  out of this run, or use `heapsets dump` while the JVM runs";
    if status == DONE {
        format!(
            "no JVM reported: the command started none, or only where {variable} does not reach, as in a container, \
             under sudo, in a daemon that was running already or in a script that replaces the variable"
        )
    } else if let Some(flag) = archiving_flag(command) {
        format!("no JVM reported, because of {flag}: {advice}")
    } else {
        format!(
            "no JVM reported: the command failed with status {status} before any JVM had loaded the agent, so look at \
             its own messages. If they speak of CDS dumping, the cause is a flag such as -XX:ArchiveClassesAtExit: \
             {advice}"
        )
    }
}

/// For a JVM whose agent has started.
pub fn why_no_report(pid: u32, supervisor: &Supervisor, is_strict: bool) -> String {
    if !has_agent(pid) {
        // An agent that refuses to start says why on the JVM's standard error. Its log is empty, like that of a
        // JVM that was killed, so the command cannot tell the two apart.
        let older_agent = ". If it printed that `strict` is unknown, it was also given the agent of an older \
                           heapsets release; remove that agent, or leave out --strict";
        let advice = if is_strict { older_agent } else { "" };
        format!("JVM {pid} ended without a report: it did not start, was killed or crashed{advice}")
    } else if supervisor.command_was_signalled() {
        format!(
            "JVM {pid} is still running, so it has not reported: a signal ended the command that started it. A script \
             passes no signal on to java unless it starts it with `exec java …`; `kill {pid}` ends this JVM"
        )
    } else {
        format!(
            "JVM {pid} is still running, so it has not reported; have the command wait for it, or turn off the \
             daemon (gradle --no-daemon)"
        )
    }
}

pub fn folder_was_removed(folder: &str) -> String {
    format!(
        "the temporary folder {folder} was removed or emptied during the run, so reports may be lost, and no further \
         JVM could start; with --tmpdir, name a folder that nothing cleans up"
    )
}

/// Looks in the command line and the environment. A flag inside a script is not found.
fn archiving_flag(command: &[OsString]) -> Option<&'static str> {
    let arguments: Vec<_> = command.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let variables =
        std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    JvmFlags::new(&variables.collect::<Vec<_>>(), &arguments, None).archiving_flag()
}
