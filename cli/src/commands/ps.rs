//! `heapsets ps`: the JVMs of this machine.

use heapsets_formats::text::{printable, shortened};
use serde::Serialize;

use crate::attach::{ListedJvm, list_jvms};
use crate::outcome::{DONE, Outcome};
use crate::output;

/// List the running JVMs
///
/// It has no effect on the JVMs. For another user's JVM it cannot show the version, or whether the agent is loaded.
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
    jvms: Vec<ListedJvm>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let jvms = list_jvms(&arguments.pids)?;
    if arguments.json {
        output::print_json(&Listing { jvms })?;
    } else if jvms.is_empty() {
        output::say("no JVM found");
    } else {
        output::print(&table(&jvms))?;
    }
    Ok(DONE)
}

fn table(jvms: &[ListedJvm]) -> String {
    let row = |jvm: &ListedJvm| {
        let agent = jvm.agent.map_or("?", |loaded| if loaded { "yes" } else { "no" });
        let main = shortened(&jvm.main);
        [&jvm.pid.to_string(), &jvm.user, jvm.java.as_deref().unwrap_or("?"), agent, &main].map(printable)
    };
    let mut rows = vec![["PID", "USER", "JAVA", "AGENT", "MAIN"].map(str::to_owned)];
    rows.extend(jvms.iter().map(row));
    let [pid_width, user_width, java_width, agent_width] =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[pid, user, java, agent, main]: &[String; 5]| {
        format!(
            "{pid:>pid_width$}  {user:<user_width$}  {java:<java_width$}  {agent:<agent_width$}  {main}\n"
        )
    };
    rows.iter().map(line).collect()
}
