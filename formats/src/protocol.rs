//! What the agent and the `heapsets` command agree on. Each of them can meet the other from an earlier release.

use serde::{Deserialize, Serialize};

/// The first line of a request file. Every later release reads this version too.
pub const REQUEST_HEADER: &str = "heapsets-request 1";

/// The name of the command's request file. The command cancels a request by removing the file, so the agent says
/// nothing if a file of this name is missing.
pub const REQUEST_FILE_NAME: &str = "heapsets.request";

/// The exit status of a JVM or command when a set is over its budget or inconclusive, or growth is steady.
pub const BUDGET_BROKEN: u8 = 4;

/// A log file whose name ends like this gets one [`LogEntry`] in JSON on each line.
///
/// It is a file name and not an option, because an older agent refuses options that it does not know. Such an
/// agent writes plain text to the file.
pub const JSON_LOG_ENDING: &str = ".heapsets.jsonl";

/// A report file whose name ends like this is only shown, and never compared. So its overview comes without the tree
/// of holders. It is a file name for the same reason as [`JSON_LOG_ENDING`].
pub const BRIEF_REPORT_ENDING: &str = ".heapsets-brief.json";

/// What starts each message in a plain log, and on standard error.
pub const LOG_PREFIX: &str = "heapsets: ";

/// One message of the agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogEntry {
    /// Whether the reader can also find it in the report.
    pub kind: LogKind,
    /// It is printable, and may have several lines.
    pub text: String,
}

/// The kinds of message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogKind {
    /// A line of the summary of a report that has gone to a file.
    Summary,
    /// Anything else.
    #[serde(other)]
    Message,
}
