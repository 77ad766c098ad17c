//! `heapsets watch`: captures a running JVM again and again, and says what grows.

mod pace;
mod session;
mod status_line;

use std::time::Duration;

use heapsets_formats::options::{self, Format};
use heapsets_formats::protocol::BUDGET_BROKEN;
use heapsets_formats::report::{Growth, Report};

use super::flags::{OutFlag, TargetFlags, WalkFlags};
use crate::outcome::{DONE, Outcome, Problem, WRONG_USAGE};
use crate::{growth_check, output};
use pace::Pace;
use session::{Plan, Session};

/// An interval that gives a site to a leak of some tens of kilobytes.
const SHORT_INTERVAL: u32 = 16 << 10;

const EXAMPLES: &str = "\
Examples:
  heapsets watch 4242                                         5 captures, a minute apart
  heapsets watch 4242 --allocations                           with the lines that made the objects
  heapsets watch Shop --every 10m --count 0 --out leak.html   until Ctrl-C
  heapsets watch 4242 --every 10s --count 6 --fail            in a load test";

/// Find out what grows in a running JVM, and who holds it
///
/// It needs no sets, and the JVM need not have been started with the agent. Keep the program at its usual work
/// meanwhile. On Ctrl-C, or when the JVM ends, it prints the report so far. Each --out file is written again after each
/// capture.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    target: TargetFlags,
    /// The time from the end of one capture to the next, such as 30s [default: 1m, or more after a slow capture]
    #[arg(long, value_name = "DURATION", value_parser = options::duration)]
    every: Option<Duration>,
    /// The number of captures; 0 for no limit. It takes three to tell steady growth
    #[arg(long, value_name = "N", default_value_t = 5)]
    count: usize,
    #[command(flatten)]
    out: OutFlag,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// Exit with status 4 if anything grows steadily, and with 1 if there were too few captures to tell
    #[arg(long)]
    fail: bool,
    /// Show a few keys or elements of what grows. The report then has data of the program in it
    #[arg(long)]
    values: bool,
    /// Show where the objects were made (JDK 11 and later). Until the command ends, the JVM samples one object in
    /// about every SIZE bytes that the program allocates [default: 512K]
    #[arg(long, value_name = "SIZE", require_equals = true, value_parser = options::interval)]
    allocations: Option<Option<u32>>,
    #[command(flatten, next_help_heading = "Capture")]
    walk: WalkFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    if arguments.fail && (1..Report::MIN_CAPTURES).contains(&arguments.count) {
        let message = "--fail needs a --count of 3 or more, since fewer captures cannot show steady growth";
        return Err(Problem::from(message.to_owned()).with_status(WRONG_USAGE));
    }
    let files = arguments.out.files()?;
    let mut options = arguments.walk.options()?;
    options.flag("holders");
    options.flag_if(arguments.values, "values");
    options.flag("dump");
    let mut first_options = options.clone();
    match arguments.allocations {
        Some(Some(interval)) => first_options.add("allocations", interval),
        given => first_options.flag_if(given.is_some(), "allocations"),
    }
    let target = arguments.target.target()?;
    let files = files.with_fixed_names(target.pid);
    let count = Some(arguments.count).filter(|&count| count > 0);
    let plan = Plan { first_options, options, count, pace: Pace::new(arguments.every), files };
    let (report, problem) = Session::new(target, plan)?.run()?;

    output::print(&report.render(if arguments.json { Format::Json } else { Format::Text }))?;
    let lacks_sites = |entry: &Growth| entry.steady && entry.allocations.as_ref().is_some_and(Vec::is_empty);
    if report.allocation_interval > Some(SHORT_INTERVAL) && report.growth.iter().flatten().any(lacks_sites) {
        let size = SHORT_INTERVAL >> 10;
        output::say(&format!(
            "to find the missing allocation sites, watch for longer or give --allocations={size}K"
        ));
    }
    let status = problem.map_or(DONE, Problem::print);
    let verdict = if arguments.fail { growth_check::status(&report)? } else { DONE };
    Ok(if verdict == BUDGET_BROKEN { verdict } else { status })
}
