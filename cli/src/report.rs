//! `heapsets report`: a JSON report in another form.

use std::path::PathBuf;

use heapsets_formats::options::Format;

use crate::outcome::{DONE, Outcome};
use crate::output;
use crate::report_files::{Document, OutFlag};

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
    let document = Document::read(&arguments.report)?;
    let files = arguments.out.check()?;
    if files.is_empty() {
        output::print(&document.render(Format::Text))?;
    }
    files.write_all(&document, document.report.pid)?;
    Ok(DONE)
}
