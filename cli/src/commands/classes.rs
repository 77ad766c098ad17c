//! `heapsets classes`: analyses a class trace.

use std::path::PathBuf;
use std::time::Duration;

use crate::class_trace::{
    ClassList, Difference, Duplicates, Grouping, Hierarchies, Summary, Timeline, Trace, View, parse_step,
};
use crate::outcome::{DONE, Outcome};
use crate::output;

/// The number of rows in each table of the summary, when it is printed as text.
const SUMMARY_ROWS: usize = 10;

const EXAMPLES: &str = "\
Examples:
  java -agentpath:LIB=classload=app.log,decorate=uptime -jar app.jar
  heapsets classes app.log
  heapsets classes app.log --by jar --json
  heapsets classes app.log --hierarchy java.util.AbstractList
  heapsets classes before.log --diff after.log
  heapsets classes app.log --cds-list > app.classlist

LIB is the path of the agent's library.";

/// Analyse a class trace, or turn it into a CDS class list
///
/// With no option, it sums up classes and bytes by loader, jar and package.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file written by the agent's `classload` option
    trace: PathBuf,
    /// List the classes and bytes of every loader, jar or package
    #[arg(long, group = "view", value_name = "GROUP")]
    by: Option<Grouping>,
    /// List the names that several loaders define, and say whether their bytes differ
    #[arg(long, group = "view")]
    duplicates: bool,
    /// Show the supertypes and the loaded subtypes of a class; `*` matches any run of characters
    #[arg(long, group = "view", value_name = "CLASS")]
    hierarchy: Option<String>,
    /// Show loading over time; the trace needs decorate=uptime
    #[arg(long, group = "view")]
    timeline: bool,
    /// The length of each step of the timeline, such as 100ms [default: about a twentieth of the trace]
    #[arg(long, value_name = "DURATION", value_parser = parse_step)]
    step: Option<Duration>,
    /// List the classes that a later trace adds, removes or changes
    #[arg(long, group = "view", value_name = "LATER")]
    diff: Option<PathBuf>,
    /// Print a class list for -Xshare:dump -XX:SharedClassListFile
    #[arg(long, group = "view", conflicts_with_all = ["json", "top"])]
    cds_list: bool,
    /// Show only the N largest groups of the summary or of --by [default: all; 10 in the summary as text]
    #[arg(long, value_name = "N", conflicts_with_all = ["duplicates", "hierarchy", "timeline", "diff"])]
    top: Option<usize>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let &Arguments { json, top, step, .. } = arguments;
    if step.is_some() && !arguments.timeline {
        return Err("--step is the step of a timeline; add --timeline".to_owned().into());
    }
    let trace = Trace::read(&arguments.trace)?;
    if let Some(grouping) = arguments.by {
        print(&Summary::new(&trace, &[grouping], top), json)?;
    } else if arguments.duplicates {
        print(&Duplicates::new(&trace), json)?;
    } else if let Some(pattern) = &arguments.hierarchy {
        print(&Hierarchies::new(&trace, pattern)?, json)?;
    } else if arguments.timeline {
        print(&Timeline::new(&trace, step)?, json)?;
    } else if let Some(later) = &arguments.diff {
        print(&Difference::new(&trace, &Trace::read(later)?), json)?;
    } else if arguments.cds_list {
        let list = ClassList::new(&trace);
        list.omissions().for_each(|omission| output::say(&omission));
        output::print(&list.text)?;
    } else {
        print(&Summary::new(&trace, &Grouping::ALL, top.or((!json).then_some(SUMMARY_ROWS))), json)?;
    }
    Ok(DONE)
}

fn print(view: &impl View, as_json: bool) -> Result<(), String> {
    if as_json { output::print_json(view) } else { output::print(&view.text()) }
}
