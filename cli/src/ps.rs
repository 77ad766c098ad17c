//! `heapsets ps`: the JVMs of this machine.

use heapsets_formats::text::printable;
use serde::Serialize;

use crate::outcome::{DONE, Outcome};
use crate::output;
use crate::process::{self, Counters, Process};

/// List the running JVMs
///
/// It only reads /proc. Of another user's JVM it can tell neither the version nor whether the agent is loaded.
#[derive(clap::Args)]
pub struct Arguments {
    /// Look only at these processes
    #[arg(value_name = "PID")]
    pids: Vec<u32>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    jvms: Vec<Jvm>,
}

#[derive(Serialize)]
struct Jvm {
    pid: u32,
    user: String,
    java: Option<String>,
    agent: Option<bool>,
    main: String,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut pids = arguments.pids.clone();
    if pids.is_empty() {
        let entries = std::fs::read_dir("/proc").map_err(|error| format!("cannot read /proc: {error}"))?;
        pids.extend(entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok()));
    }
    pids.sort_unstable();
    pids.dedup();
    let jvms: Vec<_> = pids.into_iter().filter_map(Jvm::of).collect();
    if arguments.json {
        output::print_json(&Listing { jvms })?;
    } else if jvms.is_empty() {
        output::say("no JVM found");
    } else {
        output::print(&table(&jvms))?;
    }
    Ok(DONE)
}

impl Jvm {
    fn of(pid: u32) -> Option<Self> {
        let process = Process::open(pid).ok()?;
        let status = process.status().ok().filter(|status| status.process == pid && !status.has_ended())?;
        let mappings = process.mappings().ok();
        let seems_jvm =
            || status.name == "java" || process.thread_names().iter().any(|name| name == "VM Thread");
        if !mappings.as_ref().map_or_else(seems_jvm, |mappings| mappings.have_jvm()) {
            return None;
        }
        let counters = || Counters::of(&status, mappings.as_ref()?, &process.root().ok()?);
        Some(Self {
            pid,
            user: process::user_name(status.user).unwrap_or_else(|| status.user.to_string()),
            java: counters().and_then(|counters| counters.java_version()),
            agent: mappings.as_ref().map(|mappings| mappings.agents().next().is_some()),
            main: process::main_of(&process.arguments()).to_owned(),
        })
    }
}

fn table(jvms: &[Jvm]) -> String {
    let row = |jvm: &Jvm| {
        let agent = jvm.agent.map_or("?", |loaded| if loaded { "yes" } else { "no" });
        [&jvm.pid.to_string(), &jvm.user, jvm.java.as_deref().unwrap_or("?"), agent, &jvm.main].map(printable)
    };
    let mut rows = vec![["PID", "USER", "JAVA", "AGENT", "MAIN"].map(str::to_owned)];
    rows.extend(jvms.iter().map(row));
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[pid, user, java, agent, main]: &[String; 5]| {
        format!("{pid:>a$}  {user:<b$}  {java:<c$}  {agent:<d$}  {main}\n")
    };
    rows.iter().map(line).collect()
}
