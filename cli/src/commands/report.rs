//! `heapsets report`: turns a JSON report into another format.

use std::path::PathBuf;

use heapsets_formats::options::Format;

use super::flags::OutFlag;
use crate::json_report::JsonReport;
use crate::outcome::{DONE, Outcome};
use crate::output;

/// Turn a JSON report into text or HTML
///
/// With no --out, it prints the text.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heapsets report leak.json --out leak.html")]
pub struct Arguments {
    /// A report in JSON
    report: PathBuf,
    #[command(flatten)]
    out: OutFlag,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let report = JsonReport::read(&arguments.report)?;
    let files = arguments.out.files()?;
    if files.is_empty() {
        output::print(&report.render(Format::Text))?;
    }
    files.write_all(|format| report.render(format), report.report().pid)?;
    Ok(DONE)
}
