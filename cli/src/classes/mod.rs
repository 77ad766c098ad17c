//! `heapsets classes`: what a class trace says.

mod cds;
mod diff;
mod duplicates;
mod files;
mod groups;
mod hierarchy;
mod table;
mod timeline;
mod trace;

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::output;
use groups::Grouping;
use trace::Trace;

/// The version of the JSON results.
const FORMAT: u32 = 1;
/// The rows of each table in the summary as text.
const SUMMARY_ROWS: usize = 10;

const EXAMPLES: &str = "\
Examples:
  java -agentpath:/path/to/libheapsets.so=classload=app.log,decorate=uptime -jar app.jar
  heapsets classes app.log
  heapsets classes app.log --by jar --json
  heapsets classes app.log --hierarchy java.util.AbstractList
  heapsets classes before.log --diff after.log
  heapsets classes app.log --cds-list > app.classlist";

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
    #[arg(long, value_name = "DURATION", value_parser = timeline::parse_step)]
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

/// A result, which serialises to the keys of a JSON object.
trait View: Serialize {
    fn text(&self) -> String;
}

pub fn run(arguments: &Arguments) -> Result<(), String> {
    let &Arguments { json, top, step, .. } = arguments;
    if step.is_some() && !arguments.timeline {
        return Err("--step is the step of a timeline; add --timeline".to_owned());
    }
    let trace = Trace::read(&arguments.trace)?;
    let text = if let Some(grouping) = arguments.by {
        render(&groups::Summary::new(&trace, &[grouping], top), json)
    } else if arguments.duplicates {
        render(&duplicates::Duplicates::new(&trace), json)
    } else if let Some(pattern) = &arguments.hierarchy {
        render(&hierarchy::Hierarchies::new(&trace, pattern)?, json)
    } else if arguments.timeline {
        render(&timeline::Timeline::new(&trace, step)?, json)
    } else if let Some(later) = &arguments.diff {
        render(&diff::Difference::new(&trace, &Trace::read(later)?), json)
    } else if arguments.cds_list {
        let list = cds::ClassList::new(&trace);
        list.omissions().for_each(|omission| output::say(&omission));
        list.text
    } else {
        render(&groups::Summary::new(&trace, &Grouping::ALL, top.or((!json).then_some(SUMMARY_ROWS))), json)
    };
    output::print(&text)
}

fn render(view: &impl View, json: bool) -> String {
    #[derive(Serialize)]
    struct Versioned<V> {
        format: u32,
        #[serde(flatten)]
        view: V,
    }
    if json {
        serde_json::to_string_pretty(&Versioned { format: FORMAT, view }).expect("all keys are strings")
            + "\n"
    } else {
        view.text()
    }
}
