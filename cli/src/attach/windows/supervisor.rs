//! Runs a command for `heapsets run`.

use std::ffi::{OsStr, OsString};
use std::process::Command;

use heapsets_os::descendants::Descendants;

use crate::attach::signals::watch_for_interruption;
use crate::outcome::{Outcome, Problem};

/// While this exists, Ctrl-C and Ctrl-Break do not end this process. The console sends them to the command too.
pub struct Supervisor(Descendants);

impl Supervisor {
    pub fn new() -> Result<Self, String> {
        watch_for_interruption()?;
        Descendants::track()
            .map(Self)
            .map_err(|error| format!("cannot keep track of the command's processes: {error}"))
    }

    /// Runs the command with one more environment variable, and returns its exit status. One above 255 becomes 255.
    pub fn run(&mut self, command: &[OsString], variable: &str, value: &OsStr) -> Outcome {
        // Unlike a shell, Windows itself would not find `mvn.cmd` or `gradlew.bat` by their first part.
        let in_current_folder = || which::which_in(&command[0], Some("."), ".");
        let program = which::which(&command[0]).or_else(|_| in_current_folder());
        let program = program.map_or_else(|_| command[0].clone(), Into::into);
        let status = Command::new(program).args(&command[1..]).env(variable, value).status();
        let status = status.map_err(|error| Problem::cannot_run(&command[0], &error))?;
        Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX))
    }

    /// Whether the command was told to end in a way that did not reach the processes it started.
    pub fn command_was_signalled(&self) -> bool {
        false
    }

    /// Whether any process that the command started is still running.
    pub fn has_descendants(&self) -> bool {
        self.0.any_is_running()
    }
}
