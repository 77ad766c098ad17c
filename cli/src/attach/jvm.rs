//! Makes sure that a process is a JVM that can be attached to. SIGQUIT, which wakes one, ends most others.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::identity;
use super::progress::Progress;
use crate::outcome::Problem;
use crate::process::{Counters, Mappings, Process, Root, Status};

/// How long a JVM that is starting may take.
const START_UP: Duration = Duration::from_secs(10);
/// The variables from which a JVM takes flags before, and after, those of its command line.
const FLAGS_BEFORE: [&str; 2] = ["JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS="];
const FLAGS_AFTER: [&str; 1] = ["_JAVA_OPTIONS="];

/// A HotSpot JVM that has finished starting, and allows attaching.
pub struct Jvm {
    pub process: Process,
    pub status: Status,
    pub mappings: Mappings,
    pub root: Root,
    /// Whether it takes SIGQUIT as the request to start listening.
    pub can_be_woken: bool,
}

impl Jvm {
    pub fn find(pid: u32, progress: &mut Progress) -> Result<Self, Problem> {
        let start = Instant::now();
        while start.elapsed() < START_UP {
            match Self::look(pid)? {
                Some(jvm) => return Ok(jvm),
                None => progress.pause(&format!("waiting for JVM {pid} to finish starting"))?,
            }
        }
        Err(format!("process {pid} has not finished starting a JVM; try again when it has").into())
    }

    /// Gives nothing while the JVM is starting.
    fn look(pid: u32) -> Result<Option<Self>, String> {
        let gone = || format!("there is no process {pid}; `heapsets ps` lists the JVMs");
        let process = Process::open(pid).map_err(|_| gone())?;
        let status = process.status().map_err(|_| gone())?;
        if status.process != pid {
            return Err(format!("{pid} is a thread of process {}; name the process", status.process));
        }
        if status.has_ended() {
            return Err(format!("process {pid} has ended"));
        }
        let unreadable = |error: io::Error| match error.kind() {
            ErrorKind::PermissionDenied => identity::denial(&status),
            _ => format!("cannot look at process {pid}: {error}"),
        };
        let mappings = process.mappings().map_err(unreadable)?;
        // The launcher's library comes first.
        if !mappings.have_jvm() && !mappings.have("libjli.so") {
            return Err(format!(
                "process {pid} ({}) is not a JVM; `heapsets ps` lists the JVMs",
                status.name
            ));
        }
        if mappings.have("libj9vm29.so") {
            return Err(format!("JVM {pid} is OpenJ9, which attaches in another way; use `heapsets run`"));
        }
        if status.is_stopped() {
            return Err(format!("JVM {pid} is stopped, and cannot answer; `kill -CONT {pid}` lets it go on"));
        }
        let root = process.root().map_err(unreadable)?;
        let counters = Counters::of(&status, &mappings, &root);
        let flags = flags(&process, counters.as_ref());
        let allows_attach = counters.as_ref().and_then(Counters::allow_attach);
        if !allows_attach.unwrap_or_else(|| setting(&flags, "DisableAttachMechanism") != Some(true)) {
            return Err(format!(
                "JVM {pid} runs with -XX:+DisableAttachMechanism; start it without that flag, or with `heapsets run`"
            ));
        }
        let leaves_signals =
            setting(&flags, "ReduceSignalUsage") == Some(true) || flags.iter().any(|flag| flag == "-Xrs");
        let has_started = match counters {
            Some(counters) => counters.say_started(),
            None => has_late_threads(&process.thread_names(), &flags, leaves_signals),
        };
        // Read anew, now that its handlers are known to be in place.
        let status = process.status().map_err(|_| gone())?;
        let can_be_woken = !leaves_signals && status.catches(Signal::QUIT);
        Ok((mappings.have_jvm() && has_started).then_some(Self {
            process,
            status,
            mappings,
            root,
            can_be_woken,
        }))
    }
}

/// Whether HotSpot has started the threads that come last in its start-up. Until then it can load no agent.
fn has_late_threads(threads: &[String], flags: &[String], leaves_signals: bool) -> bool {
    let has = |name: &str| threads.iter().any(|thread| thread == name);
    // From JDK 16 on, which the thread that deflates monitors tells.
    let will_notify = has("Monitor Deflati") && setting(flags, "UseNotificationThread").unwrap_or(true);
    (leaves_signals || has("Signal Dispatch"))
        && has("Service Thread")
        && has("VM Periodic Tas")
        && (!will_notify || has("Notification Th"))
}

/// The words of its flags, the last word on any flag coming last.
fn flags(process: &Process, counters: Option<&Counters>) -> Vec<String> {
    let environment = process.environment();
    let values = |names: &[&str]| -> Vec<String> {
        let value = |name: &&str| environment.iter().find_map(|variable| variable.strip_prefix(name));
        names.iter().filter_map(value).map(str::to_owned).collect()
    };
    let published = Vec::from_iter(counters.and_then(Counters::flags));
    let all = [values(&FLAGS_BEFORE), process.arguments(), values(&FLAGS_AFTER), published].concat();
    all.iter().flat_map(|text| text.split_whitespace()).map(|word| word.replace(['"', '\''], "")).collect()
}

fn setting(flags: &[String], name: &str) -> Option<bool> {
    flags.iter().rev().find_map(|flag| flag.strip_prefix("-XX:")?.strip_suffix(name)).map(|sign| sign == "+")
}
