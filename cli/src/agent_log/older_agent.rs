//! Reads the plain text log of release 9b24b03, whose library a JVM may already have loaded.
//!
//! This is the only place where the command compares the text of the agent's messages. If the comparison fails,
//! a line is printed twice. No verdict or exit status depends on it.

use heapsets_formats::protocol::{LOG_PREFIX, LogEntry, LogKind};
use heapsets_formats::report::Report;
use heapsets_formats::text::printable;

pub fn is_plain_text(log: &str) -> bool {
    log.starts_with(LOG_PREFIX)
}

/// Each message starts on a line with the prefix. It is a summary if one of the reports has the same line.
pub fn entries(log: &str, reports: &[&Report]) -> Vec<LogEntry> {
    let summary: Vec<_> =
        reports.iter().flat_map(|report| report.summary()).map(|line| printable(&line)).collect();
    let entry = |text: &str| {
        let kind = if summary.iter().any(|line| line == text) { LogKind::Summary } else { LogKind::Message };
        LogEntry { kind, text: text.to_owned() }
    };
    let log = log.strip_prefix(LOG_PREFIX).unwrap_or(log).trim_end_matches('\n');
    log.split(&format!("\n{LOG_PREFIX}")).map(entry).collect()
}
