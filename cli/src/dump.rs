//! `heapsets dump`: a report from a running JVM.

use clap::ValueHint;
use heapsets_formats::options::Format;
use heapsets_formats::report::Report;
use heapsets_formats::text::printable;

use crate::attach::{Request, Target};
use crate::capture::CaptureFlags;
use crate::outcome::{BUDGET_BROKEN, DONE, ERROR, Outcome};
use crate::report_files::{Document, OutFlag};
use crate::{output, sets};

const EXAMPLES: &str = "\
Examples:
  heapsets dump 4242
  heapsets dump 4242 --sets leaks
  heapsets dump 4242 --sets sessions.xml --out sessions.html --max-pause 2s";

/// Report on the heap of a running JVM
///
/// The JVM need not have been started with the agent. With no sets, the report shows what retains the most
/// memory, and the sets that the JVM was started with, if any. The exit status is 4 if a budget is broken.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// A set file, or a name that `heapsets sets` lists; repeatable
    #[arg(long, short, value_name = "SETS", value_hint = ValueHint::FilePath)]
    sets: Vec<String>,
    #[command(flatten)]
    out: OutFlag,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    capture: CaptureFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let sets = sets::read(&arguments.sets)?;
    let files = arguments.out.check()?;
    let mut options = arguments.capture.options(sets.is_empty() || files.have_html())?;
    options.flag("dump");
    let answer = arguments.target.ask(Request { options, sets: &sets, wants_report: true })?;
    let Some(json) = answer.report else { return Err(answer.problem()) };
    let document =
        Document::parse(json).map_err(|reason| format!("cannot read the agent's report: {reason}"))?;

    output::relay(&news(&answer.log, &document.report));
    let written = files.write_all(&document, arguments.target.pid);
    output::print(&document.render(if arguments.json { Format::Json } else { Format::Text }))?;
    written?;
    Ok(match document.report.failures().next() {
        Some(_) => BUDGET_BROKEN,
        None if answer.done => DONE,
        None => ERROR,
    })
}

/// The lines of the agent's log that the report does not have too.
pub fn news(log: &str, report: &Report) -> String {
    let warnings = report.warnings.iter().map(|warning| format!("warning: {warning}"));
    let repeated = warnings.chain(report.failures().map(|set| set.headline()));
    let repeated: Vec<_> = repeated.map(|line| format!("heapsets: {}", printable(&line))).collect();
    log.lines()
        .filter(|line| !repeated.iter().any(|known| known == line))
        .flat_map(|line| [line, "\n"])
        .collect()
}
