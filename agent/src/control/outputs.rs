//! Sends a report where the settings say.

use heapsets_formats::options::{Format, Output};
use heapsets_formats::report::Report;
use heapsets_formats::report_file;
use heapsets_formats::text::printable;

use crate::log::{self, Log};

/// Returns whether every output was written. If one was not, the report goes to standard error as well.
/// `number` counts the reports of this JVM.
pub fn deliver(report: &Report, number: u64, outputs: &[Output], log: &Log) -> bool {
    let mut all_written = true;
    for output in outputs {
        if let Err(error) = report_file::write(&output.file.path(number), &report.render(output.format)) {
            log.say(&printable(&format!("{error}; the report goes to standard error")));
            all_written = false;
        }
    }
    if outputs.is_empty() || !all_written {
        log::to_stderr(&report.render(Format::Text));
    } else {
        report.summary().iter().for_each(|line| log.summarize(&printable(line)));
    }
    all_written
}
