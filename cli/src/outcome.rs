//! How a command ends. Only `main` exits, so that temporary files are always removed.

use std::ffi::OsStr;
use std::io;

use heapsets_formats::protocol::{BUDGET_BROKEN, LOG_PREFIX};
use heapsets_formats::report::Report;
use heapsets_formats::text::printable;

use crate::output;

pub const DONE: u8 = 0;
pub const ERROR: u8 = 1;
pub const WRONG_USAGE: u8 = 2;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// The exit status, or what went wrong.
pub type Outcome = Result<u8, Problem>;

/// Why a command stopped.
#[derive(Debug)]
pub struct Problem {
    /// A message may have several lines.
    messages: Vec<String>,
    status: u8,
}

impl Problem {
    /// An error whose cause has been printed.
    pub fn already_said() -> Self {
        Vec::new().into()
    }

    /// Has the exit status that a shell gives for a program that it cannot run.
    pub fn cannot_run(program: &OsStr, error: &io::Error) -> Self {
        let status = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE };
        Self::from(format!("cannot run {}: {error}", program.display())).with_status(status)
    }

    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    /// Whether a signal has stopped the command.
    pub fn is_interruption(&self) -> bool {
        self.status > status_for_signal(0)
    }

    /// All messages in a row.
    pub fn text(&self) -> String {
        self.messages.join("; ")
    }

    /// Prints the messages, and returns the exit status.
    pub fn print(self) -> u8 {
        self.messages.iter().for_each(|message| output::print_to_stderr(&format!("{LOG_PREFIX}{message}")));
        self.status
    }
}

/// Takes a message of one line. Control characters in it are escaped, because it may quote the user's text.
impl From<String> for Problem {
    fn from(message: String) -> Self {
        vec![printable(&message)].into()
    }
}

/// Takes messages whose line breaks are to be kept.
impl From<Vec<String>> for Problem {
    fn from(messages: Vec<String>) -> Self {
        Self { messages, status: ERROR }
    }
}

/// The exit status of a command that has printed this report.
pub fn status_for_report(report: &Report) -> u8 {
    match report.failures().next() {
        Some(_) => BUDGET_BROKEN,
        None if report.has_findings() => DONE,
        None => ERROR,
    }
}

/// The exit status that a shell reports for a process that this signal has ended.
pub fn status_for_signal(signal: i32) -> u8 {
    (128 + signal) as u8
}
