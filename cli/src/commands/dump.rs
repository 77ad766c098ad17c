//! `heapsets dump`: a report from a running JVM.

use heapsets_formats::options::Format;

use super::flags::{CaptureFlags, OutFlag, SetFlags, TargetFlags};
use crate::attach::{Request, Wanted};
use crate::json_report::JsonReport;
use crate::outcome::{DONE, ERROR, Outcome, status_for_report};

const EXAMPLES: &str = "\
Examples:
  heapsets dump 4242
  heapsets dump 4242 --class '*.Session' --values
  heapsets dump 4242 --out heap-%n.json      for `heapsets diff`
  heapsets dump com.example.Shop --sets leaks
  heapsets dump 4242 --sets sessions.xml --out sessions.html --max-pause 2s";

/// Report on the heap of a running JVM
///
/// The JVM need not have been started with the agent. With no sets, the report shows what retains the most
/// memory, and the sets that the JVM was started with, if any. The exit status is 4 if a budget is broken.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    sets: SetFlags,
    /// Do not let a set pass if a name in it matches nothing
    ///
    /// A set with a budget is then inconclusive, and the exit status is 4, if one of its fields, enum constants or
    /// generations matches nothing, or if one of its classes is neither loaded nor on the JVM's class path.
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    out: OutFlag,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    capture: CaptureFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let sets = arguments.sets.read()?.files;
    let files = arguments.out.files()?;
    let mut options = arguments.capture.options(sets.is_empty() || files.has(Format::Html))?;
    options.flag_if(arguments.strict, "strict");
    options.flag("dump");
    let target = arguments.target.target()?;
    let pid = target.pid;
    let is_stored = arguments.json || files.has(Format::Json);
    let wanted = if is_stored { Wanted::FullReport } else { Wanted::BriefReport };
    let response = target.send(Request { options, sets: &sets, wanted })?;
    let Some(json) = response.report else {
        // An older agent refuses the options that it does not know.
        let new_flags = [(arguments.strict, "--strict"), (arguments.capture.has_values(), "--values")];
        let new_flag = new_flags.into_iter().find(|&(is_given, _)| is_given);
        return Err(new_flag.map_or_else(|| response.problem(), |(_, flag)| response.problem_with_new(flag)));
    };
    let report =
        JsonReport::parse(json).map_err(|reason| format!("cannot read the agent's report: {reason}"))?;

    response.log.print(&[report.report()]);
    files.write_and_print(|format| report.render(format), pid, arguments.json)?;
    Ok(match status_for_report(report.report()) {
        DONE if !response.is_done => ERROR,
        status => status,
    })
}
