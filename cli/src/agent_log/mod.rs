//! Reads the log that the agent writes for the command.
//!
//! The log has one [`LogEntry`] in JSON on each line. An older agent writes plain text; see [`older_agent`].

mod older_agent;
#[cfg(test)]
mod tests;

use heapsets_formats::protocol::{JSON_LOG_ENDING, LOG_PREFIX, LogEntry, LogKind};
use heapsets_formats::report::Report;

use crate::output;

/// The name of a log file. Its ending asks the agent for JSON.
pub fn file_name(stem: &str) -> String {
    format!("{stem}{JSON_LOG_ENDING}")
}

/// The content of a log file.
pub struct AgentLog(String);

impl AgentLog {
    pub fn new(content: &[u8]) -> Self {
        Self(String::from_utf8_lossy(content).into_owned())
    }

    /// Whether it was written by an agent that knows no JSON log. An empty log does not show that.
    pub fn is_from_older_agent(&self) -> bool {
        older_agent::is_plain_text(&self.0)
    }

    /// The messages, without those that only repeat a part of the `reports` that this agent has written.
    pub fn messages(&self, reports: &[&Report]) -> Vec<String> {
        let entries = match self.is_from_older_agent() {
            true => older_agent::entries(&self.0, reports),
            false => self.0.lines().map(json_entry).collect(),
        };
        let is_shown = |entry: &LogEntry| entry.kind != LogKind::Summary || reports.is_empty();
        entries.into_iter().filter(is_shown).map(|entry| entry.text).collect()
    }

    /// Prints the [messages](Self::messages) on standard error.
    pub fn print(&self, reports: &[&Report]) {
        for message in self.messages(reports) {
            output::print_to_stderr(&format!("{LOG_PREFIX}{message}"));
        }
    }
}

/// A damaged line, such as the last one of a JVM that was killed, is shown as it is.
fn json_entry(line: &str) -> LogEntry {
    serde_json::from_str(line).unwrap_or_else(|_| LogEntry { kind: LogKind::Message, text: line.to_owned() })
}
