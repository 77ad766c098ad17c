//! `heapsets diff`: what changed from one report to another.

mod text;

use std::path::PathBuf;

use heapsets_analysis::changes::Difference;

use crate::json_report::JsonReport;
use crate::outcome::{DONE, Outcome};
use crate::output;

const EXAMPLES: &str = "\
Example:
  heapsets dump 4242 --sets sessions.xml --out before.json
  heapsets dump 4242 --sets sessions.xml --out after.json
  heapsets diff before.json after.json";

/// Show what changed between two JSON reports
///
/// Sets and classes are paired by name and root paths by signature, so the reports may be of different runs.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The earlier report
    before: PathBuf,
    /// The later report
    after: PathBuf,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (before, after) = (JsonReport::read(&arguments.before)?, JsonReport::read(&arguments.after)?);
    let difference = Difference::new(before.report(), after.report());
    if arguments.json {
        output::print_json(&difference)?;
    } else {
        output::print(&text::render(&difference))?;
    }
    Ok(DONE)
}
