//! Sends a report where the settings say.

use std::path::{Path, PathBuf};

use heapsets_formats::options::{Format, Keep, Output};
use heapsets_formats::report::{Report, Trigger};
use heapsets_formats::text::printable;
use heapsets_formats::{report_file, series};

use super::settings::Settings;
use crate::log;

/// The `%n` of the report after report `last`. It goes on after the files of an earlier JVM, so that a restart
/// overwrites none of them.
pub fn next_number(last: u64, outputs: &[Output]) -> u64 {
    last.max(series::highest_number(outputs.iter().map(|output| &output.file), std::process::id())) + 1
}

/// The last periodic report for `heapsets run`, which has no use for those before it.
#[derive(Default)]
pub struct LastPeriodic(Option<PathBuf>);

/// Returns whether every output was written. If one was not, the report goes to standard error as well.
pub fn deliver(report: &Report, number: u64, settings: &Settings, last: &mut LastPeriodic) -> bool {
    let Settings { outputs, log, .. } = settings;
    let mut all_written = true;
    for output in outputs {
        let path = output.file.path(number);
        match report_file::write(&path, &report.render(output.format)) {
            Ok(()) if report.trigger == Trigger::Periodic && output.file.is_brief_report() => {
                // The command removes its whole folder in the end, so a failure does no harm.
                let _ = last.0.replace(path).map(std::fs::remove_file);
            }
            Ok(()) => remove_old_reports(output, &path, settings),
            Err(error) => {
                log.say(&printable(&format!("{error}; the report goes to standard error")));
                all_written = false;
            }
        }
    }
    if outputs.is_empty() || !all_written {
        log::to_stderr(&report.render(Format::Text));
    } else {
        report.summary().iter().for_each(|line| log.summarize(&printable(line)));
    }
    all_written
}

fn remove_old_reports(output: &Output, newest: &Path, settings: &Settings) {
    let Keep::Newest(files) = settings.keep else { return };
    if let Err((path, error)) = series::prune(&output.file, std::process::id(), newest, files) {
        settings.log.say(&printable(&format!("cannot remove the old report {}: {error}", path.display())));
    }
}
