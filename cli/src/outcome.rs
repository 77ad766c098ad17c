//! How a command ends. Only `main` exits, so that temporary files are always removed.

use heapsets_formats::text::printable;

use crate::output;

pub const DONE: u8 = 0;
pub const ERROR: u8 = 1;
/// The same as with the agent's `fail` option.
pub const BUDGET_BROKEN: u8 = 4;

/// The exit status, or what went wrong.
pub type Outcome = Result<u8, Problem>;

/// Why a command stopped.
#[derive(Debug)]
pub struct Problem {
    /// Each may have several lines.
    messages: Vec<String>,
    status: u8,
}

impl Problem {
    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    /// Prints it, and returns the exit status.
    pub fn tell(self) -> u8 {
        self.messages.iter().for_each(|message| output::relay(&format!("heapsets: {message}")));
        self.status
    }
}

/// One line, which may quote users' text.
impl From<String> for Problem {
    fn from(message: String) -> Self {
        vec![printable(&message)].into()
    }
}

/// Messages that are laid out already.
impl From<Vec<String>> for Problem {
    fn from(messages: Vec<String>) -> Self {
        Self { messages, status: ERROR }
    }
}

/// What a shell gives as the status of a process that this signal ended.
pub fn ended_by(signal: i32) -> u8 {
    (128 + signal) as u8
}
