//! Checks that a process is a JVM that can be attached to. Attaching sends SIGQUIT, which ends most other programs.

use std::io::{self, ErrorKind};

use rustix::process::Signal;

use super::identity;
use super::mappings::Mappings;
use super::process::Process;
use super::root::Root;
use super::status::Status;
use crate::attach::jvm_flags::JvmFlags;
use crate::attach::progress::Progress;
use crate::attach::refusals;
use crate::outcome::Problem;

/// No JVM that has started has fewer threads.
const FEWEST_THREADS: usize = 7;

/// A HotSpot JVM that has finished starting, and allows attaching.
pub struct Jvm {
    pub process: Process,
    pub status: Status,
    pub mappings: Mappings,
    pub root: Root,
    /// Whether SIGQUIT makes the JVM start its attach listener.
    pub handles_sigquit: bool,
}

impl Jvm {
    pub fn find(pid: u32, progress: &mut Progress) -> Result<Self, Problem> {
        refusals::await_start(pid, progress, || Self::inspect(pid))
    }

    /// Returns `None` while the JVM is still starting.
    fn inspect(pid: u32) -> Result<Option<Self>, String> {
        let no_such_process = || refusals::no_such_process(pid);
        let process = Process::open(pid).map_err(|_| no_such_process())?;
        let status = process.status().map_err(|_| no_such_process())?;
        if status.pid != pid {
            return Err(format!("{pid} is a thread of process {}; name the process", status.pid));
        }
        if status.has_ended() {
            return Err(format!("process {pid} has ended"));
        }
        let unreadable = |error: io::Error| match error.kind() {
            ErrorKind::PermissionDenied => identity::permission_denied(&status),
            _ => format!("cannot look at process {pid}: {error}"),
        };
        let mappings = process.mappings().map_err(unreadable)?;
        // Early in the start-up, only the launcher's library is mapped.
        if !mappings.contains_jvm() && !mappings.contains("libjli.so") {
            return Err(refusals::not_a_jvm(pid, &status.name));
        }
        if let Some(original) = process.original_jvm() {
            return Err(format!("process {pid} is a forked copy of JVM {original}; name that one"));
        }
        if mappings.contains("libj9vm29.so") {
            return Err(refusals::is_openj9(pid));
        }
        if status.is_stopped() {
            return Err(refusals::is_stopped(pid));
        }
        let root = process.root().map_err(unreadable)?;
        let counters = mappings.counters(status.namespace_pid, &root);
        let flags = JvmFlags::new(&process.environment(), &process.arguments(), counters.as_ref());
        refusals::check_attach_is_allowed(pid, counters.as_ref(), &flags)?;
        let threads = process.thread_names();
        // The status is read again, because the JVM may have installed its signal handlers since the first read.
        let status = process.status().map_err(|_| no_such_process())?;
        // With -Xrs there is no such thread, so it outweighs an argument that only looks like that flag.
        let uses_signals =
            threads.iter().any(|name| name == "Signal Dispatch") || !flags.reduces_signal_usage();
        let handles_sigquit = uses_signals && status.catches(Signal::QUIT);
        let has_started = match counters {
            Some(counters) => counters.jvm_has_started(),
            // Early updates of JDK 8 do not name their threads. JDK 8 catches SIGQUIT only once it can load an agent.
            // With -Xrs it gets no signal from here, so a rough sign is enough.
            None if mappings.contains_jdk_8() && !threads.iter().any(|name| name == "VM Thread") => {
                handles_sigquit || (!uses_signals && threads.len() >= FEWEST_THREADS)
            }
            None => has_late_threads(&threads, &flags),
        };
        Ok((mappings.contains_jvm() && has_started).then_some(Self {
            process,
            status,
            mappings,
            root,
            handles_sigquit,
        }))
    }
}

/// Whether HotSpot has started the threads that come last in its start-up. Until then it can load no agent.
fn has_late_threads(threads: &[String], flags: &JvmFlags) -> bool {
    let has = |name: &str| threads.iter().any(|thread| thread == name);
    // The notification thread is awaited from JDK 16 on. Only those JDKs have a thread that deflates monitors.
    let expects_notification_thread =
        has("Monitor Deflati") && flags.boolean("UseNotificationThread").unwrap_or(true);
    (flags.reduces_signal_usage() || has("Signal Dispatch"))
        && has("Service Thread")
        && has("VM Periodic Tas")
        && (!expects_notification_thread || has("Notification Th"))
}
